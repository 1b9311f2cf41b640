//! The height that an entity's mode gives it, and the support that it is planted on.

use demesne_physics::math::{yaw_of, yaw_rotation};
use demesne_physics::{Aabb, MAX_COORDINATE, Posed, Quat, Scene, Shape, Vec3};

use crate::props::{Mode, known};
use crate::{Entity, EntityId, Error};

/// Heights are rounded, so a thing this near a surface is on it.
pub(super) const FOOTING_M: f32 = 0.01;

/// How a planted entity comes by its support.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pick {
    /// It has been moved, or has lost its support: the highest one below.
    Anew,
    /// The one that it has, for as long as that is there.
    Keep,
    /// The one that a write has just named. One that cannot bear it is an error.
    Named,
}

pub(super) struct Seat {
    pub(super) pos: Option<Vec3>,
    /// `Some(None)` if it is planted on the ground.
    pub(super) support: Option<Option<EntityId>>,
    /// It would be free, but for the water that it floats on.
    pub(super) afloat: bool,
}

#[derive(Clone, Copy)]
struct Support<'w> {
    /// `None` for the ground.
    entity: Option<Entity<'w>>,
    height: f32,
}

/// An entity that is coming to a place in a physical domain.
pub(super) struct Seating<'w> {
    entity: Entity<'w>,
    scene: &'w Scene,
    wish: Vec3,
    orientation: Quat,
    ground: f32,
}

/// Where its parent puts `entity`, which would like to be at `wish`.
pub(super) fn seat(
    entity: Entity<'_>,
    wish: Option<Vec3>,
    orientation: Quat,
    pick: Pick,
) -> Result<Seat, Error> {
    let loose = |pos| Seat { pos, support: None, afloat: false };
    let Some(parent) = entity.parent() else { return Ok(loose(None)) };
    let (Some(site), Some(scene)) = (&parent.profile().site, parent.scene()) else {
        return Ok(loose(wish.filter(|_| parent.domain().is_none() || parent.is_inert())));
    };
    let profile = entity.profile();
    let wish = wish.unwrap_or_else(|| site.home(scene.ground()) + profile.outside.translate);
    let seating = Seating::new(entity, scene, wish, orientation);
    if pick == Pick::Named {
        seating.named()?;
    }

    let was_afloat = entity.is_afloat();
    let at = |y: f32| Some(wish.with_y(y.clamp(-MAX_COORDINATE, MAX_COORDINATE)));
    let planted = |on: Support<'_>, afloat| Seat {
        pos: at(on.height + profile.planted_offset + profile.outside.translate.y),
        support: Some(on.entity.map(Entity::id)),
        afloat,
    };
    Ok(match profile.mode {
        Mode::Fixed => loose(at(wish.y)),
        Mode::Planted => match seating.support(pick) {
            on if !was_afloat => planted(on, false),
            on if drifts(entity) && on.entity.is_some_and(|it| it.profile().water) => {
                planted(on, true)
            }
            _ if pick == Pick::Anew => loose(at(seating.free_height(pick))),
            _ => loose(at(seating.resting_height())),
        },
        Mode::Free | Mode::Projectile => {
            let y = seating.free_height(pick);
            let floats = profile.mode == Mode::Free && drifts(entity);
            let water = floats.then(|| seating.water_at(y, seating.ground)).flatten();
            water.map_or_else(|| loose(at(y)), |water| planted(water, true))
        }
    })
}

/// Whether it floats by being planted on water, if it is free.
fn drifts(entity: Entity<'_>) -> bool {
    entity.profile().floats == Some(true)
        && entity.number("speed-ground").is_none()
        && (entity.profile().shape.is_none() || entity.number("mass").unwrap_or(0.0) == 0.0)
}

