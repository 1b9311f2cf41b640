//! Finds every fault in a level, each with its place.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use demesne_domains::kit::{Fault, Spot};
use demesne_domains::{Vec3, closest};

use super::{Brush, Form, Land, Level, LevelEntity, Light, Probe};
use crate::limits;
use crate::scenery::squares_reached;

const ANYWHERE: RangeInclusive<f32> = -limits::EXTENT_M..=limits::EXTENT_M;

impl Level {
    /// All that is wrong with it, in a game whose kinds of entity are `vocabulary`.
    pub fn faults(&self, vocabulary: &[&str]) -> Vec<Fault> {
        let mut faults = self.own_faults();
        faults.extend(self.unknown_kinds(vocabulary));
        faults
    }

    /// Those that it has in any game.
    pub(crate) fn own_faults(&self) -> Vec<Fault> {
        let (mut check, root) =
            (Check { level: self, faults: Vec::new(), faces: 0 }, Spot::default());
        let owned: usize = self.entities.iter().map(|it| it.brushes.len()).sum();
        check.count(root.key("brushes"), self.brushes.len() + owned, limits::BRUSHES);
        check.count(root.key("materials"), self.materials.len(), limits::MATERIALS);
        check.count(root.key("lights"), self.lights.len(), limits::LIGHTS);
        check.count(root.key("entities"), self.entities.len(), limits::ENTITIES);
        if !check.faults.is_empty() {
            return check.faults;
        }
        check.settings(&root);
        check.materials(&root.key("materials"));
        self.heightfield.iter().for_each(|land| check.land(&root.key("heightfield"), land));
        check.each(root.key("brushes"), &self.brushes, Check::brush);
        check.each(root.key("lights"), &self.lights, Check::light);
        check.each(root.key("entities"), &self.entities, Check::entity);
        let (probes, faces) = (self.probes().count(), check.faces);
        for (what, count, most) in
            [("probes", probes, limits::PROBES), ("faces", faces, limits::FACES)]
        {
            check.require(count <= most, &root, || {
                format!("it has {count} {what}, over the limit of {most}")
            });
        }
        check.faults
    }

    pub(crate) fn unknown_kinds(&self, vocabulary: &[&str]) -> Vec<Fault> {
        let known = BTreeSet::from_iter(vocabulary.iter().map(|it| it.to_lowercase()));
        let is_unknown = |it: &LevelEntity| {
            !it.is(Probe::KIND) && !known.contains(&it.kind.trim().to_lowercase())
        };
        let fault = |(index, entity): (usize, &LevelEntity)| {
            let at = Spot::default().key("entities").item(index).key("kind");
            let help = match closest(&entity.kind, vocabulary.iter().copied().chain([Probe::KIND]))
            {
                Some(meant) => format!("did you mean {meant:?}?"),
                None => "a kind is one of the world's types; declare it in types/".to_owned(),
            };
            at.fault(format!("the kind {:.64?} is unknown", entity.kind)).with_help(help)
        };
        self.entities.iter().enumerate().filter(|(_, it)| is_unknown(it)).map(fault).collect()
    }
}

struct Check<'a> {
    level: &'a Level,
    faults: Vec<Fault>,
    faces: usize,
}

