//! The property `look`.

use std::collections::BTreeMap;

use super::table::{Result, Table, color, entries, keyword, list, size, table, text};
use super::{LookError, Rgb};
use crate::v1::Value;

const MOST_SHAPES: usize = 256;
const FORMS: [(&str, Form); 5] = [
    ("box", Form::Box),
    ("ball", Form::Ball),
    ("cylinder", Form::Cylinder),
    ("cone", Form::Cone),
    ("wedge", Form::Wedge),
];

/// How an entity is drawn and heard. Lengths are in metres and angles in radians.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Whether it is left undrawn.
    pub hidden: bool,
    /// Multiplies its colours. With no model, rig or shapes, it is the colour of its collider.
    pub color: Option<Rgb>,
    /// Of its model or rig, which is scaled, then turned, then moved.
    pub scale: [f32; 3],
    /// Of its model or rig, about x, then z, then y.
    pub turn: [f32; 3],
    /// Of its model or rig.
    pub at: [f32; 3],
    /// The share by which each entity's size and shade may differ from another's.
    pub vary: f32,
    /// Simple solids, drawn as one mesh.
    pub shapes: Vec<Solid>,
    /// A ready-made creature, used if it has no model.
    pub rig: Option<Rig>,
    /// The light that it gives.
    pub light: Option<Light>,
    /// The particles that rise from it.
    pub plume: Option<Plume>,
    /// Where they start.
    pub plume_at: [f32; 3],
    /// The name of a sound that it makes.
    pub sound: Option<String>,
    /// About how often. With 0 the sound loops.
    pub sound_every_s: f32,
    /// The slot of an outfit that it is meant for.
    pub slot: Option<String>,
    /// How it sits on an attachment point.
    pub grip: Grip,
    /// The node of its model on which each slot's item hangs.
    pub attach: BTreeMap<String, String>,
}

/// One simple solid of a [`Look`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// Its kind.
    pub form: Form,
    /// Of the box that it fills.
    pub size: [f32; 3],
    /// The middle of that box.
    pub at: [f32; 3],
    /// About x, then z, then y.
    pub turn: [f32; 3],
    /// Its colour.
    pub color: Rgb,
    /// The multiple of its colour that it gives off as light.
    pub glow: f32,
    /// The width of a box's or cylinder's top over that of its bottom.
    pub taper: f32,
    /// How uneven it is, from 0 to 1.
    pub rough: f32,
    /// Whether it has a twin on the other side of x = 0.
    pub mirror: bool,
}

/// The kinds of [`Solid`]. The round ones stand along y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Form {
    Box,
    Ball,
    Cylinder,
    Cone,
    /// A roof, with its ridge along z.
    Wedge,
}

/// A ready-made creature.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Rig {
    Biped(Biped),
    Quadruped(Quadruped),
}

/// A person. What is `None` is left to the client.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are those of the renderer's rig")]
pub struct Biped {
    pub height: Option<f32>,
    pub girth: Option<f32>,
    pub skin: Option<Rgb>,
    pub hair: Option<Rgb>,
    pub shirt: Option<Rgb>,
    pub trousers: Option<Rgb>,
}

/// A beast. What is `None` is left to the client.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are those of the renderer's rig")]
pub struct Quadruped {
    pub height: Option<f32>,
    pub length: Option<f32>,
    pub width: Option<f32>,
    pub legginess: Option<f32>,
    pub neck: Option<f32>,
    pub tail: Option<f32>,
    pub horns: Option<f32>,
    pub coat: Option<Rgb>,
    pub markings: Option<Rgb>,
}

/// A light that shines all round.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its colour.
    pub color: Rgb,
    /// The noon sun is about 2, and a torch 8.
    pub strength: f32,
    /// How far it reaches.
    pub range: f32,
    /// Where it is.
    pub at: [f32; 3],
    /// The share by which it wavers.
    pub flicker: f32,
}

/// Particles that rise from a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Plume {
    Fire,
    Smoke,
    Sparks,
}

/// How an item sits on an attachment point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Grip {
    /// The point of the item that is held.
    pub at: [f32; 3],
    /// How it is turned about that point: about x, then z, then y.
    pub turn: [f32; 3],
}

