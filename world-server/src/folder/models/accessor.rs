//! Positions and indices out of a glTF file's buffers.

use std::borrow::Cow;

use demesne_domains::Vec3;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};

use super::ModelError::{self, Damaged};
use crate::folder::limits;

pub(super) struct Accessors<'a> {
    pub(super) root: &'a Root,
    pub(super) buffers: Vec<Cow<'a, [u8]>>,
}

impl Accessors<'_> {
    pub(super) fn positions(&self, index: Index<Accessor>) -> Result<Vec<Vec3>, ModelError> {
        let (accessor, ComponentType::F32, Type::Vec3) = self.find(index)? else {
            return Err(ModelError::Unsupported("positions that are not three floats".into()));
        };
        self.read(accessor, 12, |bytes| {
            let floats = bytes.as_chunks().0;
            Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis])))
        })
    }

    pub(super) fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>, ModelError> {
        match self.find(index)? {
            (accessor, kind, Type::Scalar) if kind != ComponentType::F32 => {
                self.read(accessor, kind.size(), unsigned)
            }
            _ => Err(Damaged("its indices are not whole numbers")),
        }
    }

    fn find(&self, index: Index<Accessor>) -> Result<(&Accessor, ComponentType, Type), ModelError> {
        let accessor = self.root.get(index).ok_or(Damaged("an accessor is missing"))?;
        match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(kind)), Valid(shape)) => Ok((accessor, kind, shape)),
            _ => Err(Damaged("an accessor is of no known type")),
        }
    }

    /// Its items, each made from `size` bytes.
    fn read<T: Clone + Default>(
        &self,
        accessor: &Accessor,
        size: usize,
        convert: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>, ModelError> {
        let count = accessor.count.0;
        if count > 3 * limits::TRIANGLES as u64 {
            return Err(ModelError::TooMany(limits::TRIANGLES, "triangles"));
        }
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut items = match accessor.buffer_view {
            Some(view) => self.items(view, offset, count, size)?.map(&convert).collect(),
            None => vec![T::default(); count as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values) = (&sparse.indices, &sparse.values);
            let Valid(IndexComponentType(kind)) = places.component_type else {
                return Err(Damaged("an accessor is of no known type"));
            };
            let count = sparse.count.0.min(count);
            let places =
                self.items(places.buffer_view, places.byte_offset.0, count, kind.size())?;
            let values = self.items(values.buffer_view, values.byte_offset.0, count, size)?;
            for (place, value) in places.zip(values) {
                let item = items.get_mut(unsigned(place) as usize);
                *item.ok_or(Damaged("a sparse accessor runs past its end"))? = convert(value);
            }
        }
        Ok(items)
    }

    fn items(
        &self,
        view: Index<View>,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, ModelError> {
        let view = self.root.get(view).ok_or(Damaged("a buffer view is missing"))?;
        let stride = view.byte_stride.map_or(size, |stride| stride.0.max(size));
        let bytes = || {
            let [start, length, offset] =
                [view.byte_offset.map_or(0, |it| it.0), view.byte_length.0, offset]
                    .map(|number| usize::try_from(number).ok());
            let bytes =
                self.buffers.get(view.buffer.value())?.get(start?..)?.get(offset?..length?)?;
            let needed = (count as usize).checked_mul(stride)?.saturating_sub(stride - size);
            bytes.get(..needed)
        };
        let bytes = bytes().ok_or(Damaged("an accessor runs past the end of its buffer"))?;
        Ok(bytes.chunks(stride).map(move |item| &item[..size]))
    }
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
}
