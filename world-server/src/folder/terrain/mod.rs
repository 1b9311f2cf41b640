//! `[terrain]`: the ground, from one of five sources.

pub(super) mod heightmap;
mod island;
mod png;
mod points;
mod raw;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use demesne_domains::{Heightfield, Vec2, closest};
use demesne_physics::HeightfieldError;

use super::document::Node;
use super::files::Files;
use super::limits;
use super::problem::{Problem, Report};
use super::table::{ANYWHERE, DISTANCE, Table};
use super::text::quote;
use heightmap::Layout;

/// The heights of an image's black and white, unless its author says otherwise.
pub(super) const IMAGE_RANGE: [f32; 2] = [0.0, 100.0];
/// The distance between an image's pixels, likewise.
pub(super) const IMAGE_CELL_SIZE: f32 = 1.0;

const FLAT_SIZE: f32 = 2048.0;
const ISLAND_SIZE: f32 = 512.0;
const ISLAND_RANGE: [f32; 2] = [-12.0, 40.0];

#[derive(Clone, Copy)]
enum Source {
    Flat,
    Image,
    Samples,
    Points,
    Island,
}

/// Heights that have yet to be given a place.
struct Grid {
    columns: u32,
    rows: u32,
    cell_size: f32,
    default_origin: Vec2,
    heights: Vec<f32>,
}

/// The terrain, unless it has a mistake.
pub(super) fn read(
    node: &Node,
    world_seed: u64,
    files: &Files,
    report: &Report,
) -> Option<Heightfield> {
    let source = Source::of(node, report)?;
    let (what, own_keys) = source.keys();
    let keys = [&["source"], own_keys, &["cell-size", "origin"]].concat();
    let table = Table::open(node, what, &keys, report)?;
    let cell_size =
        table.read("cell-size", |node| node.number(Heightfield::MIN_CELL_SIZE..=*DISTANCE.end()));
    let origin = table.read("origin", Node::point);
    let Grid { columns, rows, cell_size, default_origin, heights } = match source {
        Source::Flat => flat(&table, cell_size),
        Source::Image => image(&table, cell_size, files),
        Source::Samples => samples(&table, cell_size),
        Source::Points => points::read(&table, cell_size),
        Source::Island => island(&table, cell_size, world_seed),
    }?;
    let terrain =
        Heightfield::new(columns, rows, cell_size, origin.unwrap_or(default_origin), heights);
    let terrain = report.keep(terrain.map_err(|error| {
        match error {
            HeightfieldError::Extent { .. } => {
                Problem::error(table.place("cell-size"), error.to_string())
                    .with_help("make it smaller, or centre it with `origin`")
            }
            _ => Problem::error(table.place("samples"), error.to_string()),
        }
    }));
    terrain.filter(|_| table.is_sound())
}

impl Source {
    /// What `source` names or, without it, what the other keys imply.
    fn of(node: &Node, report: &Report) -> Option<Self> {
        let choices = [
            ("flat", Self::Flat),
            ("image", Self::Image),
            ("samples", Self::Samples),
            ("points", Self::Points),
            ("island", Self::Island),
        ];
        if let Some(entry) = node.entry("source") {
            return report
                .keep(entry.value.keyword(&choices).map_err(|problem| problem.about("source")));
        }
        let has = |key| node.entries().iter().any(|entry| closest(&entry.key, [key]).is_some());
        if has("samples") {
            Some(Self::Samples)
        } else if has("points") {
            Some(Self::Points)
        } else if has("image") {
            Some(Self::Image)
        } else if node.is_damaged() {
            // The line that would have told may be the broken one.
            None
        } else if has("source") || ["height-range", "seed", "columns", "rows"].into_iter().any(has)
        {
            report.add(
                Problem::error(&node.at, "[terrain] does not say where its heights come from")
                    .with_help(
                        "give it an `image`, `samples` or `points`, or source = \"island\" or \"flat\"",
                    ),
            );
            None
        } else {
            Some(Self::Flat)
        }
    }

    /// What messages call it, and the keys that it has besides those of every source.
    fn keys(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Flat => ("a flat [terrain]", &["size", "height"]),
            Self::Image => {
                ("[terrain] from an image", &["image", "height-range", "columns", "rows"])
            }
            Self::Samples => ("[terrain] from samples", &["samples", "columns", "rows"]),
            Self::Points => ("[terrain] from points", &["points", "spacing"]),
            Self::Island => ("an island [terrain]", &["size", "height-range", "seed"]),
        }
    }
}

fn flat(table: &Table<'_>, cell_size: Option<f32>) -> Option<Grid> {
    let height = table.read("height", |node| node.number(ANYWHERE)).unwrap_or(0.0);
    // Fine cells, because a `terrain-mod` can only move the samples that there are.
    let mut grid = generated(table, FLAT_SIZE, cell_size, |cell, cells| {
        cell <= 1.0 || cells > FLAT_SIZE / 2.0
    })?;
    grid.heights = vec![height; grid.columns as usize * grid.rows as usize];
    Some(grid)
}

fn island(table: &Table<'_>, cell_size: Option<f32>, world_seed: u64) -> Option<Grid> {
    let seed = table.read("seed", Node::seed).unwrap_or(world_seed);
    let range = table.read("height-range", |node| match node.height_range()? {
        [low, high] if low < 0.0 && high > 0.0 => Ok([low, high]),
        _ => Err(Problem::error(&node.at, "an island's shore is at 0, which must lie inside it")
            .with_help("give the sea bed and the summit, such as [-12, 40]")),
    });
    let mut grid = generated(table, ISLAND_SIZE, cell_size, |_, cells| cells >= 256.0)?;
    grid.heights = island::heights(grid.columns, grid.rows, seed, range.unwrap_or(ISLAND_RANGE));
    Some(grid)
}