impl Look {
    /// Reads the property `look`.
    pub fn read(value: &Value) -> Result<Self> {
        table(value, |it| {
            Ok(Self {
                hidden: it.flag("hidden")?,
                color: it.read("color", color)?,
                scale: it.read("scale", size)?.unwrap_or([1.0; 3]),
                turn: it.point("turn")?,
                at: it.point("at")?,
                vary: it.number("vary", 0.0..=0.9)?.unwrap_or(0.0),
                shapes: it.read("shapes", |it| list(it, MOST_SHAPES, solid))?.unwrap_or_default(),
                rig: match (it.read("biped", biped)?, it.read("quadruped", quadruped)?) {
                    (Some(_), Some(_)) => {
                        return Err(LookError::new("it may be a biped or a quadruped, not both"));
                    }
                    (biped, quadruped) => biped.or(quadruped),
                },
                light: it.read("light", light)?,
                plume: it.read("plume", plume)?,
                plume_at: it.point("plume-at")?,
                sound: it.read("sound", text)?,
                sound_every_s: it.number("sound-every", 0.0..=3600.0)?.unwrap_or(0.0),
                slot: it.read("slot", text)?,
                grip: it.read("grip", grip)?.unwrap_or_default(),
                attach: it.read("attach", attach)?.unwrap_or_default(),
            })
        })
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::read(&BTreeMap::new().into()).expect("every key is optional")
    }
}

impl Solid {
    /// A smooth, unturned solid that fills a box of this size about `at`.
    pub fn new(form: Form, size: [f32; 3], at: [f32; 3], color: Rgb) -> Self {
        let turn = [0.0; 3];
        Self { form, size, at, turn, color, glow: 0.0, taper: 1.0, rough: 0.0, mirror: false }
    }
}

fn solid(value: &Value) -> Result<Solid> {
    table(value, |it: &mut Table<'_>| {
        let mut forms = Vec::new();
        for (key, form) in FORMS {
            forms.extend(it.read(key, size)?.map(|size| (form, size)));
        }
        let [(form, size)] = *forms else {
            let keys = FORMS.map(|it| it.0).join(", ");
            return Err(LookError::new(format!("it needs one of {keys}, with its size")));
        };
        Ok(Solid {
            form,
            size,
            at: it.point("at")?,
            turn: it.point("turn")?,
            color: it.read("color", color)?.unwrap_or(0xff_ffff),
            glow: it.number("glow", 0.0..=16.0)?.unwrap_or(0.0),
            taper: it.number("taper", 0.0..=100.0)?.unwrap_or(1.0),
            rough: it.number("rough", 0.0..=1.0)?.unwrap_or(0.0),
            mirror: it.flag("mirror")?,
        })
    })
}

fn biped(value: &Value) -> Result<Rig> {
    table(value, |it| {
        Ok(Rig::Biped(Biped {
            height: it.number("height", 0.01..=100.0)?,
            girth: it.number("girth", 0.1..=10.0)?,
            skin: it.read("skin", color)?,
            hair: it.read("hair", color)?,
            shirt: it.read("shirt", color)?,
            trousers: it.read("trousers", color)?,
        }))
    })
}

fn quadruped(value: &Value) -> Result<Rig> {
    table(value, |it| {
        Ok(Rig::Quadruped(Quadruped {
            height: it.number("height", 0.01..=100.0)?,
            length: it.number("length", 0.01..=100.0)?,
            width: it.number("width", 0.01..=100.0)?,
            legginess: it.number("legginess", 0.05..=0.95)?,
            neck: it.number("neck", 0.0..=100.0)?,
            tail: it.number("tail", 0.0..=100.0)?,
            horns: it.number("horns", 0.0..=100.0)?,
            coat: it.read("coat", color)?,
            markings: it.read("markings", color)?,
        }))
    })
}

fn light(value: &Value) -> Result<Light> {
    table(value, |it| {
        Ok(Light {
            color: it.read("color", color)?.unwrap_or(0xffcf90),
            strength: it.number("strength", 0.0..=1000.0)?.unwrap_or(8.0),
            range: it.number("range", 0.1..=200.0)?.unwrap_or(10.0),
            at: it.point("at")?,
            flicker: it.number("flicker", 0.0..=1.0)?.unwrap_or(0.0),
        })
    })
}

fn plume(value: &Value) -> Result<Plume> {
    keyword(value, &[("fire", Plume::Fire), ("smoke", Plume::Smoke), ("sparks", Plume::Sparks)])
}

fn grip(value: &Value) -> Result<Grip> {
    table(value, |it| Ok(Grip { at: it.point("at")?, turn: it.point("turn")? }))
}

fn attach(value: &Value) -> Result<BTreeMap<String, String>> {
    let node = |(slot, node): (&String, &Value)| {
        Ok((slot.trim().to_lowercase(), text(node).map_err(|error| error.under(slot))?))
    };
    entries(value)?.iter().map(node).collect()
}
