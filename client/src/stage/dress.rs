//! What an entity's properties come to on screen. Entities that are alike share one dress.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use demesne_client_lib::{Collider, Entity, Game, Value};
use demesne_protocol::look::{self, Form, Look, Rig, Solid};
use demesne_render::rig::{Biped, Quadruped, Rigs};
use demesne_render::{Bounds, Color, Mesh, Model};
use glam::Vec3;

use super::facets::{self, Facet, WHITE};
use super::figures::{Figure, Figures, MOST_FACETS};
use crate::{Icon, Notices};

/// The properties that a dress is made from.
pub(super) const PROPERTIES: [&str; 10] = [
    "look",
    "model",
    "bbox",
    "shape",
    "hull",
    "parts",
    "collider",
    "trigger",
    "water-body",
    "speed-ground",
];
/// Past so many, those that nothing wears are dropped.
const SPARE_DRESSES: usize = 512;
/// A larger bbox that nothing collides with marks out a region, and is not drawn.
const LARGEST_BLOCK_M: f32 = 16.0;
const UNIT_BOX: Bounds = Bounds { min: Vec3::ZERO, max: Vec3::ONE };
/// For what has no colour of its own, by its type.
const PLAIN: [u32; 8] =
    [0x9c8468, 0x8a8f94, 0x7f9264, 0xa8906a, 0x96705a, 0x6f8a8c, 0xb0a184, 0x85786c];
/// For people with a name and no shirt of their own, by their id.
const SHIRTS: [u32; 7] = [0x3d6b9e, 0xa8433a, 0xc9a03c, 0x4d8a5a, 0x7a5aa0, 0xd07a3a, 0x3a8f96];

pub(super) struct Dress {
    pub(super) look: Look,
    pub(super) model_path: Option<String>,
    pub(super) rig: Option<Model>,
    /// Its look's shapes, or else its collider.
    pub(super) figure: Rc<Figure>,
    pub(super) tint: Color,
    /// The room that it takes, if its properties say.
    pub(super) bounds: Option<Bounds>,
    pub(super) collider: Option<Collider>,
    icon: OnceCell<Icon>,
    wires: OnceCell<Vec<Facet>>,
}

#[derive(Default)]
pub(super) struct Wardrobe {
    dresses: HashMap<String, Rc<Dress>>,
    /// How many there were after the last clearing out.
    worn: usize,
    rigs: Rigs,
    figures: Figures,
}

impl Wardrobe {
    pub(super) fn dress(
        &mut self,
        entity: &Entity,
        game: &Game,
        notices: &mut Notices,
    ) -> Rc<Dress> {
        let is_someone = entity.name().is_some() && walks(entity);
        let shirt = SHIRTS[if is_someone { entity.id().0 as usize % SHIRTS.len() } else { 0 }];
        let props = PROPERTIES.map(|it| entity.prop(it));
        let key = format!("{} {shirt} {props:?}", entity.type_name());
        if self.dresses.len() > 2 * self.worn + SPARE_DRESSES {
            self.dresses.retain(|_, dress| Rc::strong_count(dress) > 1);
            self.rigs.forget_unused();
            self.figures.forget_unused();
            self.worn = self.dresses.len();
        }
        let had_refused = self.figures.has_refused;
        let dress = self.dresses.entry(key).or_insert_with(|| {
            let look = entity.prop("look").map(Look::read).transpose().unwrap_or_else(|error| {
                notices.warn(format!("the look of {:?} is ignored: {error}", entity.type_name()));
                None
            });
            let collider = game.collider(entity.id());
            Rc::new(Dress::new(entity, collider, look, shirt, &mut self.rigs, &mut self.figures))
        });
        if self.figures.has_refused && !had_refused {
            notices.warn(format!("boxes stand in for shapes past {MOST_FACETS} triangles"));
        }
        dress.clone()
    }
}