impl Check<'_> {
    fn settings(&mut self, root: &Spot) {
        let (at, bake) = (root.key("bake"), self.level.bake);
        self.within(&at, "texel-size", bake.texel_size, 0.05..=16.0);
        self.within(&at, "samples", bake.samples as f32, 1.0..=4096.0);
        self.within(&at, "bounces", bake.bounces as f32, 0.0..=16.0);
        self.within(&at, "ambient", bake.ambient, 0.0..=4.0);
        self.within(&at, "cell-size", bake.cell_size, 1.0..=64.0);
        if let (at, Some(sky)) = (root.key("sky"), self.level.sky) {
            self.within(&at, "hour", sky.hour, 0.0..=24.0);
            self.within(&at, "latitude", sky.latitude, -1.5..=1.5);
            self.within(&at, "sun", sky.sun, 0.0..=8.0);
        }
    }

    fn materials(&mut self, at: &Spot) {
        let mut names = BTreeSet::new();
        for (name, material) in &self.level.materials {
            let at = at.key(name);
            let is_new = names.insert(name.to_ascii_lowercase());
            self.require(is_new, &at, || "another's name differs only in letter case".into());
            let has_both = material.pattern.is_some() && material.texture.is_some();
            self.require(!has_both, &at, || "it has a `pattern` or a `texture`, not both".into());
            self.within(&at, "scale", material.scale, 0.01..=1000.0);
            self.within(&at, "roughness", material.roughness, 0.0..=1.0);
            self.within(&at, "metallic", material.metallic, 0.0..=1.0);
            self.within(&at, "glow", material.glow, 0.0..=16.0);
        }
    }

    fn land(&mut self, at: &Spot, land: &Land) {
        let (before, heights) = (self.faults.len(), at.key("heights"));
        let columns = land.heights.first().map_or(0, Vec::len);
        self.count(heights.clone(), columns.max(land.heights.len()), limits::HEIGHTFIELD_SIDE);
        for (index, row) in land.heights.iter().enumerate() {
            let uneven = || format!("this row has {} heights, and the first {columns}", row.len());
            self.require(row.len() == columns, &heights.item(index), uneven);
        }
        if self.faults.len() == before {
            match land.heightfield() {
                Ok(field) => {
                    self.point(at, "heights", field.bounds().min.min(-field.bounds().max).abs());
                }
                Err(error) => self.faults.push(at.fault(error.to_string())),
            }
        }
        self.material(at.key("material"), land.material.as_deref());
    }

    fn brush(&mut self, at: &Spot, brush: &Brush) {
        let (key, sides) = match &brush.form {
            Form::Box(_) => ("box", 6),
            Form::Ramp(..) => ("ramp", 6),
            Form::Points(_) => ("points", 0),
            Form::Planes(planes) => ("planes", planes.len()),
        };
        match brush.form.solid() {
            Ok(solid) => self.faces += solid.faces.iter().map(squares_reached).sum::<usize>(),
            Err(cause) => self.faults.push(at.key(key).fault(cause)),
        }
        for (key, name) in
            [("material", &brush.material), ("top", &brush.top), ("bottom", &brush.bottom)]
        {
            self.material(at.key(key), name.as_deref());
        }
        let (at, count) = (at.key("materials"), brush.materials.len());
        let uneven = || format!("it has {sides} planes, and {count} materials");
        self.require(count == 0 || count == sides, &at, uneven);
        self.each(at, &brush.materials, |check, at, name| check.material(at.clone(), Some(name)));
    }

    fn light(&mut self, at: &Spot, light: &Light) {
        self.point(at, "pos", light.pos);
        self.within(at, "strength", light.strength, 0.0..=1e6);
        self.within(at, "range", light.range, 0.01..=4096.0);
        self.within(at, "radius", light.radius, 0.0..=16.0);
        if let Some(spot) = light.spot {
            let has_length = spot.direction.try_normalize().is_some();
            self.require(has_length, &at.key("direction"), || "it has no length".into());
            self.within(at, "angle", spot.angle, 0.01..=6.3);
        }
    }

    fn entity(&mut self, at: &Spot, entity: &LevelEntity) {
        let has_brushes = !entity.brushes.is_empty();
        self.require(has_brushes != entity.pos.is_some(), at, || {
            "an entity has either a `pos` or `brushes`".into()
        });
        self.require(!has_brushes || entity.yaw.is_none(), &at.key("yaw"), || {
            "an entity of brushes stands as they are written".into()
        });
        entity.pos.into_iter().for_each(|pos| self.point(at, "pos", pos));
        entity.yaw.into_iter().for_each(|yaw| self.within(at, "yaw", yaw, -6.3..=6.3));
        self.count(at.key("brushes"), entity.brushes.len(), limits::ENTITY_BRUSHES);
        self.each(at.key("brushes"), &entity.brushes, |check, at, brush| {
            check.brush(at, brush);
            let problem = || "the brushes of an entity cannot be breakable".into();
            check.require(!brush.breakable, &at.key("breakable"), problem);
        });
        match entity.is(Probe::KIND) {
            true if has_brushes => {
                self.faults.push(at.fault("a probe has a `pos`, and no brushes"))
            }
            true => self.probe(at, &entity.probe),
            false => self.require(entity.probe == Probe::default(), at, || {
                "only a reflection probe has a probe's options".into()
            }),
        }
    }

    fn probe(&mut self, at: &Spot, probe: &Probe) {
        self.within(at, "radius", probe.radius(), 0.1..=4096.0);
        self.within(at, "intensity", probe.intensity(), 0.0..=16.0);
        let size = probe.face_size();
        if size.is_power_of_two() && (4..=256).contains(&size) {
            self.within(at, "levels", probe.levels() as f32, 1.0..=size.ilog2() as f32 + 1.0);
        } else {
            let message = format!("{size} is not a power of two from 4 to 256");
            self.faults.push(at.key("face-size").fault(message));
        }
        let (near, far) = (probe.near(), probe.far());
        self.within(at, "near", near, 0.0..=8192.0);
        self.within(at, "far", far, 0.0..=8192.0);
        let written = at.key(if probe.near.is_some() { "near" } else { "far" });
        self.require(near < far, &written, || format!("near, {near}, is not below far, {far}"));
    }

    fn material(&mut self, at: Spot, name: Option<&str>) {
        // An empty name stands in for one that was not text.
        let is_unknown = |name: &&str| !name.is_empty() && self.level.find_material(name).is_none();
        if let Some(name) = name.filter(is_unknown) {
            let help = match closest(name, self.level.materials.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant:?}?"),
                None => "declare it under [materials]".to_owned(),
            };
            self.faults.push(at.fault(format!("there is no material {name:.64?}")).with_help(help));
        }
    }

    fn each<T>(&mut self, at: Spot, items: &[T], check: impl Fn(&mut Self, &Spot, &T)) {
        items.iter().enumerate().for_each(|(index, item)| check(self, &at.item(index), item));
    }

    fn point(&mut self, at: &Spot, key: &str, point: Vec3) {
        let is_inside = point.to_array().iter().all(|it| ANYWHERE.contains(it));
        let problem = || format!("it is further than {} m from the origin", limits::EXTENT_M);
        self.require(is_inside, &at.key(key), problem);
    }

    fn within(&mut self, at: &Spot, key: &str, number: f32, range: RangeInclusive<f32>) {
        let problem = || format!("{number} is not from {} to {}", range.start(), range.end());
        self.require(range.contains(&number), &at.key(key), problem);
    }

    fn count(&mut self, at: Spot, count: usize, most: usize) {
        self.require(count <= most, &at, || format!("there are {count}, over the limit of {most}"));
    }

    fn require(&mut self, holds: bool, at: &Spot, problem: impl FnOnce() -> String) {
        if !holds {
            self.faults.push(at.fault(problem()));
        }
    }
}
