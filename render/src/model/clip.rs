//! Keyframed animation.

use glam::{Quat, Vec4};

use super::Local;

pub(crate) struct Clip {
    pub(super) name: String,
    pub(super) duration: f32,
    pub(super) tracks: Vec<Track>,
}

/// The keys of one property of one node.
pub(super) struct Track {
    pub(super) node: usize,
    pub(super) property: Property,
    pub(super) curve: Curve,
    /// In order, and at least one.
    pub(super) times: Vec<f32>,
    /// One for each time. A cubic curve has three: the tangent in, the value and the tangent out.
    pub(super) values: Vec<Vec4>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curve {
    Step,
    Linear,
    Cubic,
}

impl Clip {
    /// Whether it has this name in any case, perhaps after an exporter's `Armature|`.
    pub(super) fn is_named(&self, name: &str) -> bool {
        let short = self.name.rsplit('|').next().unwrap_or_default();
        self.name.eq_ignore_ascii_case(name) || short.eq_ignore_ascii_case(name)
    }

    pub(super) fn apply(&self, time: f32, locals: &mut [Local]) {
        for track in &self.tracks {
            let (value, local) = (track.sample(time), &mut locals[track.node]);
            match track.property {
                Property::Translation => local.translation = value.truncate(),
                Property::Rotation => local.rotation = rotation(value),
                Property::Scale => local.scale = value.truncate(),
            }
        }
    }
}

impl Track {
    fn sample(&self, time: f32) -> Vec4 {
        let value = |key: usize| match self.curve {
            Curve::Cubic => self.values[key * 3 + 1],
            Curve::Step | Curve::Linear => self.values[key],
        };
        let next = self.times.partition_point(|&at| at <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(last);
        }
        let span = self.times[next] - self.times[last];
        let (t, from, to) = ((time - self.times[last]) / span, value(last), value(next));
        match (self.curve, self.property) {
            (Curve::Step, _) => from,
            (Curve::Linear, Property::Rotation) => rotation(from).slerp(rotation(to), t).into(),
            (Curve::Linear, _) => from.lerp(to, t),
            (Curve::Cubic, _) => {
                let (leaving, arriving) = (self.values[last * 3 + 2], self.values[next * 3]);
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t))
            }
        }
    }
}

pub(super) fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}
