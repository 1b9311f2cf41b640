//! Keeps what has been made of each shape, so that its instances share it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::convert;
use super::form::{Form, Solid};
use crate::Shape;

/// What has been made of each shape, by its address. No result depends on what is in here.
#[derive(Default)]
pub(super) struct Shapes {
    prepared: BTreeMap<usize, Prepared>,
    /// The last address checked for a shape that nobody else holds.
    cursor: usize,
}

struct Prepared {
    /// Keeps the address from being reused.
    shape: Shape,
    form: Option<Arc<Form>>,
    obstacle: Option<Solid>,
}

impl Shapes {
    /// `shape` as a body.
    pub(super) fn form(&mut self, shape: &Shape) -> Arc<Form> {
        let make = || Arc::new(Form::new(&shape.0));
        self.entry(shape).form.get_or_insert_with(make).clone()
    }

    /// `shape` as a static.
    pub(super) fn obstacle(&mut self, shape: &Shape) -> Solid {
        self.entry(shape).obstacle.get_or_insert_with(|| convert::obstacle(&shape.0)).clone()
    }

    fn entry(&mut self, shape: &Shape) -> &mut Prepared {
        let address = Arc::as_ptr(&shape.0).addr();
        if !self.prepared.contains_key(&address) {
            // Checking two for each one added bounds the waste without a pause.
            self.drop_next_if_unused();
            self.drop_next_if_unused();
        }
        let empty = || Prepared { shape: shape.clone(), form: None, obstacle: None };
        self.prepared.entry(address).or_insert_with(empty)
    }

    fn drop_next_if_unused(&mut self) {
        let next = self.prepared.range(self.cursor + 1..).next();
        self.cursor = next.map_or(0, |(&address, _)| address);
        if next.is_some_and(|(_, prepared)| Arc::strong_count(&prepared.shape.0) == 1) {
            self.prepared.remove(&self.cursor);
        }
    }
}
