//! Generates a block world's columns off the tick, and turns each that is ready into an input.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;

use demesne_domains::blocks::{Arrival, ColumnPlanner};
use demesne_domains::{Input, State};

/// Columns that are ordered and have not come back. It bounds both queues, and one turn's arrivals.
const IN_HAND: usize = 32;
const MOST_THREADS: usize = 4;

#[derive(Default)]
pub(super) struct Columns {
    planner: ColumnPlanner,
    /// Started with the first order. The threads end when it is dropped.
    workers: Option<(Sender<Arrival>, Receiver<Arrival>)>,
    in_hand: usize,
}

impl Columns {
    /// The inputs for the next turn.
    pub(super) fn take_inputs(&mut self, world: &State) -> Vec<Input> {
        let ready = Vec::from_iter(self.workers.iter().flat_map(|(_, ready)| ready.try_iter()));
        self.in_hand -= ready.len();
        let mut inputs = Vec::from_iter(ready.into_iter().filter_map(|it| self.planner.admit(it)));
        let (unload, orders) = self.planner.plan(world, IN_HAND - self.in_hand);
        inputs.extend(unload);
        for order in orders {
            match self.workers.get_or_insert_with(start_workers).0.send(order) {
                Ok(()) => self.in_hand += 1,
                // With no thread to be had, the step generates it.
                Err(unsent) => inputs.extend(self.planner.admit(unsent.0)),
            }
        }
        inputs
    }

    pub(super) fn is_busy(&self) -> bool {
        self.in_hand > 0
    }
}

fn start_workers() -> (Sender<Arrival>, Receiver<Arrival>) {
    let ((order, orders), (deliver, ready)) = (channel::<Arrival>(), channel());
    let orders = Arc::new(Mutex::new(orders));
    let cores = thread::available_parallelism().map_or(1, usize::from);
    for number in 0..(cores / 2).clamp(1, MOST_THREADS) {
        let (orders, deliver) = (orders.clone(), deliver.clone());
        let work = move || {
            let next = || orders.lock().ok()?.recv().ok();
            _ = std::iter::from_fn(next).try_for_each(|order| deliver.send(order.generate()));
        };
        if let Err(error) = thread::Builder::new().name(format!("columns-{number}")).spawn(work) {
            tracing::warn!(%error, "cannot start a thread to generate blocks");
        }
    }
    (order, ready)
}
