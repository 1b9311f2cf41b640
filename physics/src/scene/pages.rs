//! A list that grows without moving what it holds.

use std::ops::{Index, IndexMut};

const PAGE_LEN: usize = 1024;

/// Growing copies one page at most, where a `Vec` of a million would stall a tick.
#[derive(Clone, Debug)]
pub(super) struct Pages<T>(Vec<Vec<T>>);

impl<T> Pages<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    /// Appends `value`, and gives its index.
    pub(super) fn push(&mut self, value: T) -> usize {
        if self.0.last().is_none_or(|page| page.len() == PAGE_LEN) {
            // The first page starts empty, so that a small list stays small.
            self.0.push(Vec::with_capacity(if self.0.is_empty() { 0 } else { PAGE_LEN }));
        }
        let last = self.0.len() - 1;
        self.0[last].push(value);
        last * PAGE_LEN + self.0[last].len() - 1
    }
}

impl<T> Index<u32> for Pages<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.0[index as usize / PAGE_LEN][index as usize % PAGE_LEN]
    }
}

impl<T> IndexMut<u32> for Pages<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.0[index as usize / PAGE_LEN][index as usize % PAGE_LEN]
    }
}
