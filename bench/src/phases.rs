//! Times the server's real step, phase by phase.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use demesne_domains::{Event, Input, Phase, TickOutput, World};

use crate::timings::milliseconds;

/// The time in each phase, over all the steps timed.
#[derive(Default)]
pub(crate) struct Phases {
    totals: BTreeMap<Phase, Duration>,
    dropping: Duration,
    steps: u32,
}

impl Phases {
    /// How long a step and dropping its output take. The clock stops while `inspect` runs.
    pub(crate) fn time_step(
        &mut self,
        world: &mut World,
        inputs: Vec<Input>,
        inspect: impl FnOnce(&TickOutput),
    ) -> Duration {
        let started = Instant::now();
        let (mut phase, mut since) = (Phase::Inputs, started);
        let output = world.step_watched(inputs, |next| {
            let now = Instant::now();
            *self.totals.entry(phase).or_default() += now - since;
            (phase, since) = (next, now);
        });
        let stepped = Instant::now();
        *self.totals.entry(phase).or_default() += stepped - since;

        inspect(&output);

        let resumed = Instant::now();
        drop(output);
        let dropping = resumed.elapsed();
        self.dropping += dropping;
        self.steps += 1;
        stepped - started + dropping
    }

    pub(crate) fn total(&self, phase: Phase) -> Duration {
        self.totals.get(&phase).copied().unwrap_or_default()
    }

    /// The name and mean of each phase, and of dropping the output. They add up to the mean step.
    pub(crate) fn means_ms(&self) -> impl Iterator<Item = (String, f64)> {
        (self.totals.iter())
            .map(|(phase, &total)| (snake_case(&format!("{phase:?}")), total))
            .chain([("drop_output".to_owned(), self.dropping)])
            .map(|(name, total)| (name, milliseconds(total) / f64::from(self.steps.max(1))))
    }
}

/// The first input that was refused, or else the first op or system that failed.
pub(crate) fn failure_in(output: &TickOutput) -> Option<String> {
    let is_failure = |it: &&Event| match it {
        Event::Named { name, .. } => name.ends_with("-failed"),
        other => matches!(other, Event::Failed { .. }),
    };
    let refused = output.outcomes.iter().find_map(|it| Some(it.as_ref().err()?.to_string()));
    refused.or_else(|| output.events.iter().find(is_failure).map(|it| format!("{it:?}")))
}

fn snake_case(camel_case: &str) -> String {
    let mut snake = String::new();
    for letter in camel_case.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