impl<'w> Seating<'w> {
    pub(super) fn new(entity: Entity<'w>, scene: &'w Scene, wish: Vec3, orientation: Quat) -> Self {
        let (profile, mut ground) = (entity.profile(), scene.ground().height(wish.x, wish.z));
        if let Some(blocks) = scene.blocks() {
            let lift = match (profile.mode, profile.mover, &profile.shape) {
                (Mode::Planted, ..) => profile.planted_offset + profile.outside.translate.y,
                (_, Some(mover), _) => -mover.body.feet_offset,
                (_, _, Some(shape)) => -shape.bounds_at(Vec3::ZERO, orientation).min.y,
                _ => 0.0,
            };
            // Where the blocks are missing, it is taken to stand on some.
            let base = wish.y - lift;
            ground = ground.max(blocks.floor(wish.with_y(base + FOOTING_M)).unwrap_or(base));
        }
        Self { entity, scene, wish, orientation, ground }
    }

    /// The y at which a thing at rest lies on what is below it.
    pub(super) fn resting_height(&self) -> f32 {
        let bottom = self.entity.bbox().map_or(0.0, |bbox| bbox.min.y.min(0.0));
        let below = self.highest_solid(self.wish.y + bottom);
        if below.entity.is_some() { below.height - bottom } else { self.ground }
    }

    fn free_height(&self, pick: Pick) -> f32 {
        let (profile, y) = (self.entity.profile(), self.wish.y);
        let (lowest, leeway) = match (&profile.shape, profile.body) {
            _ if profile.mover.is_some() => {
                (self.ground - profile.bbox.map_or(0.0, |bbox| bbox.min.y), FOOTING_M)
            }
            (Some(shape), Some(_)) => {
                let bounds = shape.bounds_at(Vec3::ZERO, self.orientation);
                // One that lies on a slope reaches below the ground at its origin, and may stay.
                let leeway = if pick == Pick::Anew { FOOTING_M } else { bounds.size().length() };
                ((self.ground - bounds.min.y).min(self.scene.bounds().max.y), leeway)
            }
            // Clamping what a transform has sunk would move its own pose, for good.
            _ => (self.ground + profile.outside.translate.y.min(0.0), 0.0),
        };
        if y < lowest - leeway { lowest } else { y }
    }

