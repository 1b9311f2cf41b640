//! What one client is told of the blocks.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_domains::blocks::{BlockGround, ColumnPlanner, Feed};
use demesne_domains::{Entity, Message, TickOutput, Value};
use demesne_gameplay::Happenings;
use glam::IVec3;

use super::Land;
use crate::wire::{self, event::Kind};
use crate::{Generator, cell_at, column_of, names};

/// A client keeps a column until it is this many further away than it is sent from.
const LEEWAY: f32 = 1.0;

#[derive(Default)]
pub(super) struct Stream {
    /// Of the land that the client has been welcomed to.
    generator: Option<Arc<Generator>>,
    /// The columns that it has, each with whether it has had all their edits.
    held: BTreeMap<[i32; 2], bool>,
    centre: [i32; 2],
    spiral: Vec<[i32; 2]>,
    /// How far along the spiral it has all.
    done: usize,
}

impl Feed for Stream {
    fn advance(
        &mut self,
        observer: Entity<'_>,
        output: &TickOutput,
        credit: Option<i64>,
    ) -> Vec<Message> {
        let (Ok(land), Some(mut credit)) = (Land::of(observer.world()), credit) else {
            self.miss(&output.changed_blocks);
            return Vec::new();
        };
        let mut messages = Vec::new();
        if !self.generator.as_ref().is_some_and(|it| Arc::ptr_eq(it, &land.generator)) {
            let spiral = ColumnPlanner::spiral(land.radius());
            *self = Self { generator: Some(land.generator.clone()), spiral, ..Self::default() };
            messages
                .push(Kind::Welcome(land.grid.catalogue().declaration().welcome()).into_message());
        }
        messages.extend(self.follow(observer, land.radius() + LEEWAY));
        messages.extend(self.edits(land, output));
        while let Some([x, z]) = self.spiral.get(self.done) {
            let at = [self.centre[0] + x, self.centre[1] + z];
            if self.held.get(&at) != Some(&true) {
                let Some(column) = (credit > 0).then(|| land.message(at)).flatten() else { break };
                credit -= column.bytes.len() as i64;
                messages.push(column.clone());
                self.held.insert(at, true);
            }
            self.done += 1;
        }
        messages
    }

    fn is_owing(&self) -> bool {
        self.generator.is_none() || self.done < self.spiral.len()
    }
}

impl Stream {
    /// Their columns will be sent again, whole.
    fn miss(&mut self, cells: &[IVec3]) {
        for &cell in cells {
            if let Some(is_current) = self.held.get_mut(&column_of(cell)) {
                (*is_current, self.done) = (false, 0);
            }
        }
    }

    fn follow(&mut self, observer: Entity<'_>, kept_within: f32) -> Option<Message> {
        let pos = observer.outermost()?.pos()?;
        let centre @ [x, z] = Some(column_of(cell_at(pos))).filter(|it| *it != self.centre)?;
        (self.centre, self.done) = (centre, 0);
        let is_far = |at: &[i32; 2], _: &mut bool| {
            ((at[0] - x).pow(2) + (at[1] - z).pow(2)) as f32 > kept_within * kept_within
        };
        let columns = Vec::from_iter(self.held.extract_if(.., is_far).flat_map(|it| it.0));
        (!columns.is_empty()).then(|| Kind::Forget(wire::Forget { columns }).into_message())
    }

    fn edits(&self, land: &Land, output: &TickOutput) -> Option<Message> {
        let is_held = |cell: &IVec3| self.held.contains_key(&column_of(*cell));
        let mut cells = Vec::from_iter(output.changed_blocks.iter().copied().filter(is_held));
        cells.sort_unstable_by_key(|it| [it.y, it.z, it.x]);
        cells.dedup();
        let (mut edits, mut last) = (wire::Edits::default(), IVec3::ZERO);
        for (cell, block) in cells.into_iter().filter_map(|it| Some((it, land.grid.block(it)?))) {
            edits.cells.extend(
                (cell - std::mem::replace(&mut last, cell)).extend(block.0.into()).to_array(),
            );
        }
        let blast = |data: &Value| {
            let pos = data.get("pos")?.as_vec3().filter(|it| is_held(&cell_at(*it)))?;
            Some(wire::Blast {
                x: pos.x,
                y: pos.y,
                z: pos.z,
                radius: data.get("radius")?.as_f64()? as f32,
            })
        };
        edits.blasts.extend(output.events.named(names::EXPLOSION).filter_map(|it| blast(it.data)));
        (edits != wire::Edits::default()).then(|| Kind::Edits(edits).into_message())
    }
}
