//! The flat faces of a hull of few points, such as a level's ramp. They settle most of a walker's
//! questions about it with a few products, where GJK would creep up on a cylinder's rim.

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::{hull, rim};
use crate::Cylinder;

/// Every three of them are tried as a face.
const MOST_POINTS: usize = 12;
/// A point this near to a face is one of its corners, in metres.
const FLUSH: f64 = 1e-5;

/// The hull lies behind it: no point has more than `offset` along `normal`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Face {
    normal: DVec3,
    offset: f64,
    /// The length of the normal's level part, and that part at unit length.
    lean: f64,
    outwards: DVec3,
    /// The middle of its corners' heights.
    middle_y: f64,
    /// A bit for each of the hull's points that is on it.
    corners: u16,
}

/// A plane between the hull and a body: along a face, or along an edge.
#[derive(Clone, Copy)]
pub(super) struct Standoff {
    pub(super) gap: f64,
    pub(super) normal: DVec3,
    /// Whether that is the gap to the hull. If not, that may be wider.
    pub(super) is_exact: bool,
}

/// All of them, or none if there are too many points.
pub(super) fn of(points: &[Vec3]) -> Box<[Face]> {
    let points = Vec::from_iter(points.iter().map(|it| it.as_dvec3()));
    let count = if points.len() <= MOST_POINTS { points.len() } else { 0 };
    let mut found: Vec<Face> = Vec::new();
    let triples = (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    for [a, b, c] in triples.map(|it| it.map(|at| points[at])) {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        for normal in [normal, -normal] {
            let offset = points.iter().fold(f64::MIN, |most, it| most.max(it.dot(normal)));
            if offset - a.dot(normal) > FLUSH {
                continue;
            }
            let flush =
                || points.iter().enumerate().filter(|it| offset - it.1.dot(normal) <= FLUSH);
            let corners = flush().fold(0, |bits, (at, _)| bits | 1 << at);
            if found.iter().all(|it| corners & !it.corners != 0) {
                let middle_y = flush().map(|it| it.1.y).sum::<f64>() / flush().count() as f64;
                let (lean, outwards) =
                    (normal.xz().length(), normal.with_y(0.0).normalize_or_zero());
                found.retain(|it| it.corners & !corners != 0);
                found.push(Face { normal, offset, lean, outwards, middle_y, corners });
            }
        }
    }
    found.into()
}

/// The widest plane that it finds, or the first that is exact or `suffices`, in the hull's own frame.
#[inline]
pub(super) fn standoff(
    faces: &[Face],
    points: &[Vec3],
    body: &Cylinder,
    suffices: impl Fn(f64, DVec3) -> bool,
) -> Option<Standoff> {
    let facing = Facing::of(faces, body)?;
    let is_final = |it: &Standoff| it.is_exact || suffices(it.gap, it.normal);
    let or = |best: Option<Standoff>, next: &dyn Fn() -> Option<Standoff>| match best {
        Some(best) if is_final(&best) => Some(best),
        _ => next().filter(|it| it.is_exact || best.is_none_or(|best| best.gap < it.gap)).or(best),
    };
    let best = or(facing.standoff(), &|| from_corner(points, body));
    or(best, &|| facing.over_edge(points, body))
}

/// The upright plane that faces the body's axis from the corner that is nearest to it on the map.
fn from_corner(points: &[Vec3], body: &Cylinder) -> Option<Standoff> {
    let axis = body.feet.xz();
    let corner = hull::furthest(points, |it| -it.xz().distance_squared(axis)).xz();
    let outwards = (axis - corner).try_normalize()?;
    let (mut overhang, mut low, mut high) = (0.0_f64, f64::MAX, f64::MIN);
    for point in points.iter().map(|it| it.as_dvec3()) {
        overhang = overhang.max((point.xz() - corner).dot(outwards));
        if point.xz() == corner {
            (low, high) = (low.min(point.y), high.max(point.y));
        }
    }
    let gap = (axis - corner).dot(outwards) - overhang - body.radius;
    let is_exact = overhang == 0.0 && low <= body.feet.y + body.height && body.feet.y <= high;
    (gap > 0.0).then_some(Standoff {
        gap,
        normal: DVec3::new(outwards.x, 0.0, outwards.y),
        is_exact,
    })
}

/// The face that a body is furthest in front of, or least behind.
struct Facing<'a> {
    face: &'a Face,
    room: f64,
    /// The face past whose edge the body's nearest point lies furthest, if there is one.
    past: Option<&'a Face>,
}

impl<'a> Facing<'a> {
    #[inline]
    fn of(faces: &'a [Face], body: &Cylinder) -> Option<Self> {
        let half_height = body.height * 0.5;
        let middle = body.feet + DVec3::Y * half_height;
        let (face, room) = greatest(faces, f64::MIN, |face| {
            let reach = half_height * face.normal.y.abs() + body.radius * face.lean;
            middle.dot(face.normal) - face.offset - reach
        })?;
        let y = match face.normal.y {
            0.0 => face.middle_y.max(body.feet.y).min(body.feet.y + body.height),
            up => middle.y - half_height.copysign(up),
        };
        let opposite = (middle - face.outwards * body.radius).with_y(y) - face.normal * room;
        let past = greatest(faces, 1e-9, |it| opposite.dot(it.normal) - it.offset);
        Some(Self { face, room, past: past.map(|it| it.0) })
    }

