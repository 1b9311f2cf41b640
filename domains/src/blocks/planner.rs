//! Decides which columns a world should have. It is for the world's owner, and no part of the step.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_physics::Lookup;

use super::{Arrival, COLUMN_M, ColumnMaker};
use crate::{EntityId, Input, State};

/// A column stays until every player is this many further away than it is wanted from.
const LEEWAY: f32 = 2.0;

/// Orders the columns around each player nearest first, and gives up those that all have left behind.
#[derive(Default)]
pub struct ColumnPlanner {
    /// Of the ground that all this is about.
    maker: Option<Arc<dyn ColumnMaker>>,
    /// The steps to the columns that a player keeps, nearest first. It wants the first so many.
    spiral: Vec<[i32; 2]>,
    wanted: usize,
    players: BTreeMap<EntityId, Post>,
    kept: Lookup<[i32; 2], Kept>,
}

struct Post {
    centre: [i32; 2],
    /// How far along the spiral all has been ordered.
    done: usize,
}

#[derive(Default)]
struct Kept {
    players: u32,
    is_ordered: bool,
}

impl ColumnPlanner {
    /// Follows the players. Returns an input that unloads what they have left behind, and at most
    /// `most` columns to [generate](Arrival::generate) and then [`admit`](Self::admit).
    pub fn plan(&mut self, world: &State, most: usize) -> (Option<Input>, Vec<Arrival>) {
        let Some(ground) = world.block_ground() else { return (None, Vec::new()) };
        if !self.maker.as_ref().is_some_and(|it| Arc::ptr_eq(it, ground.maker())) {
            let (spiral, wanted) =
                (Self::spiral(ground.radius() + LEEWAY), Self::spiral(ground.radius()).len());
            *self = Self { maker: Some(ground.maker().clone()), spiral, wanted, ..Self::default() };
        }
        let left = self.follow(world);
        let orders = std::iter::from_fn(|| self.next_order()).take(most).collect();
        ((!left.is_empty()).then_some(Input::Unload(left)), orders)
    }

    /// The input that brings a column in, unless it is no longer wanted.
    pub fn admit(&self, arrival: Arrival) -> Option<Input> {
        let is_wanted = self.kept.get(&arrival.column).is_some_and(|it| it.is_ordered);
        (is_wanted && arrival.is_by(self.maker.as_ref()?)).then_some(Input::Load(arrival))
    }

    /// The steps to all columns within `radius` of one, nearest first.
    pub fn spiral(radius: f32) -> Vec<[i32; 2]> {
        let side = radius as i32;
        let square = (-side..=side).flat_map(|z| (-side..=side).map(move |x| [x, z]));
        let mut steps =
            Vec::from_iter(square.filter(|[x, z]| (x * x + z * z) as f32 <= radius * radius));
        steps.sort_by_key(|[x, z]| x * x + z * z);
        steps
    }

    /// Returns the columns that nobody keeps any more.
    fn follow(&mut self, world: &State) -> Vec<[i32; 2]> {
        let centre_of = |id| {
            let pos = world.entity(id).ok()?.outermost()?.pos()?;
            Some((id, [pos.x, pos.z].map(|it| (it / COLUMN_M as f32).floor() as i32)))
        };
        let now = BTreeMap::from_iter(world.online().into_iter().filter_map(centre_of));
        let moved = self.players.extract_if(.., |id, post| now.get(id) != Some(&post.centre));
        let old = Vec::from_iter(moved.map(|(_, post)| post.centre));
        for (id, centre) in now {
            self.players.entry(id).or_insert_with(|| {
                for &step in &self.spiral {
                    self.kept.get_or_insert_with(beside(centre, step), Kept::default).players += 1;
                }
                Post { centre, done: 0 }
            });
        }
        let mut left = Vec::new();
        for column in
            old.iter().flat_map(|&it| self.spiral.iter().map(move |&step| beside(it, step)))
        {
            let kept = self.kept.get_or_insert_with(column, Kept::default);
            kept.players -= 1;
            if kept.players == 0 && self.kept.remove(&column).is_some_and(|it| it.is_ordered) {
                left.push(column);
            }
        }
        left
    }

    /// For the player whose nearest missing column is nearest.
    fn next_order(&mut self) -> Option<Arrival> {
        let column_of = |post: &Post| beside(post.centre, self.spiral[post.done]);
        for post in self.players.values_mut() {
            let is_ordered = |column| self.kept.get(&column).is_none_or(|it| it.is_ordered);
            while post.done < self.wanted && is_ordered(column_of(post)) {
                post.done += 1;
            }
        }
        let waiting = self.players.values().filter(|post| post.done < self.wanted);
        let column = column_of(waiting.min_by_key(|post| post.done)?);
        self.kept.get_mut(&column)?.is_ordered = true;
        Some(Arrival { column, maker: self.maker.clone(), made: None })
    }
}

fn beside([x, z]: [i32; 2], step: [i32; 2]) -> [i32; 2] {
    [x + step[0], z + step[1]]
}
