//! The ground and the extent of a physical domain, as its holder's properties give them.

use std::sync::Arc;

use demesne_physics::{Aabb, Ground, Heightfield, MAX_COORDINATE, Vec3};

use crate::Error;

pub(crate) struct Site {
    /// Before any modifier.
    pub(crate) ground: Ground,
    pub(crate) bounds: Aabb,
}

impl Site {
    pub(crate) const ANYWHERE: Aabb =
        Aabb { min: Vec3::splat(-MAX_COORDINATE), max: Vec3::splat(MAX_COORDINATE) };

    /// A domain extends as far as its holder's bbox and its terrain both do. With no terrain, its
    /// floor is the bottom of the bbox, or else y = 0.
    pub(crate) fn new(
        terrain: Option<&Arc<Heightfield>>,
        bbox: Option<Aabb>,
    ) -> Result<Self, Error> {
        let mut bounds = bbox.unwrap_or(Self::ANYWHERE);
        let Some(terrain) = terrain else {
            return Ok(Self { ground: Ground::Flat(bbox.map_or(0.0, |bbox| bbox.min.y)), bounds });
        };
        let extent = terrain.bounds();
        bounds.min = bounds.min.max(extent.min.with_y(bounds.min.y));
        bounds.max = bounds.max.min(extent.max.with_y(bounds.max.y));
        if bounds.min.cmpgt(bounds.max).any() {
            return Err(Error::invalid("the domain's bbox lies wholly off its terrain"));
        }
        Ok(Self { ground: Ground::Terrain(terrain.clone()), bounds })
    }

    pub(crate) fn same(a: Option<&Self>, b: Option<&Self>) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
        a.bounds == b.bounds
            && match (&a.ground, &b.ground) {
                (Ground::Flat(a), Ground::Flat(b)) => a == b,
                // After a reload, the same terrain is there twice.
                (Ground::Terrain(a), Ground::Terrain(b)) => Arc::ptr_eq(a, b) || a == b,
                _ => false,
            }
    }

    pub(crate) fn check_inside(bounds: Aabb, pos: Vec3) -> Result<(), Error> {
        if bounds.contains(pos) {
            return Ok(());
        }
        let Aabb { min, max } = bounds;
        Err(Error::invalid(format!("the position {pos} is outside the domain"))
            .with_hint(format!("it spans {min} to {max}")))
    }

    pub(crate) fn check_over(bounds: Aabb, x: f32, z: f32) -> Result<(), Error> {
        let Aabb { min, max } = bounds;
        if !(x.is_finite() && z.is_finite()) {
            return Err(Error::invalid(format!("the point x {x}, z {z} is not finite")));
        }
        if !bounds.contains(Vec3::new(x, min.y, z)) {
            let spans = format!("it spans x {} to {}, z {} to {}", min.x, max.x, min.z, max.z);
            let message = format!("the point x {x}, z {z} is outside the domain");
            return Err(Error::invalid(message).with_hint(spans));
        }
        Ok(())
    }

    /// Where something goes that comes with no position: the ground at the origin, or in the
    /// middle of a domain that does not surround its origin.
    pub(super) fn home(&self, ground: &Ground) -> Vec3 {
        let Aabb { min, max } = self.bounds;
        let surrounds = min.x < 0.0 && min.z < 0.0 && max.x > 0.0 && max.z > 0.0;
        let spot = if surrounds { Vec3::ZERO } else { self.bounds.centre() };
        spot.with_y(ground.height(spot.x, spot.z))
    }
}
