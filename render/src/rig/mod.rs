//! Creatures made of boxes, which need no files.
//!
//! A rig is a [`Model`] whose nodes are [`Part`]s, moved by a [`Gait`] through
//! [`Pose::follow`](crate::Pose::follow). It stands on the origin and faces -z.

mod biped;
mod gait;
mod quadruped;

use std::collections::HashMap;

use glam::Vec3;

pub use biped::Biped;
pub(crate) use gait::Stride;
pub use gait::{Gait, Role};
pub use quadruped::Quadruped;

use crate::model::{Local, ModelData};
use crate::{Cuboid, Mesh, Model};

/// Builds rigs. Equal looks share one model, and equal parts of any rigs share one shape, which
/// is one draw in each pass however many creatures have it.
#[derive(Debug, Default)]
pub struct Rigs {
    /// By the bits of their boxes.
    shapes: HashMap<Vec<u32>, Mesh>,
    /// By a description of their parts and gait.
    models: HashMap<String, Model>,
}

/// A rigid piece of a creature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// By which it is turned, hung from and held on to.
    pub name: String,
    /// The earlier part that it hangs from.
    pub parent: Option<String>,
    /// What it turns about, from its parent's pivot.
    pub pivot: Vec3,
    /// How the gait moves it.
    pub role: Role,
    /// Its shape, about its pivot. A part with none is only an attachment point.
    pub boxes: Vec<Cuboid>,
}

/// Why there is no rig.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RigError {
    /// A part's parent does not come before it.
    #[error("the part {part:?} hangs from {parent:?}, which is not an earlier part")]
    Parent {
        /// The part's name.
        part: String,
        /// The name that it gives.
        parent: String,
    },
}

impl Part {
    /// A part with no shape yet.
    pub fn new(name: &str, parent: Option<&str>, pivot: Vec3, role: Role) -> Self {
        Self { name: name.into(), parent: parent.map(Into::into), pivot, role, boxes: Vec::new() }
    }

    /// The part with these boxes added.
    #[must_use]
    pub fn with_boxes(mut self, boxes: impl IntoIterator<Item = Cuboid>) -> Self {
        self.boxes.extend(boxes);
        self
    }

    fn scaled(mut self, scale: Vec3) -> Self {
        self.pivot *= scale;
        for Cuboid { bounds, .. } in &mut self.boxes {
            *bounds = crate::Bounds::new(bounds.min * scale, bounds.max * scale);
        }
        self
    }
}

impl Rigs {
    /// A person.
    pub fn biped(&mut self, look: &Biped) -> Model {
        self.build(&look.parts(), look.gait()).expect("a biped lists parents first")
    }

    /// A beast.
    pub fn quadruped(&mut self, look: &Quadruped) -> Model {
        self.build(&look.parts(), look.gait()).expect("a quadruped lists parents first")
    }

    /// A creature of any parts.
    ///
    /// # Errors
    /// If a part names a parent that does not come before it.
    pub fn build(&mut self, parts: &[Part], gait: Gait) -> Result<Model, RigError> {
        let key = format!("{parts:?}{gait:?}");
        if let Some(model) = self.models.get(&key) {
            return Ok(model.clone());
        }
        let mut data = ModelData { gait: Some(gait), ..ModelData::default() };
        for (index, part) in parts.iter().enumerate() {
            let parent = part.parent.as_ref().map(|parent| {
                let found = parts[..index].iter().position(|earlier| earlier.name == *parent);
                found.ok_or_else(|| RigError::Parent {
                    part: part.name.clone(),
                    parent: parent.clone(),
                })
            });
            let shape = (!part.boxes.is_empty()).then(|| self.shape(&part.boxes));
            data.push_node(part.name.clone(), parent.transpose()?, Local::at(part.pivot), shape);
            data.nodes[index].role = part.role;
        }
        Ok(self.models.entry(key).or_insert(data.finish()).clone())
    }

    /// Drops the models and shapes that nothing else holds.
    pub fn forget_unused(&mut self) {
        self.models.retain(|_, model| model.is_shared());
        self.shapes.retain(|_, shape| std::sync::Arc::strong_count(&shape.0) > 1);
    }

    fn shape(&mut self, boxes: &[Cuboid]) -> Mesh {
        let numbers = boxes.iter().flat_map(|Cuboid { bounds, color, glow }| {
            [bounds.min.extend(*glow), bounds.max.extend(0.0), color.rgba()].map(|it| it.to_array())
        });
        let key = numbers.flatten().map(f32::to_bits).collect();
        self.shapes.entry(key).or_insert_with(|| Mesh::boxes(boxes.iter().copied())).clone()
    }
}

/// A box by its centre and size.
fn block(centre: [f32; 3], size: [f32; 3], color: crate::Color) -> Cuboid {
    Cuboid::new(centre.into(), size.into(), color)
}

/// A box and its mirror image on the other side of the body.
fn pair([x, y, z]: [f32; 3], size: [f32; 3], color: crate::Color) -> [Cuboid; 2] {
    [-x, x].map(|x| block([x, y, z], size, color))
}