/// An empty grid that is `size` across and centred. Its default cell is the largest power of two, up
/// to 64 m, that goes into both sides evenly and `is_fine`, given how often it goes into the longer.
fn generated(
    table: &Table<'_>,
    default_size: f32,
    cell_size: Option<f32>,
    is_fine: impl Fn(f32, f32) -> bool,
) -> Option<Grid> {
    let side = |node: &Node| node.number(1.0..=*DISTANCE.end());
    let size = table.read("size", |node| match node.items() {
        [both] => side(both).map(Vec2::splat),
        [x, z] => Ok(Vec2::new(side(x)?, side(z)?)),
        _ => Err(node.expected("metres, or [along x, along z]")),
    });
    if !table.is_sound() {
        return None;
    }
    let size = size.unwrap_or(Vec2::splat(default_size));
    let cells_of = |cell: f32| {
        let cells = (size / cell).round();
        (cells.min_element() >= 1.0 && (size / cell).abs_diff_eq(cells, 1e-3)).then_some(cells)
    };
    let fits =
        |cell: &f32| cells_of(*cell).is_some_and(|cells| is_fine(*cell, cells.max_element()));
    let halves = [64.0, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5];
    let cell_size = cell_size.or_else(|| halves.into_iter().find(fits)).unwrap_or(0.25);

    let at = table.place(if table.value("cell-size").is_some() { "cell-size" } else { "size" });
    let Some(cells) = cells_of(cell_size) else {
        let message =
            format!("{} x {} m is not a whole number of {cell_size} m cells", size.x, size.y);
        table
            .report
            .add(Problem::error(at, message).with_help("choose a `cell-size` that divides `size`"));
        return None;
    };
    let [columns, rows] = cells.to_array().map(|cells| cells as u32 + 1);
    let checked = heightmap::check_size(columns, rows, limits::GENERATED_SAMPLES);
    table.report.keep(checked.map_err(|error| {
        Problem::error(at, error.to_string()).with_help("raise `cell-size`, or lower `size`")
    }))?;
    Some(Grid { columns, rows, cell_size, default_origin: size * -0.5, heights: Vec::new() })
}

fn image(table: &Table<'_>, cell_size: Option<f32>, files: &Files) -> Option<Grid> {
    let [low, high] = table.read("height-range", Node::height_range).unwrap_or(IMAGE_RANGE);
    let layout = layout(table);
    let written = table.require("image", "\"heightmap.png\"", Node::text)?;
    let at = table.place("image");
    let unreadable = |cause: &dyn std::fmt::Display| {
        Problem::error(at, format!("cannot read the heightmap {}: {cause}", quote(written)))
    };
    let bytes = files.find_inside(written).and_then(|path| files.read(&path, limits::IMAGE_BYTES));
    let bytes =
        table.report.keep(bytes.map_err(|error| unreadable(&error).or_help(error.help())))?;
    let map = heightmap::decode(written, &bytes, layout?)
        .map_err(|error| unreadable(&error).or_help(error.help("`columns` and `rows`")));
    let map = table.report.keep(map)?;
    if let Some((doubt, help)) = map.doubt {
        table.report.add(Problem::warning(at, doubt).with_help(help));
    }
    let (low, span) = (f64::from(low), f64::from(high) - f64::from(low));
    let height = |&level: &u16| (low + span * f64::from(level) / f64::from(u16::MAX)) as f32;
    Some(Grid {
        columns: map.columns,
        rows: map.rows,
        cell_size: cell_size.unwrap_or(IMAGE_CELL_SIZE),
        default_origin: Vec2::ZERO,
        heights: map.levels.iter().map(height).collect(),
    })
}

fn samples(table: &Table<'_>, cell_size: Option<f32>) -> Option<Grid> {
    let layout = layout(table);
    let heights = table.require("samples", "\"AAAAAAAAAAAAAAAAAAAAAA==\"", floats)?;
    let size = layout?.fit(heights.len() as u64).ok_or_else(|| {
        let message = format!("{} samples do not make a grid of that shape", heights.len());
        Problem::error(table.place("samples"), message)
            .with_help("set `columns` and `rows` so that they multiply to the number of samples")
    });
    let (columns, rows) = table.report.keep(size)?;
    Some(Grid {
        columns,
        rows,
        cell_size: cell_size.unwrap_or(1.0),
        default_origin: Vec2::ZERO,
        heights,
    })
}

fn floats(node: &Node) -> Result<Vec<f32>, Problem> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let fault = |cause: String| {
        Problem::error(&node.at, cause).with_help("write little-endian 32-bit floats, in base64")
    };
    let packed: String = node.text()?.split_whitespace().collect();
    let bytes = BASE64.decode(packed).map_err(|error| fault(format!("not base64: {error}")))?;
    match bytes.as_chunks() {
        (floats, []) => Ok(floats.iter().copied().map(f32::from_le_bytes).collect()),
        _ => Err(fault(format!("{} bytes are not a whole number of floats", bytes.len()))),
    }
}

/// `columns` and `rows`, unless one has a mistake.
fn layout(table: &Table<'_>) -> Option<Layout> {
    let side = |key| match table.value(key) {
        None => (!table.may_have_lost(key)).then_some(None),
        Some(_) => table
            .read(key, |node| node.whole(2..=Heightfield::MAX_SIDE.into()))
            .map(|side| Some(side as u32)),
    };
    let (columns, rows) = (side("columns"), side("rows"));
    Some(Layout { columns: columns?, rows: rows? })
}
