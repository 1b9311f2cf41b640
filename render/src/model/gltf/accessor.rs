//! Typed arrays in a glTF file's buffers.

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::buffer::View;
use gltf::json::{Accessor, Index};

use super::{Loader, Result, at_most, broken, ensure, item, limits, valid};

/// How the elements of an array lie in a view.
#[derive(Clone, Copy)]
struct Layout {
    view: Index<View>,
    offset: u64,
    count: usize,
    element_bytes: usize,
}

impl Loader<'_, '_> {
    /// Finite elements of `N` components each.
    pub(super) fn floats<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[f32; N]>> {
        let normalized = item(&self.root.accessors, index, "accessor")?.normalized;
        let values = self.read(index, |kind, bytes| float(kind, normalized, bytes))?;
        ensure(
            values.as_flattened().iter().all(|value| value.is_finite()),
            "a number is not finite",
        )?;
        Ok(values)
    }

    pub(super) fn integers<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[u32; N]>> {
        self.read(index, |_, bytes| integer(bytes))
    }

    pub(super) fn components(&self, index: Index<Accessor>) -> Result<usize> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        Ok(valid(&accessor.type_, "an accessor's type")?.multiplicity())
    }

    pub(super) fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let bytes = self.buffers.get(view.buffer.value()).and_then(|buffer| {
            let start = usize::try_from(view.byte_offset.map_or(0, |offset| offset.0)).ok()?;
            buffer.get(start..)?.get(..usize::try_from(view.byte_length.0).ok()?)
        });
        bytes.ok_or_else(|| broken("a buffer view is outside its buffer"))
    }

    fn read<T: Copy + Default, const N: usize>(
        &mut self,
        index: Index<Accessor>,
        component: impl Fn(ComponentType, &[u8]) -> T,
    ) -> Result<Vec<[T; N]>> {
        ensure(self.components(index)? == N, "an accessor has the wrong type")?;
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let kind = valid(&accessor.component_type, "a component type")?.0;
        let count = usize::try_from(accessor.count.0).unwrap_or(usize::MAX);
        at_most(count, limits::ELEMENTS, "elements in an accessor")?;
        self.budget.take::<[T; N]>(count)?;

        let (size, element_bytes) = (kind.size(), kind.size() * N);
        let element =
            |bytes: &[u8]| std::array::from_fn(|at| component(kind, &bytes[at * size..][..size]));
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut values: Vec<[T; N]> = match accessor.buffer_view {
            Some(view) => {
                self.elements(Layout { view, offset, count, element_bytes })?.map(element).collect()
            }
            None => vec![[T::default(); N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            ensure(sparse.count.0 <= count as u64, "a sparse accessor has too many values")?;
            for (at, bytes) in self.replacements(sparse, element_bytes)? {
                let value =
                    values.get_mut(at).ok_or_else(|| broken("a sparse index is too high"))?;
                *value = element(bytes);
            }
        }
        Ok(values)
    }

    fn replacements(
        &self,
        Sparse { count, indices, values, .. }: &Sparse,
        element_bytes: usize,
    ) -> Result<impl Iterator<Item = (usize, &[u8])>> {
        let count = count.0 as usize;
        let indices = self.elements(Layout {
            view: indices.buffer_view,
            offset: indices.byte_offset.0,
            count,
            element_bytes: valid(&indices.component_type, "a component type")?.0.size(),
        })?;
        let (view, offset) = (values.buffer_view, values.byte_offset.0);
        let values = self.elements(Layout { view, offset, count, element_bytes })?;
        Ok(indices.map(|bytes| integer(bytes) as usize).zip(values))
    }

    fn elements(&self, layout: Layout) -> Result<impl Iterator<Item = &[u8]>> {
        let Layout { view, offset, count, element_bytes } = layout;
        let stride = item(&self.root.buffer_views, view, "buffer view")?.byte_stride;
        let stride = stride.map_or(element_bytes, |stride| stride.0);
        ensure((element_bytes..=252).contains(&stride), "a stride is out of range")?;
        let length = count.checked_sub(1).map_or(0, |last| last * stride + element_bytes);
        let view = self.view(view)?;
        let bytes = usize::try_from(offset).ok().and_then(|start| view.get(start..)?.get(..length));
        let bytes = bytes.ok_or_else(|| broken("an accessor is outside its buffer view"))?;
        Ok(bytes.chunks(stride).map(move |chunk| &chunk[..element_bytes]))
    }
}

fn integer(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn float(kind: ComponentType, normalized: bool, bytes: &[u8]) -> f32 {
    let bits = integer(bytes);
    let (value, full) = match kind {
        ComponentType::F32 => return f32::from_bits(bits),
        ComponentType::I8 => (f32::from(bits as i8), 127.0),
        ComponentType::U8 => (bits as f32, 255.0),
        ComponentType::I16 => (f32::from(bits as i16), 32767.0),
        ComponentType::U16 => (bits as f32, 65535.0),
        ComponentType::U32 => (bits as f32, u32::MAX as f32),
    };
    if normalized { (value / full).max(-1.0) } else { value }
}
