//! `[[scatter]]`: many copies of one entity, at seeded random places that suit it.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::{FRAC_PI_2, PI};

use demesne_domains::{Aabb, Entity, Quat, Random, Vec2, Vec3};
use demesne_physics::math::yaw_rotation;

use super::document::{Kind, Node};
use super::entities::Template;
use super::limits;
use super::problem::{Problem, Report};
use super::table::{DISTANCE, Table};
use super::text::Place;

const KEYS: &[&str] = &[
    "type",
    "count",
    "seed",
    "area",
    "height-range",
    "max-slope",
    "spacing",
    "clear",
    "props",
    "contents",
];

/// A search starts with this many tries in hand, and never has more.
const TRIES: u32 = 20_000;
/// Each place found earns this many, so a search ends soon after fewer than one in so many suit.
const TRIES_PER_FIND: u32 = 200;

pub(super) struct Scatter<'a> {
    pub(super) template: Template<'a>,
    count: u64,
    count_at: &'a Place,
    seed: u64,
    area: Option<Area>,
    height_range: [f32; 2],
    max_slope: f32,
    spacing: f32,
    clear: Vec<Area>,
}

#[derive(Clone, Copy)]
enum Area {
    Rectangle { min: Vec2, max: Vec2 },
    Disc { centre: Vec2, radius: f32 },
}

/// Why a place does not suit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    Area,
    Clear,
    Height,
    Slope,
    Spacing,
}

pub(super) fn read_all<'a>(
    list: Option<&'a Node>,
    world_seed: u64,
    report: &'a Report,
) -> Vec<Scatter<'a>> {
    let nodes = list.map_or(&[][..], Node::items);
    if let Some(extra) = nodes.get(limits::SCATTERS) {
        let message = format!("there are over {} scatters", limits::SCATTERS);
        report.add(Problem::error(&extra.at, message));
    }
    let mut seeds = Random::new(world_seed);
    let mut room = limits::SCATTERED;
    (nodes.iter().take(limits::SCATTERS))
        .filter_map(|node| Table::open(node, "a scatter", KEYS, report))
        .map(|table| Scatter::read(&table, seeds.bits(), &mut room))
        .collect()
}

impl<'a> Scatter<'a> {
    /// Where its copies stand and how they face, on the ground of `holder`. They keep their distance
    /// from the places in `taken`, and are added to those.
    pub(super) fn place(
        &self,
        holder: Entity<'_>,
        taken: &mut Vec<Vec2>,
        report: &Report,
    ) -> Vec<(Vec3, Quat)> {
        let mut spots = Vec::new();
        if self.count == 0 {
            return spots;
        }
        let Some((min, max)) = report.keep(self.extent(holder)) else { return spots };
        let mut neighbours = Neighbours::new(self.spacing, taken);
        let mut random = Random::new(self.seed);
        let mut obstacles = BTreeMap::<Obstacle, u64>::new();
        let mut tries = TRIES;
        while (spots.len() as u64) < self.count && tries > 0 {
            tries -= 1;
            let point = Vec2::new(random.between(min.x, max.x), random.between(min.y, max.y));
            match self.height_if_suitable(holder, point, &neighbours) {
                Ok(height) => {
                    let turn = yaw_rotation(random.between(-PI, PI));
                    spots.push((Vec3::new(point.x, height, point.y), turn));
                    neighbours.add(point);
                    taken.push(point);
                    tries = (tries + TRIES_PER_FIND).min(TRIES);
                }
                Err(obstacle) => *obstacles.entry(obstacle).or_default() += 1,
            }
        }
        if (spots.len() as u64) < self.count {
            let commonest = obstacles.into_iter().max_by_key(|&(_, count)| count);
            let obstacle = commonest.map_or(Obstacle::Area, |(obstacle, _)| obstacle);
            let message = format!("only {} of the {} could be placed", spots.len(), self.count);
            report.add(self.shortage(message, spots.len(), obstacle));
        }
        spots
    }

    /// A scatter with a mistake in it has a count of 0. `room` is how many entities may yet be made.
    fn read(table: &Table<'a>, default_seed: u64, room: &mut u64) -> Self {
        let template = Template::of_scatter(table);
        let count = table.require("count", "100", |node| {
            let count = node.whole(0..=limits::SCATTERED)?;
            *room = room.checked_sub(count * template.size()).ok_or_else(|| {
                let message = format!("the scatters make over {} entities", limits::SCATTERED);
                Problem::error(&node.at, message)
            })?;
            Ok(count)
        });
        let max_slope = table.read("max-slope", |node| {
            node.number(0.0..=FRAC_PI_2)
                .map_err(|problem| problem.or_help(Some("it is in radians: 30 degrees is 0.52")))
        });
        let zones = table.read("clear", |node| match node.items() {
            // One bare rectangle, and not a list of areas.
            [Node { kind: Kind::Integer(_) | Kind::Float(_), .. }, ..] => {
                Ok(std::slice::from_ref(node))
            }
            zones if zones.len() <= limits::CLEAR_ZONES => Ok(zones),
            _ => Err(node.expected(&format!("at most {} areas", limits::CLEAR_ZONES))),
        });
        let area = |node| Area::read(node, table.report);
        Self {
            template,
            count_at: table.place("count"),
            seed: table.read("seed", Node::seed).unwrap_or(default_seed),
            area: table.value("area").and_then(area),
            height_range: table
                .read("height-range", Node::height_range)
                .unwrap_or([f32::MIN, f32::MAX]),
            max_slope: max_slope.unwrap_or(FRAC_PI_2),
            spacing: table.read("spacing", |node| node.number(DISTANCE)).unwrap_or(0.0),
            clear: zones.into_iter().flatten().filter_map(area).collect(),
            count: count.filter(|_| table.is_sound()).unwrap_or(0),
        }
    }

