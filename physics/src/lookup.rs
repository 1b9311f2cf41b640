//! A hash map that cannot leak its order into the simulation.

#![expect(clippy::disallowed_types, reason = "this wrapper is what makes a hash map safe to use")]

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;

use rustc_hash::FxBuildHasher;

/// A hash map with no unordered iteration, so that results never depend on hash order.
///
/// The hash is fast and unkeyed: use it for keys that the server chooses, and a `BTreeMap` for
/// keys that clients choose.
#[derive(Clone, Debug)]
pub struct Lookup<K, V>(HashMap<K, V, FxBuildHasher>);

impl<K, V> Default for Lookup<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Hash + Eq, V> Lookup<K, V> {
    /// The value under `key`.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)
    }

    /// The value under `key`, to change.
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut(key)
    }

    /// The value under `key`, made by `make` if there is none.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.0.entry(key).or_insert_with(make)
    }

    /// Whether there is a value under `key`.
    pub fn contains(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    /// Stores `value` under `key`, and returns the value that it replaces.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.0.insert(key, value)
    }

    /// Removes and returns the value under `key`.
    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.0.remove(key)
    }

    /// Makes room for `additional` more keys.
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every key, in ascending order.
    pub fn sorted_keys(&self) -> Vec<K>
    where
        K: Ord + Clone,
    {
        self.sorted_keys_where(|_, _| true)
    }

    /// The keys of the entries that pass `test`, in ascending order.
    pub(crate) fn sorted_keys_where(&self, test: impl Fn(&K, &V) -> bool) -> Vec<K>
    where
        K: Ord + Clone,
    {
        let passed = self.0.iter().filter(|(key, value)| test(key, value));
        let mut keys: Vec<K> = passed.map(|(key, _)| key.clone()).collect();
        keys.sort_unstable();
        keys
    }
}
