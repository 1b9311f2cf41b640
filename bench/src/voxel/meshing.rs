//! The renderer's mesher beside block-mesh's greedy one, on the same generated chunks.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{
    GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads,
};
use demesne_render::blocks::{BlockLook, Cells, Mesher, Paint, Palette, Surface};
use demesne_voxel::wire::event::Kind;
use demesne_voxel::{Block, Catalogue, Generator, IVec3, Mirror};
use serde_json::{Value, json};

use super::{SEED, declare, table};
use crate::timings::milliseconds;

const ROUNDS: u32 = 7;

/// Its opaque cubes are all that either mesher is given, since block-mesh has no other shapes.
#[derive(Clone, Copy)]
struct Cube(u16);

impl Voxel for Cube {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Cube {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

/// Meshes every chunk that is not all air, within `radius` columns of the origin along each axis.
pub(super) fn run(radius: i32) -> Result<(Value, String)> {
    let catalogue = Arc::new(Catalogue::new(declare("")?));
    let chunks = generate(&catalogue, radius)?;
    let theirs = Vec::from_iter(chunks.iter().map(|(_, cells)| cells.blocks.map(Cube)));
    let cube = |kind: usize| {
        BlockLook::Cube(
            Surface::Solid,
            std::array::from_fn(|_| Paint::new(|_, _| [kind as u8, 0, 0, 255])),
            0,
        )
    };
    let looks = Vec::from_iter(
        (0..catalogue.types().len())
            .map(|kind| if kind == 0 { BlockLook::Empty } else { cube(kind) }),
    );
    let (palette, mut mesher) = (Palette::new(&looks)?, Mesher::default());
    let (mut buffer, faces) =
        (GreedyQuadsBuffer::new(Cells::COUNT), RIGHT_HANDED_Y_UP_CONFIG.faces);

    let (mut best, mut totals) = ([Duration::MAX; 2], [(0, 0.0); 2]);
    for _ in 0..ROUNDS {
        let started = Instant::now();
        let meshes = Vec::from_iter(
            chunks.iter().map(|(at, cells)| mesher.mesh(&palette, black_box(cells), *at)),
        );
        best[0] = best[0].min(started.elapsed());
        totals = [
            (
                meshes.iter().map(|it| it.faces()).sum(),
                meshes.iter().map(|it| f64::from(it.area(Surface::Solid))).sum(),
            ),
            (0, 0.0),
        ];

        let started = Instant::now();
        for cells in &theirs {
            greedy_quads(
                black_box(cells),
                &ConstShape3u32::<18, 18, 18> {},
                [0; 3],
                [17; 3],
                &faces,
                &mut buffer,
            );
            totals[1].0 += buffer.quads.num_quads();
            totals[1].1 += f64::from(
                buffer.quads.groups.iter().flatten().map(|it| it.width * it.height).sum::<u32>(),
            );
        }
        best[1] = best[1].min(started.elapsed());
    }
    let [(our_faces, our_area), (their_faces, their_area)] = totals;
    ensure!(
        our_area == their_area,
        "the meshes cover {our_area} and {their_area} m², so the times are void"
    );
    let [ours, theirs] = best.map(|it| 1e3 * milliseconds(it) / chunks.len() as f64);
    let json = json!({ "chunks": chunks.len(), "us_per_chunk": ours, "block_mesh_us_per_chunk": theirs, "ratio": theirs / ours, "faces": our_faces, "block_mesh_faces": their_faces });
    let rows = [
        ("ours", format!("{ours:.1} µs a chunk, for {our_faces} faces")),
        ("block-mesh", format!("{theirs:.1} µs a chunk, for {their_faces} faces")),
        ("ratio", format!("{:.2}x", theirs / ours)),
    ];
    Ok((json, table(format!("Meshing {} chunks", chunks.len()), &rows)))
}

/// With their real light, by way of a client's mirror.
fn generate(catalogue: &Arc<Catalogue>, radius: i32) -> Result<Vec<(IVec3, Cells)>> {
    let (generator, mut mirror, span) =
        (Generator::new(catalogue.clone(), SEED), Mirror::default(), -radius - 1..=radius + 1);
    let columns = span
        .clone()
        .flat_map(|x| span.clone().map(move |z| [x, z]))
        .map(|at| Kind::Column(generator.column(at).to_wire(at)));
    for message in std::iter::once(Kind::Welcome(catalogue.declaration().welcome()))
        .chain(columns)
        .map(Kind::into_message)
    {
        mirror.receive(&message.kit, &message.kind, &message.bytes)?;
    }
    let kind =
        |block: Block| if catalogue.traits(block).is_solid() { block.kind() as u16 } else { 0 };
    let chunks = mirror.take_changes().chunks.into_iter().filter_map(|at| {
        let (padded, mut cells) =
            (mirror.vicinity(at).filter(|it| !it.is_empty())?.unpack(), Cells::default());
        cells.fill(|cell| {
            (kind(padded.blocks[Cells::index(cell)]), padded.light[Cells::index(cell)].0)
        });
        Some((at, cells))
    });
    Ok(chunks.collect())
}
