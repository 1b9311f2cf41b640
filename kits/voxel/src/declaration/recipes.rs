//! Recipes, and which one a pattern is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Declaration;

const SIDE: usize = 3;

/// A way to make an item. It has either a `shape` or a list that it is made `from`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Recipe {
    /// The item, if it is not the recipe's own name.
    pub makes: Option<String>,
    /// How many.
    pub amount: u32,
    /// Up to three rows of up to three letters of `key`. A space or a dot is a gap. It matches
    /// anywhere in the grid, and mirrored too.
    pub shape: Vec<String>,
    /// The item that each letter stands for.
    pub key: BTreeMap<char, String>,
    /// Up to nine items, which match in any order.
    pub from: Vec<String>,
    /// A block that must be within reach.
    pub at: Option<String>,
}

impl Default for Recipe {
    fn default() -> Self {
        let (makes, shape, key, from, at) = Default::default();
        Self { makes, amount: 1, shape, key, from, at }
    }
}

impl Recipe {
    /// One way to lay it out: three rows of three items, with `""` for a gap.
    pub fn grid(&self) -> [&str; 9] {
        std::array::from_fn(|at| {
            let letter = self.shape.get(at / SIDE).and_then(|row| row.chars().nth(at % SIDE));
            letter.and_then(|it| self.key.get(&it)).or(self.from.get(at)).map_or("", String::as_str)
        })
    }

    /// How many of each item it takes.
    pub fn needs(&self) -> BTreeMap<&str, u32> {
        let mut needs = BTreeMap::new();
        for item in self.grid().into_iter().filter(|it| !it.is_empty()) {
            *needs.entry(item).or_default() += 1;
        }
        needs
    }

    pub(super) fn matches(&self, grid: [&str; 9]) -> bool {
        let (mut own, mut laid) = (self.grid(), grid);
        if self.shape.is_empty() {
            own.sort_unstable();
            laid.sort_unstable();
            return own == laid;
        }
        let mirrored = std::array::from_fn(|at| grid[at / SIDE * SIDE + SIDE - 1 - at % SIDE]);
        [grid, mirrored].map(cornered).contains(&cornered(own))
    }
}

impl Declaration {
    /// The recipe that three rows of three items match, and the item that it makes.
    pub fn recipe_for(&self, grid: [&str; 9]) -> Option<(&Recipe, &str)> {
        let (name, recipe) = self.recipes.iter().find(|(_, recipe)| recipe.matches(grid))?;
        Some((recipe, recipe.makes.as_ref().unwrap_or(name)))
    }
}

/// The pattern, moved as far up and left as it goes.
fn cornered(grid: [&str; 9]) -> [&str; 9] {
    let filled = || (0..grid.len()).filter(|&at| !grid[at].is_empty());
    let top = filled().map(|at| at / SIDE).min().unwrap_or(0);
    let left = filled().map(|at| at % SIDE).min().unwrap_or(0);
    std::array::from_fn(|at| {
        let (row, column) = (at / SIDE + top, at % SIDE + left);
        if row < SIDE && column < SIDE { grid[row * SIDE + column] } else { "" }
    })
}
