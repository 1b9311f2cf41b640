//! Rows coalesced by key.

use std::collections::BTreeMap;

use demesne_domains::Row;

/// A key, and its value or `None` to remove it.
pub(crate) type RowRef<'a> = (&'a [u8], Option<&'a [u8]>);

/// The newest row of each key. They are kept in the save's order, so a fold visits each page once.
#[derive(Default)]
pub(crate) struct Batch {
    rows: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    bytes: usize,
}

impl Batch {
    /// Adds a row that is newer than all so far.
    pub(crate) fn insert(&mut self, Row { key, value }: Row) {
        let key_bytes = key.len();
        self.bytes += size_of_row((&key, value.as_deref()));
        if let Some(older) = self.rows.insert(key, value) {
            self.bytes -= key_bytes + older.map_or(0, |older| older.len());
        }
    }

    /// Adds rows that are newer than all so far.
    pub(crate) fn merge(&mut self, newer: Self) {
        if self.is_empty() {
            *self = newer;
        } else {
            newer.rows.into_iter().for_each(|(key, value)| self.insert(Row { key, value }));
        }
    }

    /// Removes the first rows, until it has `rows` of them or `bytes` of keys and values.
    pub(crate) fn take_first(&mut self, rows: usize, bytes: usize) -> Self {
        let mut first = Self::default();
        while first.rows.len() < rows
            && first.bytes < bytes
            && let Some((key, value)) = self.rows.pop_first()
        {
            first.insert(Row { key, value });
        }
        self.bytes -= first.bytes;
        first
    }

    /// In order of key.
    pub(crate) fn into_rows(self) -> impl Iterator<Item = Row> {
        self.rows.into_iter().map(|(key, value)| Row { key, value })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = RowRef<'_>> {
        self.rows.iter().map(|(key, value)| (key.as_slice(), value.as_deref()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The size of its keys and values.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

pub(crate) fn size_of_row((key, value): RowRef<'_>) -> usize {
    key.len() + value.map_or(0, <[u8]>::len)
}
