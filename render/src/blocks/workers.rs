//! The threads that mesh chunks, nearest first.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::cells::Light;
use super::{Cells, ChunkMesh, Mesher, Palette};

pub(super) type Fill = Box<dyn FnOnce(&mut Cells) + Send>;

pub(super) struct Workers {
    shared: Arc<Shared>,
    done: Receiver<Meshed>,
    /// With no threads, the work is done as it is collected.
    own: Option<Worker>,
}

pub(super) struct Meshed {
    pub(super) chunk: IVec3,
    pub(super) serial: u64,
    pub(super) mesh: ChunkMesh,
    pub(super) light: Light,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    wake: Condvar,
}

#[derive(Default)]
struct Queue {
    /// At most one for each chunk: a newer job takes an older one's place.
    jobs: FxHashMap<IVec3, (u64, Fill)>,
    /// From far to near, with some that have gone. It is emptied when it is out of date.
    order: Vec<IVec3>,
    centre: IVec3,
    is_closed: bool,
}

struct Worker {
    palette: Palette,
    mesher: Mesher,
    cells: Box<Cells>,
    done: Sender<Meshed>,
}

impl Workers {
    pub(super) fn new(palette: &Palette, threads: usize) -> Self {
        let (shared, (sender, done)) = (Arc::<Shared>::default(), mpsc::channel());
        let worker = || Worker {
            palette: palette.clone(),
            mesher: Mesher::default(),
            cells: Box::default(),
            done: sender.clone(),
        };
        let started = (0..threads).filter_map(|_| {
            let (shared, worker) = (shared.clone(), worker());
            let thread = thread::Builder::new().name("demesne-mesher".into());
            thread.spawn(move || worker.run(&shared)).ok()
        });
        let own = (started.count() == 0).then(worker);
        Self { shared, done, own }
    }

    pub(super) fn submit(&self, chunk: IVec3, serial: u64, fill: Fill) {
        let mut queue = self.shared.lock();
        if queue.jobs.insert(chunk, (serial, fill)).is_none() {
            queue.order.clear();
        }
        self.shared.wake.notify_one();
    }

    pub(super) fn cancel(&self, chunk: IVec3) {
        self.shared.lock().jobs.remove(&chunk);
    }

    /// What is finished. From now on, the chunks nearest to `centre` go first.
    pub(super) fn collect(&mut self, centre: IVec3) -> impl Iterator<Item = Meshed> {
        let mut queue = self.shared.lock();
        if std::mem::replace(&mut queue.centre, centre) != centre {
            queue.order.clear();
        }
        if let Some(worker) = &mut self.own {
            std::iter::from_fn(|| queue.take()).for_each(|job| worker.work(job));
        }
        self.done.try_iter()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.wake.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    fn take(&mut self) -> Option<(IVec3, (u64, Fill))> {
        if self.order.is_empty() {
            let centre = self.centre.as_vec3();
            self.order.extend(self.jobs.keys());
            self.order.sort_unstable_by_key(|it| !it.as_vec3().distance_squared(centre).to_bits());
        }
        std::iter::from_fn(|| self.order.pop()).find_map(|it| self.jobs.remove_entry(&it))
    }
}

impl Worker {
    fn run(mut self, shared: &Shared) {
        loop {
            let is_idle = |queue: &mut Queue| queue.jobs.is_empty() && !queue.is_closed;
            let waited = shared.wake.wait_while(shared.lock(), is_idle);
            let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
            if queue.is_closed {
                return;
            }
            let job = queue.take();
            drop(queue);
            job.into_iter().for_each(|job| self.work(job));
        }
    }

    fn work(&mut self, (chunk, (serial, fill)): (IVec3, (u64, Fill))) {
        fill(&mut self.cells);
        let mesh = self.mesher.mesh(&self.palette, &self.cells, chunk);
        _ = self.done.send(Meshed { chunk, serial, mesh, light: Light::of(&self.cells) });
    }
}
