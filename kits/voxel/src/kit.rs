//! Adds a block world to a world's rules, from its folder or from Rust.

use std::sync::Arc;

use demesne_domains::kit::{Fault, Field, Folder, Kit, Spot};
use demesne_domains::{
    Context, Entity, EntityId, Error, Op, Rules, RulesBuilder, State, Value, Vec3,
};
use glam::IVec3;

use crate::declaration::EXTENDS;
use crate::game::{self, VoxelRules};
use crate::ground::{Land, Source};
use crate::{Catalogue, Declaration, Grid, limits, names};

/// The voxel kit. A world that has a `voxel.toml` gets the ruleset `voxel`, blocks for its ground, and
/// a type for each mob. Its functions are for a game's own rulesets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Voxel;

impl Voxel {
    /// The declaration's file in a world's folder.
    pub const FILE: &str = "voxel.toml";

    /// Adds a declaration to `rules`, for a game that has no folder. If the game names the root's
    /// `rulesets`, they must include `voxel`.
    ///
    /// # Errors
    /// Every impossible number and unknown name, with its place.
    pub fn install(
        rules: RulesBuilder,
        declaration: Declaration,
    ) -> Result<RulesBuilder, Vec<Fault>> {
        let faults = declaration.faults();
        if faults.is_empty() { Ok(add(rules, declaration)) } else { Err(faults) }
    }

    /// The blocks that are loaded, if it is a block world.
    pub fn grid(world: &State) -> Option<&Grid> {
        Land::of(world).ok().map(|it| &it.grid)
    }

    /// Puts the block of this name, or `air`, in a cell that is loaded. What was there drops nothing.
    pub fn set_block(context: &mut Context<'_>, cell: IVec3, block: &str) -> Result<(), Error> {
        let data = Value::map([("cell", cell.as_vec3().into()), ("block", block.into())]);
        context.apply(Op::named(context.root().id(), names::SET_BLOCK, data)).map(drop)
    }

    /// Breaks the blocks within `radius`, and hurts those within twice that.
    pub fn explode(context: &mut Context<'_>, pos: Vec3, radius: f32) -> Result<(), Error> {
        let data = Value::map([("pos", pos.into()), ("radius", radius.into())]);
        context.apply(Op::named(context.root().id(), names::EXPLODE, data)).map(drop)
    }

    /// Puts items in a character's bag or in a chest. What has no room there is dropped beside it.
    pub fn give(
        context: &mut Context<'_>,
        holder: EntityId,
        item: &str,
        amount: u32,
    ) -> Result<(), Error> {
        let data = Value::map([("item", item.into()), ("amount", i64::from(amount).into())]);
        context.apply(Op::named(holder, names::GIVE, data)).map(drop)
    }

    /// How many of an item are in a character's bag or in a chest.
    pub fn count(holder: Entity<'_>, item: &str) -> u64 {
        holder.children().filter(|&it| game::item_of(it) == Some(item)).map(Entity::amount).sum()
    }
}

impl Kit for Voxel {
    fn load(&self, folder: &mut dyn Folder, rules: RulesBuilder) -> RulesBuilder {
        if !folder.has(Self::FILE) {
            return rules;
        }
        let (declaration, is_whole) = read(folder, Self::FILE, 0);
        let faults = if is_whole { declaration.faults() } else { Vec::new() };
        let is_sound = is_whole && faults.is_empty();
        faults.into_iter().for_each(|fault| folder.report(fault.in_file(Self::FILE)));
        folder.check_later(Box::new(|rules| check_that_it_runs(rules).into_iter().collect()));
        // The same mobs with harmless numbers, so that what names them is not wrong too.
        let mobs = declaration
            .mobs
            .keys()
            .filter(|it| !it.is_empty())
            .map(|name| (name.clone(), Default::default()));
        let stand_in = Declaration { mobs: mobs.collect(), ..Declaration::default() };
        add(rules, if is_sound { declaration } else { stand_in })
    }
}

fn add(rules: RulesBuilder, declaration: Declaration) -> RulesBuilder {
    let rules = game::types(&declaration).into_iter().fold(rules, RulesBuilder::with_base_type);
    let catalogue = Arc::new(Catalogue::new(declaration));
    rules.with_blocks(Source(catalogue.clone())).with_ruleset(VoxelRules(catalogue))
}

/// The file laid over what it extends, and whether all of them could be read.
fn read(folder: &mut dyn Folder, path: &str, depth: usize) -> (Declaration, bool) {
    let Some(document) = folder.toml(path) else { return (Declaration::default(), false) };
    let (base, mut faults) =
        Field::read(&document, |table| Some(table.get(EXTENDS)?.text()?.trim().to_owned()));
    let at = Spot::default().key(EXTENDS);
    let (mut declaration, is_whole) = match base {
        None => (Declaration::default(), faults.is_empty()),
        Some(base) if base.eq_ignore_ascii_case("classic") => (Declaration::classic(), true),
        Some(base) if folder.has(&base) && depth < limits::DERIVATIONS => {
            read(folder, &base, depth + 1)
        }
        Some(base) => {
            faults.push(match folder.has(&base) {
                true => at.fault(format!(
                    "over {} files extend each other, or they do so in a circle",
                    limits::DERIVATIONS
                )),
                false => at
                    .fault(format!("there is no file {base:?}"))
                    .with_help("give \"classic\", or a file in this folder"),
            });
            (Declaration::default(), false)
        }
    };
    faults.extend(declaration.overlay(&document, &[EXTENDS]));
    let is_whole = is_whole && faults.iter().all(|it| it.is_warning);
    faults.into_iter().for_each(|fault| folder.report(fault.in_file(path)));
    (declaration, is_whole)
}

fn check_that_it_runs(rules: &Rules) -> Option<Fault> {
    let root = rules.entity_type("world").ok()?;
    let (at, rulesets) = (Spot::file(Voxel::FILE), root.prop("rulesets").and_then(Value::as_list));
    if !rulesets.unwrap_or_default().contains(&names::RULESET.into()) {
        return Some(
            at.fault("the world does not run the ruleset \"voxel\"")
                .with_help("add it to `rulesets` in world.toml"),
        );
    }
    root.prop("terrain").map(|_| {
        at.fault("a world of blocks has no other ground")
            .with_help("remove [terrain] from world.toml")
    })
}
