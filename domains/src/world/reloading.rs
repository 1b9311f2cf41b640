//! Carries out a [`Reload`].

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::sight::refresh_views;
use crate::store::{Key, Meter};
use crate::{
    Entity, EntityId, Error, Outcome, Reload, Reloaded, Rename, Reshaped, Rules, Save, Sighting,
    State, TickOutput, World,
};

impl World {
    /// Takes other rules, all or nothing, with no time passing. The output's one outcome says
    /// whether it has. This walks every entity; if shapes, ground or placement may differ, it also
    /// indexes and seats them all again, as a start does.
    pub fn reload(&mut self, reload: &Reload) -> TickOutput {
        let mut output = TickOutput::default();
        let outcome = self.take_rules(reload, &mut output);
        output.outcomes.push(outcome.map(|()| Outcome::default()));
        self.report(&mut output);
        output
    }

    fn take_rules(&mut self, reload: &Reload, output: &mut TickOutput) -> Result<(), Error> {
        reload.check(self)?;
        let (rules, rename) = (reload.rules()?, reload.rename.as_ref());
        if let Some(changed) = rename.is_none().then(|| self.state.swap_rules(rules)).flatten() {
            output.reloaded = Some(Reloaded::Types(changed));
            return Ok(());
        }
        let in_play = self.online().into_iter().filter_map(|id| self.entity(id).ok());
        in_play.chain([self.root()]).try_for_each(|entity| reload.fate(entity).map(drop))?;
        output.sightings = self.rebuild(rules, rename)?;
        output.reloaded = Some(Reloaded::Everything);
        self.queue_notices(&output.sightings);
        Ok(())
    }

    fn rebuild(
        &mut self,
        rules: &Arc<Rules>,
        rename: Option<&Rename>,
    ) -> Result<Vec<Sighting>, Error> {
        let (save, mut unsaved) = Save::of(&self.state, rules, rename)?;
        let state = save.into_state(rules.clone());
        let mut state = state.map_err(|error| Error::conflict(error.to_string()))?;
        state.inherit_from(&self.state);
        if rules.catalogue.has_blocks_of(&self.rules.catalogue)
            && let Some(ground) = self.state.scenes.take_blocks()
        {
            state.scenes.put_blocks(state.root, ground);
        }

        let mut old = std::mem::replace(self, Self::unsighted(state));
        (self.threads, self.watching) = (old.threads, old.watching);
        self.seat_all(&mut Meter::new(self.entity_count(), None));
        refresh_views(&mut self.state, &self.threads);

        unsaved.extend(old.unsaved.take_all(&old.state).into_iter().map(|(id, _)| Key::Entity(id)));
        self.unreported = old.unreported;
        self.unreported.extend(unsaved.into_iter().map(|key| key.change_in(&self.state)));
        let ground = |it: Entity<'_>| Some(Reshaped { holder: it.id(), region: it.bounds()? });
        let mut grounds = Vec::from_iter(self.state.living().filter_map(ground));
        grounds.sort_unstable_by_key(|ground| ground.holder);
        self.changes.reshaped = grounds;
        Ok(sightings_between(&old.state, &self.state))
    }
}

impl State {
    /// Takes over what no save holds.
    fn inherit_from(&mut self, old: &Self) {
        self.ids = old.ids.clone();
        self.views.remembered = old.views.all_margin_sight(old);
        let (poses, tick_rate) = (old.tree.poses.all(&old.tree), self.rules.settings().tick_rate);
        self.tree.poses = crate::poses::Poses::of(poses, &self.tree, tick_rate);
    }
}

/// In the order that [`TickOutput`] promises.
fn sightings_between(old: &State, new: &State) -> Vec<Sighting> {
    let observers = old.living().chain(new.living()).filter(|it| it.is_observer());
    let mut sightings = Vec::new();
    for observer in BTreeSet::from_iter(observers.map(Entity::id)) {
        let [before, after] = [old, new].map(|it| it.entity(observer).map(Entity::view));
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        for (view, other, appeared) in [(&before, &after, false), (&after, &before, true)] {
            let sighting = |&entity: &EntityId| {
                let ancestors = new.entity(entity).map_or(0, |it| it.ancestors().count());
                let depth = if appeared { ancestors as u8 } else { 0 };
                Sighting { observer, entity, appeared, depth }
            };
            sightings
                .extend(view.iter().filter(|it| other.binary_search(it).is_err()).map(sighting));
        }
    }
    sightings.sort_unstable_by_key(|seen| (seen.observer, seen.appeared, seen.depth, seen.entity));
    sightings
}
