//! Creates a folder's entities in a world that is thrown away, so that the world itself says what
//! is wrong with them, and how high the ground is under each.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_domains::kit::Folder;
use demesne_domains::{EntityId, Error, Harness, NewEntity, Op, Rules, Vec2, Vec3};

use super::entities::{Position, Template};
use super::kits::KitFiles;
use super::links::{self, Links};
use super::manifest::Manifest;
use super::problem::{Problem, Report};
use super::text::quote;
use super::types::Types;

pub(super) struct Rehearsal<'a> {
    world: Harness,
    types: &'a Types,
    report: &'a Report,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn new(rules: &Arc<Rules>, types: &'a Types, report: &'a Report) -> Self {
        Self { world: Harness::new(rules.clone()), types, report }
    }

    /// The children of the root: those of kits, the listed entities, and then the scattered ones.
    pub(super) fn run(
        mut self,
        manifest: &Manifest<'_>,
        kits: &mut KitFiles<'_>,
    ) -> (Vec<NewEntity>, Links) {
        let root = self.world.root().id();
        let mut entities = self.try_seeds(kits);
        for template in &manifest.entities {
            let pos = template.pos.map(|(pos, _)| pos).filter(|_| manifest.is_ground_known);
            entities.extend(self.create(template, Some(root), pos));
        }

        let mut taken: Vec<Vec2> = (entities.iter().filter_map(|entity| entity.pos))
            .map(|pos| Vec2::new(pos.x, pos.z))
            .collect();
        for scatter in &manifest.scatters {
            let spots = if manifest.is_ground_known {
                scatter.place(self.world.root(), &mut taken, self.report)
            } else {
                Vec::new()
            };
            // The copies differ only in where they stand, so one speaks for all.
            let first = spots.first().map(|&(pos, _)| Position::Exact(pos));
            if let Some(entity) = self.create(&scatter.template, Some(root), first) {
                let copy = |(pos, turn)| entity.clone().at(pos).facing(turn);
                entities.extend(spots.into_iter().map(copy));
            }
        }
        let links = self.try_links(manifest);
        self.try_kit(manifest);
        (entities, links)
    }

    fn try_seeds(&mut self, kits: &mut KitFiles<'_>) -> Vec<NewEntity> {
        let (root, had_errors) = (self.world.root().id(), self.report.error_count() > 0);
        let mut entities = Vec::new();
        for (entity, at) in std::mem::take(&mut kits.seeds) {
            // Its kit, or the type's own file, has told of such a mistake.
            let (name, rules) = (&entity.type_name, self.world.rules());
            if had_errors && (rules.entity_type(name).is_err() || self.types.is_faulty(name, rules))
            {
                continue;
            }
            match self.apply(root, entity.clone()) {
                Ok(_) => entities.push(entity),
                Err(error) => kits.report(at.refusal(error)),
            }
        }
        entities
    }

    fn try_links(&mut self, manifest: &Manifest<'_>) -> Links {
        let placed = Template::flatten(&manifest.entities);
        let scattered = Template::flatten(manifest.scatters.iter().map(|it| &it.template));
        let links = Links::gather(&placed, &scattered, self.report);
        let by_mark: BTreeMap<i64, _> =
            placed.iter().chain(&scattered).map(|it| (it.mark(), &it.references)).collect();
        let marked = links.marked(&self.world);
        let ids = links.ids(&self.world, &marked);
        for (mark, id) in marked {
            for (name, prop) in by_mark.get(&mark).copied().into_iter().flatten() {
                // A label with no entity has been reported, or its entity's own mistake has.
                let Some(value) = links::resolve(&prop.value, &ids) else { continue };
                if let Err(error) = self.world.admin(Op::set(id, name, value)) {
                    self.report.add(Problem::refusal(&prop.node.at, &error));
                }
                self.world.take_outputs();
            }
        }
        links
    }

    fn try_kit(&mut self, manifest: &Manifest<'_>) {
        let type_name = &manifest.settings.players.character_type;
        let is_sound = !self.types.is_faulty(type_name, self.world.rules());
        let character = self.world.create(NewEntity::of(type_name)).ok().filter(|_| is_sound);
        for item in &manifest.kit {
            self.create(item, character, None);
        }
    }

    /// Checks `template` and all inside it. With no `parent`, as when that has a mistake of its
    /// own, only what can be judged without one is checked.
    fn create(
        &mut self,
        template: &Template<'_>,
        parent: Option<EntityId>,
        pos: Option<Position>,
    ) -> Option<NewEntity> {
        let is_sound = self.check_parts(template);
        let mut made = parent.and_then(|parent| {
            let pos = self.report.keep(self.locate(template, parent, pos))?;
            is_sound.then(|| self.report.keep(self.create_alone(template, parent, pos)))?
        });
        for inner in &template.contents {
            let parent = made.as_ref().map(|&(id, _)| id);
            let child = self.create(inner, parent, inner.pos.map(|(pos, _)| pos));
            if let Some((_, entity)) = &mut made {
                entity.contents.extend(child);
            }
        }
        made.map(|(_, entity)| entity)
    }

    /// Creating an entity stops at its first fault, so its type and properties are asked about first.
    fn check_parts(&self, template: &Template<'_>) -> bool {
        let (rules, errors_before) = (self.world.rules(), self.report.error_count());
        for (name, prop) in &template.props {
            if let Err(error) = rules.check_property(name, &prop.value) {
                prop.refuse(name, &error, rules, self.report);
            }
            prop.check_types(name, rules, self.report);
        }
        let Some((name, at)) = template.type_name else { return false };
        if self.types.is_faulty(name, rules) {
            return false;
        }
        if let Err(error) = rules.entity_type(name) {
            let help = "declare it in a file in types/";
            self.report.add(Problem::refusal(at, &error).or_help(Some(help)));
        }
        template.is_sound && self.report.error_count() == errors_before
    }

    fn locate(
        &self,
        template: &Template<'_>,
        parent: EntityId,
        pos: Option<Position>,
    ) -> Result<Option<Vec3>, Problem> {
        let Vec2 { x, y: z } = match pos {
            Some(Position::OnGround(point)) => point,
            Some(Position::Exact(pos)) => return Ok(Some(pos)),
            None => return Ok(None),
        };
        let at = template.pos.map_or(template.at, |(_, at)| at);
        let parent = self.world.entity(parent).map_err(|error| Problem::refusal(at, &error))?;
        if parent.bounds().is_none() {
            let message = format!("there is no ground in a {}", quote(parent.entity_type().name()));
            return Err(Problem::error(at, message).with_help("give [x, y, z], or leave `pos` out"));
        }
        let ground = parent.ground(x, z).map_err(|error| Problem::refusal(at, &error))?;
        Ok(Some(Vec3::new(x, ground.height, z)))
    }

    fn create_alone(
        &mut self,
        template: &Template<'_>,
        parent: EntityId,
        pos: Option<Vec3>,
    ) -> Result<(EntityId, NewEntity), Problem> {
        if let (Some((slot, at)), Ok(holder)) = (template.slot, self.world.entity(parent)) {
            let name = quote(holder.entity_type().name());
            if holder.domain().is_none_or(|domain| domain.name() != "inventory") {
                return Err(Problem::error(at, format!("a {name} has no inventory, so no slots"))
                    .with_help("leave `slot` out, or give it domain = \"inventory\""));
            }
            if holder.equipped(&slot.to_lowercase()).is_some() {
                return Err(Problem::error(at, format!("the slot {} is taken", quote(slot)))
                    .with_help("a slot holds one item; leave `slot` out to just carry this one"));
            }
        }
        let mut entity = template.bare();
        entity.pos = pos;
        let error = match self.apply(parent, entity.clone()) {
            Ok(id) => return Ok((id, entity)),
            Err(error) => error,
        };
        // The position is to blame if all is well without it.
        let pos_at = template.pos.filter(|_| self.apply(parent, template.bare()).is_ok());
        Err(Problem::refusal(pos_at.map_or(template.at, |(_, at)| at), &error))
    }

    fn apply(&mut self, parent: EntityId, entity: NewEntity) -> Result<EntityId, Error> {
        let created = self.world.admin(Op::create(parent, entity));
        self.world.take_outputs();
        created
    }
}
