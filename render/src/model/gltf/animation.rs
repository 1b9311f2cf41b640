//! A glTF file's clips.

use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Animation, Channel, Interpolation};
use gltf::json::validation::Checked;

use super::{Loader, Result, ensure, item, valid};
use crate::model::clip::{Clip, Curve, Property, Track};

impl Loader<'_, '_> {
    /// A clip with no name is named by its number.
    pub(super) fn read_clips(&mut self) -> Result<()> {
        for (index, animation) in self.root.animations.iter().enumerate() {
            let mut tracks = Vec::new();
            for channel in &animation.channels {
                tracks.extend(self.read_track(animation, channel)?);
            }
            let ends = tracks.iter().filter_map(|track| track.times.last().copied());
            let duration = ends.fold(0.0, f32::max);
            let name = animation.name.clone().unwrap_or_else(|| index.to_string());
            self.model.clips.push(Clip { name, duration, tracks });
        }
        Ok(())
    }

    /// `None` for morph targets, and for nodes outside the scene.
    fn read_track(&mut self, animation: &Animation, channel: &Channel) -> Result<Option<Track>> {
        let property = match channel.target.path {
            Checked::Valid(animation::Property::Translation) => Property::Translation,
            Checked::Valid(animation::Property::Rotation) => Property::Rotation,
            Checked::Valid(animation::Property::Scale) => Property::Scale,
            _ => return Ok(None),
        };
        let Some(&node) = self.nodes.get(&channel.target.node.value()) else { return Ok(None) };
        let sampler = item(&animation.samplers, channel.sampler, "animation sampler")?;
        let (curve, values_per_key) = match valid(&sampler.interpolation, "an interpolation")? {
            Interpolation::Step => (Curve::Step, 1),
            Interpolation::Linear => (Curve::Linear, 1),
            Interpolation::CubicSpline => (Curve::Cubic, 3),
        };
        let times = self.floats::<1>(sampler.input)?.into_flattened();
        ensure(!times.is_empty() && times.is_sorted(), "a clip's times are out of order")?;
        self.budget.take::<Vec4>(times.len() * values_per_key)?;
        let values: Vec<Vec4> = if property == Property::Rotation {
            self.floats::<4>(sampler.output)?.into_iter().map(Vec4::from).collect()
        } else {
            let values = self.floats::<3>(sampler.output)?;
            values.into_iter().map(|value| Vec3::from(value).extend(0.0)).collect()
        };
        ensure(
            values.len() == times.len() * values_per_key,
            "a clip's keys do not match its times",
        )?;
        Ok(Some(Track { node, property, curve, times, values }))
    }
}
