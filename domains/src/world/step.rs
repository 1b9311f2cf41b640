//! The fixed step: a pure function of the state and the inputs.

use std::collections::BTreeMap;

use crate::context::Terms;
use crate::queue::Job;
use crate::router::is_attended;
use crate::rules::RulesetIndex;
use crate::sight::{may_narrow_otherwise, refresh_views};
use crate::{
    Context, EntityId, Error, Event, Input, Op, Outcome, Phase, Sighting, TickOutput, Verb, World,
    index, players,
};

/// How long an op waits before it tries an inert target again.
const INERT_RETRY_S: f32 = 10.0;

impl World {
    /// Runs one tick, which admits `inputs`.
    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>) -> TickOutput {
        self.step_watched(inputs, |_| {})
    }

    /// As [`step`](Self::step), telling `entering` whenever the work passes to another phase. The
    /// step has no clock, so this is how its owner times the phases.
    pub fn step_watched(
        &mut self,
        inputs: impl IntoIterator<Item = Input>,
        mut entering: impl FnMut(Phase),
    ) -> TickOutput {
        self.state.clock.tick += 1;
        self.state.tree.poses.begin_tick(self.state.rules.settings().tick_rate);
        let mut output = TickOutput::default();
        let mut budget = self.rules.settings().ops_per_tick;

        entering(Phase::Inputs);
        output.outcomes = inputs.into_iter().map(|input| self.admit(input)).collect();
        self.run_systems(Phase::Inputs);
        entering(Phase::DueOps);
        self.run_due_jobs(Phase::DueOps, &mut budget, &mut output);
        self.run_systems(Phase::DueOps);
        entering(Phase::Kinematics);
        self.run_systems(Phase::Kinematics);

        entering(Phase::Bodies);
        self.move_bodies();
        self.run_systems(Phase::Bodies);
        entering(Phase::Movers);
        let mut leaders = BTreeMap::new();
        let walkers = self.state.step_walkers(&self.threads, &mut self.changes, &mut leaders);
        entering(Phase::Reindex);
        self.state.spaces.follow(&self.state.tree, walkers.iter().copied());
        // No transaction may run before the spheres have followed, or its audiences would be stale.
        entering(Phase::Overlaps);
        let crossing = self.state.over_the_edge(&walkers);
        for walker in walkers {
            self.follow_up(Phase::Overlaps, walker, leaders.remove(&walker));
        }
        for (id, passage) in crossing {
            let result =
                self.transact(Phase::Overlaps, None, 0, |it| it.walk_over_edge(id, passage));
            self.note_failure(id, result);
        }
        for phase in [Phase::Movers, Phase::Reindex] {
            entering(phase);
            self.run_systems(phase);
        }
        entering(Phase::Overlaps);
        self.fly_projectiles();
        self.cut_loose_ties(Phase::Overlaps);
        self.run_systems(Phase::Overlaps);
        entering(Phase::Rulesets);
        self.run_systems(Phase::Rulesets);

        entering(Phase::RulesetOps);
        self.run_due_jobs(Phase::RulesetOps, &mut budget, &mut output);
        self.run_systems(Phase::RulesetOps);
        entering(Phase::Placement);
        self.run_systems(Phase::Placement);
        self.see_off(Phase::Placement);
        self.cut_loose_ties(Phase::Placement);

        entering(Phase::Visibility);
        self.refresh_sight(&mut output);
        entering(Phase::Updates);
        self.report(&mut output);
        output.changes.motions.extend(self.unsaved.take_due(&self.state));
        output
    }

    /// Applies `inputs` and the ops that they cause, with no time passing: nothing walks, and no
    /// system runs. Its change set leaves no motion unsaved.
    pub fn apply(&mut self, inputs: impl IntoIterator<Item = Input>) -> TickOutput {
        let outcomes = inputs.into_iter().map(|input| self.admit(input)).collect();
        self.state.waiting.clear();
        let mut output = TickOutput { outcomes, ..TickOutput::default() };
        let mut budget = self.rules.settings().ops_per_tick;
        for _ in 0..2 {
            // The second round tells of the ties that the first has cut.
            self.run_due_jobs(Phase::DueOps, &mut budget, &mut output);
            self.see_off(Phase::DueOps);
            self.cut_loose_ties(Phase::DueOps);
        }
        self.refresh_sight(&mut output);
        self.report(&mut output);
        output.changes.motions = self.unsaved.take_all(&self.state);
        output
    }

    fn admit(&mut self, input: Input) -> Result<Outcome, Error> {
        let nothing = |()| (None, false);
        let (mut subtree, mut placings) = (None, Vec::new());
        let (entity, created) = self.transact(Phase::Inputs, None, 0, |context| match input {
            Input::Ids(block) => context.state.ids.grant(block).map(nothing),
            Input::Admin(op) => {
                context.apply_noting_creation(op).map(|(id, created)| (Some(id), created))
            }
            Input::Act { character, number, op } => {
                players::act(context, character, number, op).map(|seen| (seen, false))
            }
            Input::Steer { entity, propel, yaw } => context.steer(entity, propel, yaw).map(nothing),
            Input::Wait(walker) => {
                context.entity(walker)?;
                context.state.waiting.insert(walker);
                Ok((None, false))
            }
            Input::TakeCharacter { account, name } => {
                players::take(context, &account, &name).map(|(id, created)| (Some(id), created))
            }
            Input::Join(character) => players::join(context, character).map(nothing),
            Input::Claim(id, claim) => players::claim(context, id, claim).map(nothing),
            Input::Leave(character) => players::leave(context, character).map(nothing),
            Input::Detach(id) => {
                context.detach(id).map(|taken| subtree = Some(Box::new(taken))).map(nothing)
            }
            Input::Attach(subtree, to) => {
                context.attach(*subtree, to, Terms::Strict).map(|id| (Some(id), false))
            }
            Input::Zones(zones) => context.learn_zones(&zones).map(nothing),
            Input::Receive(letters) => {
                letters.into_iter().try_for_each(|it| context.receive(it)).map(nothing)
            }
            Input::Forget(numbers) => {
                numbers.into_iter().try_for_each(|it| context.forget(it).map(drop)).map(nothing)
            }
            Input::Recall(number) => context.recall(number).map(nothing),
            Input::Place(group) => {
                context.place_group(&group).map(|done| placings = done).map(nothing)
            }
            Input::Load(arrival) => {
                let loaded = context.state.load_column(arrival);
                loaded.map(|region| context.state.disturb_blocks(region)).map(nothing)
            }
            Input::Unload(columns) => {
                context.state.unload_columns(&columns);
                Ok((None, false))
            }
            Input::LeaveAll => {
                let online = context.online();
                online.into_iter().try_for_each(|id| players::leave(context, id)).map(nothing)
            }
        })?;
        let entity = entity.and_then(|id| self.entity(id).ok());
        let entity = entity.map(|entity| Box::new(entity.snapshot()));
        Ok(Outcome { entity, created, subtree, placings })
    }

    fn see_off(&mut self, phase: Phase) {
        for id in self.leaving() {
            let result = self.transact(phase, None, 0, |it| it.depart(id));
            self.note_failure(id, result);
        }
    }

    fn run_due_jobs(&mut self, phase: Phase, budget: &mut u32, output: &mut TickOutput) {
        while *budget > 0
            && let Some(first) = self.state.queue.first_entry()
            && first.key().due <= self.state.clock.tick
        {
            *budget -= 1;
            let (key, job) = first.remove_entry();
            self.changes.note_job(key, Some(job.clone()));
            match std::sync::Arc::unwrap_or_clone(job) {
                Job::Deliver(delivery) => output.deliveries.push(delivery),
                Job::Op { op, depth } => self.run_queued(phase, op, depth),
            }
        }
    }

    fn run_queued(&mut self, phase: Phase, op: Op, depth: u32) {
        let subject = op.to;
        let inert = match self.entity(subject) {
            // A timer simply ends with its entity, and so does the news for a trigger.
            Err(_)
                if matches!(
                    op.verb,
                    Verb::Tick(_) | Verb::Timer(_) | Verb::Enter | Verb::Leave
                ) =>
            {
                return;
            }
            target => target.is_ok_and(|target| target.is_inert()),
        };
        let result = self.transact(phase, None, depth, |context| {
            if inert {
                context.send_after(context.ticks_in(INERT_RETRY_S), op)
            } else {
                context.apply(op).map(drop)
            }
        });
        self.note_failure(subject, result);
    }

    fn run_systems(&mut self, phase: Phase) {
        if self.state.governed.is_empty() {
            return;
        }
        let rules = self.state.rules.clone();
        let mut bindings: Vec<(EntityId, RulesetIndex)> = Vec::new();
        for (&holder, &slot) in &self.state.governed {
            let named = self.state.at(slot).profile().rulesets.iter().copied();
            let due =
                named.filter(|&at| rules.catalogue.schedule(at).systems(phase).next().is_some());
            bindings.extend(due.map(|ruleset| (holder, ruleset)));
        }
        for binding @ (holder, ruleset) in bindings {
            for system in rules.catalogue.schedule(ruleset).systems(phase) {
                // An earlier system may have removed the domain, or unbound this ruleset.
                if self.entity(holder).is_ok_and(|holder| {
                    !holder.is_parked() && holder.profile().rulesets.contains(&ruleset)
                }) {
                    let result = self.transact(phase, Some(binding), 0, system);
                    self.note_failure(holder, result);
                }
            }
        }
    }

    fn refresh_sight(&mut self, output: &mut TickOutput) {
        if self.state.governed.values().any(|&holder| self.state.at(holder).profile().narrows_sight)
        {
            for touched in &self.changes.touched {
                if may_narrow_otherwise(self.state.at(touched.slot), touched) {
                    index::doubt_sight(&mut self.state, touched.slot);
                }
            }
        }
        if !self.state.decks.is_empty() {
            self.changes.touched.iter().for_each(|it| index::doubt_decks(&mut self.state, it.slot));
        }
        output.sightings = refresh_views(&mut self.state, &self.threads);
        self.queue_notices(&output.sightings);
    }

    /// Has the next turn publish the sightings of each observer that a ruleset attends to.
    pub(super) fn queue_notices(&mut self, sightings: &[Sighting]) {
        if self.state.governed.is_empty() {
            return;
        }
        for sightings in sightings.chunk_by(|a, b| a.observer == b.observer) {
            let observer = sightings[0].observer;
            if self.entity(observer).is_ok_and(|it| it.is_observer() && is_attended(it)) {
                let queue = |it: &mut Context<'_>| it.queue_sightings(sightings);
                let result = self.transact(Phase::Placement, None, 0, queue);
                self.note_failure(observer, result);
            }
        }
    }

    pub(super) fn transact<T>(
        &mut self,
        phase: Phase,
        binding: Option<(EntityId, RulesetIndex)>,
        depth: u32,
        work: impl FnOnce(&mut Context<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut context =
            Context { state: &mut self.state, log: &mut self.log, phase, binding, depth };
        let result = context.attempt(work);
        self.log.commit(&mut self.state, &mut self.changes);
        result
    }

    pub(super) fn note_failure(&mut self, subject: EntityId, result: Result<(), Error>) {
        self.log.events.extend(result.err().map(|error| Event::Failed { subject, error }));
    }
}