    #[inline]
    fn standoff(&self) -> Option<Standoff> {
        let Self { face, room, past } = *self;
        (room > 0.0).then_some(Standoff {
            gap: room,
            normal: face.normal,
            is_exact: past.is_none(),
        })
    }

    /// The plane between the body's rim and the edge that it hangs over.
    fn over_edge(&self, points: &[Vec3], body: &Cylinder) -> Option<Standoff> {
        let past = self.past?;
        let ends = std::num::NonZero::new(self.face.corners & past.corners)?;
        let [a, b] = [ends.trailing_zeros(), ends.ilog2()].map(|at| points[at as usize].as_dvec3());
        let is_above = self.face.normal.y + past.normal.y > 0.0;
        let (distance, normal) = rim::across(a, b, body, is_above)?;
        let lowest = body.feet.dot(normal) + (body.height * normal.y).min(0.0)
            - body.radius * normal.xz().length();
        let gap = lowest - hull::furthest(points, |it| it.dot(normal)).dot(normal);
        (gap > 0.0).then_some(Standoff { gap, normal, is_exact: distance - gap <= 1e-9 })
    }
}

/// The first face with the greatest `measure` above `least`, and that measure.
#[inline]
fn greatest(faces: &[Face], least: f64, measure: impl Fn(&Face) -> f64) -> Option<(&Face, f64)> {
    let (mut best, mut most) = (None, least);
    for face in faces {
        let measured = measure(face);
        if measured > most {
            (best, most) = (Some(face), measured);
        }
    }
    best.map(|face| (face, most))
}

#[cfg(test)]
mod tests {
    use super::super::placed::Placed;
    use super::super::{Convex, Frame};
    use super::*;
    use crate::tests::Random;

    #[test]
    fn a_ramp_has_five_faces() {
        let floor = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 0.0, 2.0], [3.0, 0.0, 2.0]];
        let points = [&floor[..], &[[3.0, 1.5, 0.0], [3.0, 1.5, 2.0], [2.0, 0.1, 1.0]]].concat();
        assert_eq!(of(&Vec::from_iter(points.into_iter().map(Vec3::from))).len(), 5);
    }

    #[test]
    fn a_standoff_is_never_wider_than_gjk_finds_and_is_as_wide_when_it_says_so() {
        let (mut random, mut exact) = (Random(5), 0);
        let mut point = |reach: f32| Vec3::from([(); 3].map(|()| random.between(-reach, reach)));
        for round in 0..4000 {
            // Whole numbers make upright, level and many-cornered faces.
            let rough = |it: Vec3| if round % 2 == 0 { it.round() } else { it };
            let points = Vec::from_iter((0..4 + round % 9).map(|_| rough(point(2.0))));
            let body = Cylinder { feet: point(3.0).as_dvec3(), radius: 0.3, height: 1.8 };
            let is_solid = hull::check(&points).is_ok();
            let Some(found) =
                standoff(&of(&points), &points, &body, |_, _| false).filter(|_| is_solid)
            else {
                continue;
            };
            let hull = Convex::Hull(points.into());
            let truth =
                Placed::new(&hull, &Frame::IDENTITY).gap(&Placed::cylinder(&body), DVec3::ZERO);
            let gap = truth.map_or(0.0, |it| it.0);
            assert!(
                found.gap <= gap + 1e-6 && (!found.is_exact || gap <= found.gap + 1e-4),
                "{round}"
            );
            exact += usize::from(found.is_exact);
        }
        assert!(exact > 200, "{exact}");
    }

    #[test]
    fn one_who_stands_half_on_a_ramp_needs_no_search() {
        let floor = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 0.0, 2.0], [3.0, 0.0, 2.0]];
        let points = [&floor[..], &[[3.0, 1.5, 0.0], [3.0, 1.5, 2.0]]].concat();
        let points = Vec::from_iter(points.into_iter().map(Vec3::from));
        let hull = Convex::Hull(points.clone().into());
        // The rim meets the side 0.4 m uphill of the axis. The last two are over the top edge.
        for feet in [[1.0, 0.701, -0.3], [2.0, 1.202, 2.3], [3.2, 1.501, 1.0], [2.9, 1.501, 1.0]] {
            let body = Cylinder { feet: feet.into(), radius: 0.5, height: 1.8 };
            let found = standoff(&of(&points), &points, &body, |_, _| false).unwrap();
            let placed = Placed::new(&hull, &Frame::IDENTITY);
            let (gap, normal) = placed.gap(&Placed::cylinder(&body), DVec3::ZERO).unwrap();
            assert!(found.is_exact && (found.gap - gap).abs() < 1e-8, "{feet:?}");
            assert!(found.normal.distance(normal) < 1e-3, "{feet:?}");
        }
    }
}
