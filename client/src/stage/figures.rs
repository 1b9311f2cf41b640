//! The meshes that are made from properties. Equal ones are shared, and together they are bounded.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use demesne_render::Mesh;

use super::facets::{self, Facet};

/// Each takes about 160 bytes.
pub(super) const MOST_FACETS: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Figure {
    pub(super) facets: Vec<Facet>,
    pub(super) mesh: Option<Mesh>,
    /// The count that its facets are among.
    total: Rc<Cell<usize>>,
}

#[derive(Default)]
pub(super) struct Figures {
    by_key: HashMap<String, Weak<Figure>>,
    facets: Rc<Cell<usize>>,
    /// Whether it has ever had no room.
    pub(super) has_refused: bool,
}

impl Figures {
    /// `key` is all that its facets depend on. `None` if it is new, and there is no room.
    pub(super) fn get(
        &mut self,
        key: String,
        make: impl FnOnce() -> Vec<Facet>,
    ) -> Option<Rc<Figure>> {
        let known = self.by_key.get(&key).and_then(Weak::upgrade);
        if known.is_some() || self.facets.get() >= MOST_FACETS {
            self.has_refused |= known.is_none();
            return known;
        }
        let figure = Figure::counted(make(), self.facets.clone());
        self.by_key.insert(key, Rc::downgrade(&figure));
        Some(figure)
    }

    pub(super) fn forget_unused(&mut self) {
        self.by_key.retain(|_, figure| figure.strong_count() > 0);
    }
}

impl Figure {
    /// One that is too small to count or share.
    pub(super) fn of(facets: Vec<Facet>) -> Rc<Self> {
        Self::counted(facets, Rc::default())
    }

    fn counted(facets: Vec<Facet>, total: Rc<Cell<usize>>) -> Rc<Self> {
        total.update(|count| count + facets.len());
        Rc::new(Self { mesh: facets::mesh(&facets), facets, total })
    }
}

impl Drop for Figure {
    fn drop(&mut self) {
        self.total.update(|count| count - self.facets.len());
    }
}

#[cfg(test)]
mod tests {
    use demesne_render::Color;
    use glam::Vec3;

    use super::*;

    #[test]
    fn equal_figures_are_shared_and_new_ones_wait_for_room() {
        let facet = Facet { corners: [Vec3::X, Vec3::Y, Vec3::Z], color: Color::WHITE, glow: 0.0 };
        let mut figures = Figures::default();
        figures.facets.set(MOST_FACETS - 2);
        let first = figures.get("a".into(), || vec![facet; 2]).unwrap();
        let again = figures.get("a".into(), || panic!("made again")).unwrap();
        assert!(Rc::ptr_eq(&first, &again));
        assert!(figures.get("b".into(), || vec![facet]).is_none());
        drop((first, again));
        assert!(figures.get("b".into(), || vec![facet]).is_some());
    }
}