    /// The corners of the ground that is searched.
    fn extent(&self, holder: Entity<'_>) -> Result<(Vec2, Vec2), Problem> {
        let at = self.template.at;
        let is_bounded = holder.prop("terrain").is_some() || holder.bbox().is_some();
        let Some(bounds) = holder.bounds().filter(|_| is_bounded || self.area.is_some()) else {
            return Err(Problem::error(at, "there is no bounded ground to scatter over")
                .with_help("give the world a [terrain], or the scatter an `area`"));
        };
        let ground = (Vec2::new(bounds.min.x, bounds.min.z), Vec2::new(bounds.max.x, bounds.max.z));
        let (min, max) = self.area.map_or(ground, Area::corners);
        let (min, max) = (min.max(ground.0), max.min(ground.1));
        if min.cmpgt(max).any() {
            return Err(Problem::error(at, "the scatter's `area` lies outside the world")
                .with_help(format!("the ground spans [x, z] = {} to {}", ground.0, ground.1)));
        }
        // Not even a honeycomb, the densest packing, would hold them: no need to search.
        let room = (max - min + self.spacing).element_product();
        if self.count as f32 * 0.866 * self.spacing * self.spacing > room {
            let message = format!("{} cannot fit, {} m apart", self.count, self.spacing);
            return Err(self.shortage(message, 0, Obstacle::Spacing));
        }
        Ok((min, max))
    }

    fn height_if_suitable(
        &self,
        holder: Entity<'_>,
        point: Vec2,
        neighbours: &Neighbours,
    ) -> Result<f32, Obstacle> {
        let ground = holder.ground(point.x, point.y).map_err(|_| Obstacle::Area)?;
        let is_inside = |bounds: Aabb| (bounds.min.y..=bounds.max.y).contains(&ground.height);
        if self.area.is_some_and(|area| !area.contains(point))
            || !holder.bounds().is_some_and(is_inside)
        {
            Err(Obstacle::Area)
        } else if self.clear.iter().any(|zone| zone.contains(point)) {
            Err(Obstacle::Clear)
        } else if !(self.height_range[0]..=self.height_range[1]).contains(&ground.height) {
            Err(Obstacle::Height)
        } else if ground.slope() > self.max_slope {
            Err(Obstacle::Slope)
        } else if neighbours.crowd(point) {
            Err(Obstacle::Spacing)
        } else {
            Ok(ground.height)
        }
    }

    fn shortage(&self, message: String, placed: usize, obstacle: Obstacle) -> Problem {
        let advice = match obstacle {
            Obstacle::Area => "most of its `area` is outside the world: move that",
            Obstacle::Clear => "most places are kept `clear`: shrink those zones",
            Obstacle::Height => "most of the ground is outside its `height-range`: widen that",
            Obstacle::Slope => "most of the ground is steeper than its `max-slope`: raise that",
            Obstacle::Spacing => "there is too little room: lower its `spacing`",
        };
        let mut problem =
            Problem::error(self.count_at, message).with_help(format!("{advice}, or lower `count`"));
        problem.fix = Some(placed.to_string());
        problem
    }
}

impl Area {
    fn read(node: &Node, report: &Report) -> Option<Self> {
        if !matches!(node.kind, Kind::Table { .. }) {
            let form = "[min x, min z, max x, max z] or { centre = [x, z], radius = 10 }";
            let [a, b, c, d] = report.keep(node.numbers(form))?;
            let (min, max) = (Vec2::new(a, b), Vec2::new(c, d));
            if min.cmpgt(max).any() {
                let problem = Problem::error(&node.at, "a minimum is above its maximum");
                report.add(problem.with_help("the order is [min x, min z, max x, max z]"));
            }
            return Some(Self::Rectangle { min, max });
        }
        let table = Table::open(node, "a disc", &["centre", "radius"], report)?;
        let centre = table.require("centre", "[0, 0]", Node::point);
        let radius = table.require("radius", "10", |node| node.number(DISTANCE));
        Some(Self::Disc { centre: centre?, radius: radius? })
    }

    fn corners(self) -> (Vec2, Vec2) {
        match self {
            Self::Rectangle { min, max } => (min, max),
            Self::Disc { centre, radius } => (centre - radius, centre + radius),
        }
    }

    fn contains(self, point: Vec2) -> bool {
        match self {
            Self::Rectangle { min, max } => point.cmpge(min).all() && point.cmple(max).all(),
            Self::Disc { centre, radius } => point.distance_squared(centre) <= radius * radius,
        }
    }
}

/// The places that are taken, in square cells as wide as the spacing.
struct Neighbours {
    spacing: f32,
    cells: HashMap<[i32; 2], Vec<Vec2>>,
}

impl Neighbours {
    fn new(spacing: f32, taken: &[Vec2]) -> Self {
        let mut neighbours = Self { spacing, cells: HashMap::new() };
        taken.iter().for_each(|&point| neighbours.add(point));
        neighbours
    }

    fn add(&mut self, point: Vec2) {
        if self.spacing > 0.0 {
            self.cells.entry(self.cell(point)).or_default().push(point);
        }
    }

    fn crowd(&self, point: Vec2) -> bool {
        let [x, z] = self.cell(point);
        let around = [0, -1, 1].into_iter().flat_map(|dx| [0, -1, 1].map(|dz| [x + dx, z + dz]));
        let mut near = around.filter_map(|cell| self.cells.get(&cell)).flatten();
        near.any(|other| other.distance_squared(point) < self.spacing * self.spacing)
    }

    fn cell(&self, point: Vec2) -> [i32; 2] {
        // The floor keeps the index of any coordinate far from overflowing.
        (point / self.spacing.max(0.01)).floor().to_array().map(|index| index as i32)
    }
}