    fn support(&self, pick: Pick) -> Support<'w> {
        let profile = self.entity.profile();
        let own_y = self.wish.y - profile.outside.translate.y;
        // With a negative offset it is sunk into what bears it.
        let above = own_y.max(own_y - profile.planted_offset);
        let ground = Support { entity: None, height: self.ground };
        let solid = match (pick, self.named()) {
            (Pick::Keep | Pick::Named, Ok(None)) => ground,
            (Pick::Keep | Pick::Named, Ok(Some(base))) => {
                match self.height_on(base, above).or_else(|| self.top_of(base, own_y)) {
                    Some(height) => return Support { entity: Some(base), height },
                    None => self.highest_solid(own_y),
                }
            }
            (_, present) => {
                let highest = self.highest_solid(own_y);
                let present = present.ok().flatten().and_then(|base| {
                    Some(Support { entity: Some(base), height: self.height_on(base, above)? })
                });
                present.filter(|it| it.height >= highest.height).unwrap_or(highest)
            }
        };
        let floats = profile.floats == Some(true);
        let water = |y| floats.then(|| self.water_at(y, solid.height)).flatten();
        water(own_y).or_else(|| water(solid.height)).unwrap_or(solid)
    }

    /// The support that `planted-on` names, or why that cannot be one.
    fn named(&self) -> Result<Option<Entity<'w>>, Error> {
        let (entity, state) = (self.entity, self.entity.state);
        let Some(id) = entity.planted_on() else { return Ok(None) };
        let refuse = |error: Error| Err(error.about_property(known::PLANTED_ON));
        match state.entity(id) {
            Err(error) => refuse(error),
            Ok(_) if state.scenes.bears(&state.tree, entity.id(), id) => {
                let message = format!("planting {} on {id} would make a cycle", entity.id());
                refuse(Error::invalid(message))
            }
            Ok(base) if base.parent() != entity.parent() || base.is_parked() => {
                refuse(Error::conflict(format!("entity {id} is not in the same domain")))
            }
            Ok(base) if base.profile().water && entity.profile().floats == Some(false) => {
                refuse(Error::conflict(format!("entity {id} is water, and `floats` is false")))
            }
            Ok(base) => Ok(Some(base)),
        }
    }

    /// The height at which `base` bears it as it comes down from `y`.
    fn height_on(&self, base: Entity<'w>, y: f32) -> Option<f32> {
        if base.profile().water {
            let surface = base.state.scenes.water_surface(base.slot, self.wish.x, self.wish.z);
            return surface.filter(|&surface| surface > self.ground);
        }
        let (shape, pos) = (base.profile().shape.as_ref()?, base.pos()?);
        let footprint = self.footprint();
        let foot = self.foot(footprint.as_ref(), y);
        let depth = foot.pos.y - shape.bounds_at(pos, base.orientation()).min.y;
        let impact = shape.cast(pos, base.orientation(), foot, Vec3::NEG_Y, depth.max(0.0))?;
        Some(foot.pos.y - impact.distance)
    }

    /// The height at which a named support bears what is not above it.
    fn top_of(&self, base: Entity<'w>, own_y: f32) -> Option<f32> {
        match (&base.profile().shape, base.pos()?) {
            _ if base.is_inert() => Some(own_y - self.entity.profile().planted_offset),
            _ if base.profile().water => None,
            (Some(shape), pos) => {
                let top = shape.bounds_at(pos, base.orientation()).max.y;
                self.height_on(base, top).or(Some(top))
            }
            (None, pos) => Some(pos.y),
        }
    }

    fn highest_solid(&self, y: f32) -> Support<'w> {
        let (state, id) = (self.entity.state, self.entity.id());
        let ground = Support { entity: None, height: self.ground };
        if y <= self.ground {
            return ground;
        }
        let can_bear = |other| {
            state.entity(EntityId(other)).is_ok_and(|other| {
                let profile = other.profile();
                profile.solid
                    && matches!(profile.mode, Mode::Fixed | Mode::Planted)
                    && !state.scenes.bears(&state.tree, id, other.id())
            })
        };
        let footprint = self.footprint();
        let foot = self.foot(footprint.as_ref(), y);
        let hit = self.scene.cast(foot, Vec3::NEG_Y, foot.pos.y - self.ground, can_bear);
        hit.map_or(ground, |(other, impact)| Support {
            entity: state.entity(EntityId(other)).ok(),
            height: foot.pos.y - impact.distance,
        })
    }

    /// The water that it is in at height `y`, if its surface is above `floor`.
    fn water_at(&self, y: f32, floor: f32) -> Option<Support<'w>> {
        let state = self.entity.state;
        let water = self.scene.water_at(self.wish.with_y(y)).filter(|it| it.surface > floor)?;
        let id = EntityId(water.id);
        (!state.scenes.bears(&state.tree, self.entity.id(), id))
            .then(|| Support { entity: state.entity(id).ok(), height: water.surface })
    }

    /// A little smaller than its bbox, so that a neighbour which it only touches does not bear it.
    fn footprint(&self) -> Option<Shape> {
        let bbox = self.entity.bbox()?;
        let half = (bbox.size() * 0.5 - FOOTING_M).max(Vec3::ZERO).with_y(0.0);
        let centre = bbox.centre().with_y(0.0);
        Some(Shape::cuboid(Aabb::new(centre - half, centre + half)))
    }

    /// Starts on a coarse step just above `y`, so that round heights come out exact.
    fn foot<'a>(&self, shape: Option<&'a Shape>, y: f32) -> Posed<'a> {
        let pos = self.wish.with_y(((y + FOOTING_M) * 64.0).ceil() / 64.0);
        Posed { shape, pos, orientation: yaw_rotation(yaw_of(self.orientation)) }
    }
}
