//! Makes the world agree with a group, by way of ordinary ops.

use std::collections::BTreeMap;

use demesne_physics::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Group, Member, Placing, resolve};
use crate::context::CORE;
use crate::props::{Mode, known};
use crate::{
    Context, Destination, Difference, Entity, EntityId, Error, Op, Patch, Record, State, Value,
};

/// A new member has it for a moment, so that it joins no stack.
const MARK: &str = "__group-mark";
const NEAR_M: f32 = 1e-3;

/// A member as it was last placed.
#[derive(Serialize, Deserialize)]
struct Placed {
    member: Member,
    id: EntityId,
    parent: EntityId,
    /// As they came out, after seating.
    pos: Option<Vec3>,
    orientation: Quat,
}

impl Context<'_> {
    pub(crate) fn place_group(&mut self, group: &Group) -> Result<Vec<Placing>, Error> {
        group.check()?;
        if !group.is_dry_run {
            return self.place_members(group);
        }
        let mut placings = self.tentatively(|it| it.place_members(group), |_| false)?;
        placings.iter_mut().for_each(|it| _ = it.entity.take_if(|id| self.entity(*id).is_err()));
        Ok(placings)
    }

    fn place_members(&mut self, group: &Group) -> Result<Vec<Placing>, Error> {
        let record = format!("group/{}", group.name.to_lowercase());
        let earlier: Vec<Placed> = self.record(CORE, &record).map_or(Ok(vec![]), Record::decode)?;
        let by_key = BTreeMap::from_iter(earlier.iter().map(|it| (it.member.key.as_str(), it)));
        let keys = BTreeMap::from_iter(group.members.iter().map(|it| (it.key.as_str(), ())));

        // First, so that what has gone makes room for what comes.
        let mut removed = Vec::new();
        for Placed { member, id, .. } in (earlier.iter().rev())
            .filter(|it| !keys.contains_key(&*it.member.key) && it.is_at_hand(self))
            .collect::<Vec<_>>()
        {
            self.apply(Op::delete(*id)).map_err(|error| member.blame(error))?;
            let (key, difference) = (member.key.clone(), Difference::Removed);
            removed.push(Placing { key, difference, entity: Some(*id), fields: Vec::new() });
        }

        let (mut ids, mut placings) = (BTreeMap::from([("root", self.root().id())]), Vec::new());
        for member in &group.members {
            let parent = ids.get(member.parent.as_deref().unwrap_or("root")).copied();
            let parent = parent.ok_or_else(|| Error::invalid("it comes before its parent"));
            let before = by_key.get(&*member.key).copied();
            let placing = parent.and_then(|parent| self.place(member, parent, before));
            let (id, placing) = placing.map_err(|error| member.blame(error))?;
            if ids.insert(&member.key, id).is_some() {
                return Err(member.blame(Error::invalid("the key is taken")));
            }
            placings.push(placing);
        }

        let mut placed = Vec::new();
        for (member, placing) in group.members.iter().zip(&mut placings) {
            let (id, before) = (ids[&*member.key], by_key.get(&*member.key).copied());
            let before = before.filter(|before| before.id == id);
            if before.is_none_or(|before| before.is_at_hand(self)) {
                let fields = self.write(id, member, before.map(|it| &it.member), &ids);
                let fields = fields.map_err(|error| member.blame(error))?;
                placing.fields.extend(fields.into_iter().filter(|_| before.is_some()));
            }
        }
        for member in &group.members {
            let (id, parent) = (ids[&*member.key], ids[member.parent.as_deref().unwrap_or("root")]);
            let pose = self.entity(id).map(|it| (it.pos(), it.orientation()));
            let (pos, orientation) = match (by_key.get(&*member.key), pose) {
                (Some(before), _) if before.id == id && before.may_roam(self) => {
                    (before.pos, before.orientation)
                }
                (_, pose) => pose.unwrap_or_default(),
            };
            placed.push(Placed { member: member.clone(), id, parent, pos, orientation });
        }
        match placed.is_empty() {
            true => self.remove_record(&record),
            false => self.put_record(&record, Record::encode(1, &placed)?)?,
        }
        placings.retain(|it| it.difference == Difference::Added || !it.fields.is_empty());
        Ok([placings, removed].concat())
    }

    /// Sees to its type and its place.
    fn place(
        &mut self,
        member: &Member,
        parent: EntityId,
        before: Option<&Placed>,
    ) -> Result<(EntityId, Placing), Error> {
        let wanted = self.rules.entity_type(&member.entity.type_name)?.clone();
        let before = before.filter(|before| self.entity(before.id).is_ok());
        let (id, fields) = match before {
            None => (self.add(member, parent)?, Vec::new()),
            Some(before) if !before.is_at_hand(self) => (before.id, Vec::new()),
            Some(before) if self.entity(before.id)?.entity_type().name != wanted.name => {
                self.apply(Op::delete(before.id))?;
                (self.add(member, parent)?, vec!["type"])
            }
            Some(before) => (before.id, self.restore(member, parent, before)?),
        };
        let difference = if before.is_some() { Difference::Changed } else { Difference::Added };
        let (key, fields) = (member.key.clone(), fields.into_iter().map(str::to_owned).collect());
        Ok((id, Placing { key, difference, entity: Some(id), fields }))
    }

    fn add(&mut self, member: &Member, parent: EntityId) -> Result<EntityId, Error> {
        let mut entity = member.entity.clone().with(MARK, member.key.as_str());
        entity.pos = self.position(member, parent)?;
        let id = self.apply(Op::create(parent, entity))?;
        if self.entity(id).is_ok_and(|made| made.prop(MARK).is_some()) {
            return self.write_props(self.entity(id)?.slot, [(MARK, None)]).map(|()| id);
        }
        Err(Error::conflict("a ruleset kept it from being created"))
    }

    /// Puts it back where it belongs, and returns the fields that differed.
    fn restore(
        &mut self,
        member: &Member,
        parent: EntityId,
        before: &Placed,
    ) -> Result<Vec<&'static str>, Error> {
        let (entity, new, old) = (self.entity(before.id)?, &member.entity, &before.member.entity);
        let stays_put = !before.may_roam(self);
        let has_left = entity.parent().map(Entity::id) != Some(parent);
        let has_moved = (new.pos, member.is_on_ground) != (old.pos, before.member.is_on_ground)
            || stays_put && before.has_been_moved(entity);
        let has_turned = new.orientation != old.orientation
            || stays_put && !entity.orientation().abs_diff_eq(before.orientation, 1e-4);
        let to = Destination {
            parent: has_left.then_some(parent),
            pos: self.position(member, parent)?.or(before.pos).filter(|_| has_moved || has_left),
            orientation: has_turned.then(|| new.orientation.unwrap_or_default()),
            amount: None,
        };
        let to = Destination { pos: to.pos.filter(|_| self.has_places(parent)), ..to };
        if to != Destination::default() {
            self.apply(Op::move_to(before.id, to))?;
        }
        let holder = self.entity(parent)?;
        let worn = holder.outfit().find(|it| it.1 == before.id).map(|it| it.0.to_owned());
        let slot = new.slot.as_ref().map(|slot| slot.to_lowercase());
        let is_refitted = slot != worn;
        if let Some(name) = slot.clone().or(worn).filter(|_| is_refitted) {
            self.apply(Op::wield(parent, name, slot.map(|_| before.id)))?;
        }
        let fields = ["parent", "pos", "orientation", "slot"].into_iter();
        let differed = fields.zip([has_left, has_moved, has_turned, is_refitted]);
        Ok(differed.filter_map(|(field, differed)| differed.then_some(field)).collect())
    }

    /// Sees to its properties, and returns those that differed.
    fn write(
        &mut self,
        id: EntityId,
        member: &Member,
        before: Option<&Member>,
        ids: &BTreeMap<&str, EntityId>,
    ) -> Result<Vec<String>, Error> {
        // It may have joined a stack.
        let Ok(stored) = self.entity(id).map(|it| it.stored().clone()) else { return Ok(vec![]) };
        let (mut cleared, mut patch) = (Patch::new(), Patch::new());
        for (name, value) in
            before.iter().flat_map(|it| it.entity.props.iter().chain(&it.references))
        {
            let now = member.entity.props.get(name).or_else(|| member.references.get(name));
            // A map would only be merged into.
            if now.is_none_or(|now| now != value && now.as_map().is_some()) {
                cleared.insert(name.clone(), Value::Null);
            }
        }
        for (name, value) in member.entity.props.iter().filter(|_| before.is_some()) {
            let is_passing = known::is_motion(name) || name == known::EFFECTS;
            if !is_passing || before.and_then(|it| it.entity.props.get(name)) != Some(value) {
                patch.insert(name.clone(), value.clone());
            }
        }
        for (name, value) in &member.references {
            patch.insert(name.clone(), resolve(value, ids)?);
        }
        let write = |context: &mut Context<'_>| {
            for patch in [cleared, patch].into_iter().filter(|patch| !patch.is_empty()) {
                context.apply(Op::patch(id, patch))?;
            }
            let changed = context.entity(id)?.stored().changed_since(&stored);
            Ok(Vec::from_iter(changed.iter().map(|name| name.to_string())))
        };
        self.tentatively(write, |changed| !changed.is_empty())
    }

    fn position(&self, member: &Member, parent: EntityId) -> Result<Option<Vec3>, Error> {
        let Some(pos) = member.entity.pos.filter(|_| member.is_on_ground) else {
            return Ok(member.entity.pos);
        };
        Ok(Some(pos.with_y(self.entity(parent)?.ground(pos.x, pos.z)?.height)))
    }

    fn has_places(&self, parent: EntityId) -> bool {
        self.entity(parent).is_ok_and(|parent| parent.bounds().is_some())
    }

    /// Runs `work`, and undoes it unless `keep` likes its result.
    fn tentatively<T>(
        &mut self,
        work: impl FnOnce(&mut Context<'_>) -> Result<T, Error>,
        keep: impl FnOnce(&T) -> bool,
    ) -> Result<T, Error> {
        let (mut result, traced) = (None, self.log.tracing.ops.len());
        let outcome = self.attempt(|context| {
            let made = result.insert(work(context)?);
            if keep(made) { Ok(()) } else { Err(Error::conflict("it was a trial")) }
        });
        if outcome.is_err() && result.is_some() {
            self.log.tracing.ops.truncate(traced);
        }
        result.ok_or_else(|| outcome.expect_err("only a failure leaves no result"))
    }
}

impl Placed {
    /// Whether it exists and has not been carried off, after which it is no longer the group's to touch.
    fn is_at_hand(&self, world: &State) -> bool {
        world.entity(self.id).is_ok_and(|entity| {
            let is_home = entity.parent().map(Entity::id) == Some(self.parent);
            let is_orphan = world.entity(self.parent).is_err();
            (is_home || is_orphan) && !entity.ancestors().any(Entity::is_player)
        })
    }

    fn may_roam(&self, world: &State) -> bool {
        world.entity(self.id).is_ok_and(|it| it.profile().is_mobile()) || !self.is_at_hand(world)
    }

    /// The ground, or what it stands on, decides the height of all that is not fixed.
    fn has_been_moved(&self, entity: Entity<'_>) -> bool {
        let way = entity.pos().zip(self.pos).map_or(Vec3::ZERO, |(now, then)| now - then);
        let is_fixed = entity.profile().mode == Mode::Fixed;
        (if is_fixed { way } else { way.with_y(0.0) }).length() > NEAR_M
    }
}
