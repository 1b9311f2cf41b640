//! A glTF file's materials and images.

use glam::{Affine2, Vec2};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::{Loader, Result, broken, item, valid};
use crate::{Alpha, Color, Material, Texture, TextureOptions, Wrap};

impl Loader<'_, '_> {
    pub(super) fn read_material(
        &mut self,
        index: Option<Index<json::Material>>,
    ) -> Result<Material> {
        let Some(index) = index else { return Ok(Material::default()) };
        let source = item(&self.root.materials, index, "material")?;
        let pbr = &source.pbr_metallic_roughness;
        let of = |info: &Option<Info>| info.as_ref().map(|info| info.index);
        let normals = source.normal_texture.as_ref().map(|normals| normals.index);
        let [r, g, b] = source.emissive_factor.0;
        Ok(Material {
            color_texture: self.read_texture(of(&pbr.base_color_texture), false)?,
            roughness: pbr.roughness_factor.0,
            metallic: pbr.metallic_factor.0,
            surface_texture: self.read_texture(of(&pbr.metallic_roughness_texture), true)?,
            normal_texture: self.read_texture(normals, true)?,
            emissive: Color::linear(r, g, b),
            emissive_texture: self.read_texture(of(&source.emissive_texture), false)?,
            alpha: match valid(&source.alpha_mode, "an alpha mode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => {
                    Alpha::Cutout(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0))
                }
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: source.double_sided,
            ..Material::new(Color::from_array(pbr.base_color_factor.0))
        })
    }

    /// The set of coordinates and their transform. The colour texture's serve for the others.
    pub(super) fn uv_mapping(
        &self,
        index: Option<Index<json::Material>>,
    ) -> Result<(u32, Affine2)> {
        let material =
            index.map(|index| item(&self.root.materials, index, "material")).transpose()?;
        let info =
            material.and_then(|source| source.pbr_metallic_roughness.base_color_texture.as_ref());
        let set = info.map_or(0, |info| info.tex_coord);
        let transform = info.and_then(|info| info.extensions.as_ref()?.texture_transform.as_ref());
        Ok(transform.map_or((set, Affine2::IDENTITY), |transform| {
            let (scale, offset) = (Vec2::from(transform.scale.0), Vec2::from(transform.offset.0));
            let mapping =
                Affine2::from_scale_angle_translation(scale, -transform.rotation.0, offset);
            (transform.tex_coord.unwrap_or(set), mapping)
        }))
    }

    fn read_texture(
        &mut self,
        index: Option<Index<json::Texture>>,
        is_data: bool,
    ) -> Result<Option<Texture>> {
        let Some(index) = index else { return Ok(None) };
        let root = self.root;
        let source = item(&root.textures, index, "texture")?;
        let sampler =
            source.sampler.map(|index| item(&root.samplers, index, "sampler")).transpose()?;
        let options = TextureOptions { is_data, ..sampler.map(options).unwrap_or_default() };
        let key = (source.source.value(), options);
        if let Some(texture) = self.textures.get(&key) {
            return Ok(Some(texture.clone()));
        }
        let file = self.image_file(item(&root.images, source.source, "image")?)?;
        // Four bytes a pixel, and the mipmaps.
        self.budget.take::<[u8; 6]>(Texture::measure(&file)?.element_product() as usize)?;
        let texture = Texture::decode(&file, options)?;
        self.textures.insert(key, texture.clone());
        Ok(Some(texture))
    }

    fn image_file(&mut self, image: &json::Image) -> Result<Vec<u8>> {
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => self.fetch(uri),
            (None, Some(view)) => {
                let length = self.view(view)?.len();
                self.budget.take::<u8>(length)?;
                Ok(self.view(view)?.to_vec())
            }
            (None, None) => Err(broken("an image has no source")),
        }
    }
}

fn options(sampler: &Sampler) -> TextureOptions {
    TextureOptions {
        is_data: false,
        pixelated: matches!(sampler.mag_filter, Some(Checked::Valid(MagFilter::Nearest))),
        wrap: [&sampler.wrap_s, &sampler.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
    }
}