impl Dress {
    fn new(
        entity: &Entity,
        collider: Option<Collider>,
        look: Option<Look>,
        shirt: u32,
        rigs: &mut Rigs,
        figures: &mut Figures,
    ) -> Self {
        let is = |name| entity.prop(name).and_then(Value::as_bool) == Some(true);
        let is_unseen = is("water-body") || is("trigger") && look.is_none();
        let mut look = look.unwrap_or_default();
        look.hidden |= is_unseen;
        let model_path = entity.prop("model").and_then(Value::as_str).map(str::to_owned);
        let bounds = bbox(entity).or(match &collider {
            Some(Collider::Solid(shape)) => {
                Some(Bounds::new(shape.bounds().min, shape.bounds().max))
            }
            Some(Collider::Walker(body)) => Some(Bounds::new(body.min, body.max)),
            _ => None,
        });
        let size = bounds.map_or(Vec3::new(0.6, 1.8, 0.6), |it| it.size());
        let hue = entity
            .type_name()
            .bytes()
            .fold(0_usize, |sum, it| sum.wrapping_mul(31) ^ usize::from(it));
        let plain = PLAIN[hue % PLAIN.len()];

        let is_bare = model_path.is_none() && look.shapes.is_empty() && look.rig.is_none();
        let stands_upright = size.y > 2.0 * size.x.max(size.z);
        let guessed = if stands_upright {
            Rig::Biped(Default::default())
        } else {
            Rig::Quadruped(Default::default())
        };
        let rig = look
            .rig
            .or((is_bare && walks(entity)).then_some(guessed))
            .filter(|_| model_path.is_none());
        let rig = rig.and_then(|rig| match rig {
            Rig::Biped(look) => Some(rigs.biped(&biped(&look, size, shirt))),
            Rig::Quadruped(look) => Some(rigs.quadruped(&quadruped(&look, size, plain))),
            _ => None,
        });
        let outline = || {
            format!(
                "{:?}",
                ["bbox", "shape", "hull", "parts", "collider"].map(|it| entity.prop(it))
            )
        };
        let (figure, usual) = match (&collider, bounds) {
            _ if look.hidden && look.shapes.is_empty() => (Some(Rc::default()), WHITE),
            _ if !look.shapes.is_empty() => (
                figures.get(format!("{:?}", look.shapes), || facets::of_solids(&look.shapes)),
                WHITE,
            ),
            _ if !is_bare || rig.is_some() => (Some(Rc::default()), WHITE),
            (Some(Collider::Solid(shape)), _) => {
                (figures.get(format!("solid {}", outline()), || facets::of_shape(shape)), plain)
            }
            (_, Some(bounds)) if bounds.size().max_element() <= LARGEST_BLOCK_M => {
                (figures.get(outline(), || filling(bounds, form(entity))), plain)
            }
            _ => (Some(Rc::default()), plain),
        };
        let stand_in = || Figure::of(filling(bounds.unwrap_or(UNIT_BOX), Form::Box));
        let figure = figure.unwrap_or_else(stand_in);
        let tint = Color::hex(look.color.unwrap_or(usual));
        let bounds = bounds.or(figure.mesh.as_ref().map(Mesh::bounds));
        let (icon, wires) = Default::default();
        Self { look, model_path, rig, figure, tint, bounds, collider, icon, wires }
    }

    /// A model's triangles are the renderer's, so a box stands for it.
    pub(super) fn icon(&self) -> &Icon {
        self.icon.get_or_init(|| match self.figure.facets.as_slice() {
            [] => {
                let bounds = self.bounds.unwrap_or(UNIT_BOX);
                Icon::new(
                    &filling(bounds, Form::Box),
                    Color::hex(self.look.color.unwrap_or(PLAIN[0])),
                )
            }
            facets => Icon::new(facets, self.tint),
        })
    }

    /// The triangles of its collider, if that is a solid.
    pub(super) fn wires(&self) -> &[Facet] {
        self.wires.get_or_init(|| match &self.collider {
            Some(Collider::Solid(shape)) => facets::of_shape(shape),
            _ => Vec::new(),
        })
    }
}

pub(crate) fn walks(entity: &Entity) -> bool {
    entity.prop("speed-ground").is_some()
}

fn bbox(entity: &Entity) -> Option<Bounds> {
    let numbers = entity.prop("bbox")?.as_list()?.iter().map(|it| Some(it.as_f64()? as f32));
    let numbers: [f32; 6] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let [min, max] = [0, 3].map(|first| Vec3::from_slice(&numbers[first..]));
    (min.is_finite() && max.is_finite()).then(|| Bounds::new(min, max))
}

fn form(entity: &Entity) -> Form {
    match entity.prop("shape").and_then(Value::as_str) {
        Some("ball" | "capsule") => Form::Ball,
        Some("cylinder") => Form::Cylinder,
        _ => Form::Box,
    }
}

fn filling(bounds: Bounds, form: Form) -> Vec<Facet> {
    facets::of_solids(&[Solid::new(form, bounds.size().into(), bounds.centre().into(), WHITE)])
}

fn biped(look: &look::Biped, size: Vec3, shirt: u32) -> Biped {
    let mut rig = Biped::default();
    rig.height = look.height.unwrap_or(size.y);
    rig.girth = look.girth.unwrap_or(rig.girth);
    rig.skin = look.skin.map_or(rig.skin, Color::hex);
    rig.hair = look.hair.map_or(rig.hair, Color::hex);
    rig.shirt = Color::hex(look.shirt.unwrap_or(shirt));
    rig.trousers = look.trousers.map_or(rig.trousers, Color::hex);
    rig
}

/// What the look leaves out is in proportion to the height.
fn quadruped(look: &look::Quadruped, size: Vec3, coat: u32) -> Quadruped {
    let mut rig = Quadruped::default();
    rig.height = look.height.unwrap_or(size.y * 0.75);
    rig.length = look.length.unwrap_or(rig.length * rig.height);
    rig.width = look.width.unwrap_or(rig.width * rig.height);
    rig.neck = look.neck.unwrap_or(rig.neck * rig.height);
    rig.tail = look.tail.unwrap_or(rig.tail * rig.height);
    rig.legginess = look.legginess.unwrap_or(rig.legginess);
    rig.horns = look.horns.unwrap_or(0.0);
    rig.coat = Color::hex(look.coat.unwrap_or(coat));
    rig.markings = look.markings.map_or(rig.markings, Color::hex);
    rig
}
