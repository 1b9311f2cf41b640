//! What a player asks for. Each intent is checked for reach, line of sight and time.

use demesne_domains::{Code, Context, Entity, EntityId, Error, Op, State, Value, Vec3, Verb};
use demesne_gameplay::{Damage, Vitals, announce, heal, hurt, is_dead};
use glam::IVec3;
use prost::Message as _;

use super::bags::{self, Bag, held};
use super::{REACH_SLACK_M, drops, edits, grid, lives, reactions, refuse, set, updates};
use crate::names::{self, CHEST, MINING};
use crate::wire::{self, intent::Kind};
use crate::{Block, Catalogue, Circuit, PlayerType, cell_at, limits};

/// The tick from which a character can strike again.
pub(super) const STRIKES_AT: &str = "__strikes-at";
/// Actions do not arrive as evenly as they are sent. Mining may end this much early, up to half of it.
const JITTER_S: f32 = 0.1;
/// So that it is not picked up again at once.
const TOSSED_S: f32 = 1.5;

struct Hands<'a, 'w> {
    context: &'a mut Context<'w>,
    catalogue: &'a Catalogue,
    id: EntityId,
    eyes: Vec3,
    reach: f32,
}

pub(super) fn admit(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
    bytes: &[u8],
    seen_tick: Option<f64>,
) -> Result<(), Error> {
    let Some(intent) = wire::Intent::decode(bytes).ok().and_then(|it| it.kind) else {
        return refuse(Code::Invalid, "that is no intent of the voxel kit");
    };
    let (eyes, reach) = match eyes_of(context.entity(id)?) {
        Ok(eyes) => (eyes, catalogue.declaration().player.reach + REACH_SLACK_M),
        Err(_) if matches!(intent, Kind::Stop(_)) => return Ok(()),
        Err(error) => return Err(error),
    };
    let mut hands = Hands { context, catalogue, id, eyes, reach };
    match intent {
        Kind::Mine(cell) => hands.mine(cell.into()),
        Kind::Stop(_) => set(hands.context, id, MINING, Value::Null),
        Kind::Finish(cell) => hands.finish(cell.into()),
        Kind::Place(cell) => hands.place(cell.into()),
        Kind::Operate(cell) => hands.operate(cell.into()),
        Kind::Select(slot) if slot >= PlayerType::HOTBAR => {
            refuse(Code::Invalid, "the hotbar's slots are 0 to 8")
        }
        Kind::Select(slot) => set(hands.context, id, names::SELECTED, i64::from(slot))
            .and_then(|()| hands.bag(id)?.wield(hands.context)),
        Kind::Shift(shift) => hands.shift(shift),
        Kind::Toss(toss) => hands.toss(toss),
        Kind::Craft(craft) => hands.craft(&craft),
        Kind::Attack(target) => hands.attack(EntityId(target), seen_tick),
        Kind::Eat(_) => hands.eat(),
    }
}

/// A player's op that is no intent of the kit must not get around its rules.
pub(super) fn check_other_act(state: &State, catalogue: &Catalogue, op: &Op) -> Result<(), Error> {
    let (actor, target) = (state.entity(op.from.unwrap_or(op.to))?, state.entity(op.to)?);
    let is_stack = |id: EntityId| state.entity(id).is_ok_and(|it| bags::item_of(it).is_some());
    match &op.verb {
        Verb::Use(verb) if verb.eq_ignore_ascii_case("close") => Ok(()),
        _ if is_dead(actor) => refuse(Code::Forbidden, "the dead can do nothing"),
        Verb::Use(_) if target.entity_type().is_a(CHEST) => {
            let reach = catalogue.declaration().player.reach + REACH_SLACK_M;
            reached(state, eyes_of(actor)?, cell_at(target.pos().unwrap_or_default()), reach)
                .map(drop)
        }
        Verb::Wield { slot, item, .. }
            if slot.eq_ignore_ascii_case("hand") || item.is_some_and(is_stack) =>
        {
            refuse(
                Code::Forbidden,
                "here a character holds what is in the selected slot of its hotbar",
            )
        }
        _ => Ok(()),
    }
}

fn eyes_of(character: Entity<'_>) -> Result<Vec3, Error> {
    match character.pos().filter(|_| lives::is_about(character)) {
        Some(feet) => Ok(feet + Vec3::Y * PlayerType::EYE_HEIGHT),
        None if is_dead(character) => refuse(Code::Forbidden, "the dead can do nothing"),
        None => refuse(Code::Conflict, "the character is not among the blocks"),
    }
}

/// One answer serves for what is too far and what is hidden.
fn reached(state: &State, eyes: Vec3, cell: IVec3, reach: f32) -> Result<Block, Error> {
    let grid = grid(state)?;
    let block = grid.block(cell).filter(|_| grid.is_in_reach(eyes, cell, reach));
    block.ok_or_else(|| Error::new(Code::OutOfReach, "that block is out of reach"))
}

impl<'a> Hands<'a, '_> {
    fn mine(&mut self, cell: IVec3) -> Result<(), Error> {
        let (since, ticks) =
            (self.context.tick() as i64, self.context.ticks_in(self.mining(cell)?.1) as i64);
        let mining = Value::map([
            ("cell", cell.as_vec3().into()),
            ("since", since.into()),
            ("until", (since + ticks).into()),
        ]);
        set(self.context, self.id, MINING, mining)
    }

    fn finish(&mut self, cell: IVec3) -> Result<(), Error> {
        let ((block, seconds), miner) = (self.mining(cell)?, self.context.entity(self.id)?);
        let mining = miner
            .prop(MINING)
            .filter(|it| it.get("cell").and_then(Value::as_vec3) == Some(cell.as_vec3()));
        let since = mining.and_then(|it| it.get("since")?.as_i64());
        let spent = since.map_or(0, |it| (self.context.tick() as i64).saturating_sub(it)) as f32
            * self.context.dt();
        if spent < seconds - JITTER_S.min(seconds / 2.0) {
            return refuse(Code::Conflict, format!("that block takes {seconds:.2} s to mine"));
        }
        let yields =
            self.catalogue.declaration().yields_to(self.catalogue.block_type(block), held(miner));
        set(self.context, self.id, MINING, Value::Null)?;
        edits::put(self.context, self.catalogue, cell, Block::AIR)?;
        if yields {
            edits::yield_drops(self.context, self.catalogue, cell, block)?;
        }
        self.announce(names::BLOCK_BROKEN, cell, block)
    }

    /// The block, and how long it takes with what is in hand.
    fn mining(&self, cell: IVec3) -> Result<(Block, f32), Error> {
        let block = reached(self.context, self.eyes, cell, self.reach)?;
        match self
            .catalogue
            .declaration()
            .mining_seconds(self.catalogue.block_type(block), held(self.context.entity(self.id)?))
        {
            Some(seconds) => Ok((block, seconds)),
            None if block == Block::AIR => refuse(Code::Conflict, "there is no block there"),
            None => refuse(Code::Conflict, "nothing breaks that"),
        }
    }

    fn place(&mut self, cell: IVec3) -> Result<(), Error> {
        reached(self.context, self.eyes, cell, self.reach)?;
        let (mut bag, slot) = (self.bag(self.id)?, bags::selected(self.context.entity(self.id)?));
        let Some(block) = bag.get(slot).and_then(|it| self.catalogue.block(&it.item)) else {
            return refuse(Code::Conflict, "there is no block in hand");
        };
        if !grid(self.context)?.admits(cell, block) {
            return refuse(Code::Conflict, "that block cannot go there");
        } else if self.catalogue.traits(block).is_solid() && edits::holds_body(self.context, cell)?
        {
            return refuse(Code::Conflict, "something is in the way");
        }
        bag.take_at(self.context, slot, 1)?;
        edits::put(self.context, self.catalogue, cell, block)?;
        self.context.broadcast(0, self.id, "attack", Value::Null)?;
        self.announce(names::BLOCK_PLACED, cell, block)
    }

    fn operate(&mut self, cell: IVec3) -> Result<(), Error> {
        let block = reached(self.context, self.eyes, cell, self.reach)?;
        let (declared, flipped) =
            (self.catalogue.block_type(block), block.in_state(block.state() ^ 1));
        match declared.circuit {
            Some(Circuit::Switch) => edits::put(self.context, self.catalogue, cell, flipped),
            Some(Circuit::Door) => Vec::from_iter(reactions::doors(grid(self.context)?, cell))
                .into_iter()
                .try_for_each(|cell| {
                    if self.catalogue.traits(flipped).is_solid()
                        && edits::holds_body(self.context, cell)?
                    {
                        return refuse(Code::Conflict, "something is in the way");
                    }
                    edits::put(self.context, self.catalogue, cell, flipped)
                }),
            _ if declared.slots > 0 => {
                let chest = edits::chest_for(self.context, cell, declared.slots)?;
                bags::tidy(self.context, self.catalogue, chest)?;
                let is_open = self.context.entity(chest)?.openers().any(|it| it == self.id);
                if is_open {
                    Ok(())
                } else {
                    self.context.apply(Op::use_as(chest, "open").by(self.id)).map(drop)
                }
            }
            _ if declared.blast > 0.0 => {
                updates::light(self.context, self.catalogue, cell, block, updates::FUSE_S)
            }
            _ => refuse(Code::Conflict, "that block does nothing"),
        }
    }

    fn shift(&mut self, wire::Shift { item, to, slot, amount }: wire::Shift) -> Result<(), Error> {
        let (to, (holder, from)) = (EntityId(to), self.find(EntityId(item))?);
        if slot.is_some_and(|it| self.bag(to).is_ok_and(|bag| it as usize >= bag.len()))
            || amount == Some(0)
        {
            return refuse(Code::Invalid, "there is no such slot, or the amount is 0");
        }
        let taken =
            self.bag(holder)?.take_at(self.context, from, amount.map_or(u64::MAX, u64::from))?;
        let (mut target, is_whole) = (self.bag(to)?, self.bag(holder)?.get(from).is_none());
        let moved = match slot.map(|it| it as usize) {
            Some(slot) if is_whole && target.get(slot).is_some_and(|it| it.item != taken.item) => {
                let other = target.take_at(self.context, slot, u64::MAX)?;
                target.write(self.context, slot, &taken.item, taken.amount)?;
                return self.bag(holder)?.write(self.context, from, &other.item, other.amount);
            }
            Some(slot) => target.add_at(self.context, slot, &taken.item, taken.amount)?,
            None => target.add(self.context, &taken.item, taken.amount)?,
        };
        if moved == 0 {
            return refuse(Code::Conflict, "there is no room there");
        }
        let mut source = self.bag(holder)?;
        let left = source.get(from).map_or(0, |it| it.amount) + taken.amount - moved;
        source.write(self.context, from, &taken.item, left)
    }

    fn toss(&mut self, wire::Toss { item, amount }: wire::Toss) -> Result<(), Error> {
        let (holder, slot) = self.find(EntityId(item))?;
        let taken =
            self.bag(holder)?.take_at(self.context, slot, amount.map_or(u64::MAX, u64::from))?;
        let (way, chest) =
            (self.context.entity(self.id)?.orientation() * Vec3::NEG_Z, self.eyes - Vec3::Y * 0.4);
        let room = grid(self.context)?.aim(chest, way, 2.5).map_or(2.5, |it| it.distance);
        drops::put_down(
            self.context,
            self.catalogue,
            chest + way * (room - 0.3).max(0.0),
            &taken.item,
            taken.amount,
            TOSSED_S,
        )
    }

    fn craft(&mut self, wire::Craft { grid: laid, times }: &wire::Craft) -> Result<(), Error> {
        let (Ok(laid), ..=limits::CRAFTS) = (<&[String; 9]>::try_from(&laid[..]), *times) else {
            return refuse(
                Code::Invalid,
                format!(
                    "a pattern has nine places, and is made at most {} times at once",
                    limits::CRAFTS
                ),
            );
        };
        let Some((recipe, item)) =
            self.catalogue.declaration().recipe_for(laid.each_ref().map(String::as_str))
        else {
            return refuse(Code::NotFound, "that pattern makes nothing");
        };
        if let Some(bench) = &recipe.at
            && !grid(self.context)?.has_near(bench, self.eyes, self.reach)
        {
            return refuse(Code::OutOfReach, format!("that takes a {bench} nearby"));
        }
        let (mut bag, times) = (self.bag(self.id)?, u64::from(*times).max(1));
        recipe
            .needs()
            .into_iter()
            .try_for_each(|(item, each)| bag.take(self.context, item, u64::from(each) * times))?;
        bags::give_or_drop(
            self.context,
            self.catalogue,
            self.id,
            item,
            u64::from(recipe.amount) * times,
        )
    }

    fn attack(&mut self, id: EntityId, seen_tick: Option<f64>) -> Result<(), Error> {
        let (striker, tick, grid) =
            (self.context.entity(self.id)?, self.context.tick(), grid(self.context)?);
        let is_in_reach = |it: &Entity<'_>| {
            let Some(((pos, _), body)) =
                it.pose_at(seen_tick.unwrap_or(tick as f64)).zip(it.bbox())
            else {
                return false;
            };
            let nearest = pos + body.clamp(self.eyes - pos);
            nearest.distance(self.eyes) <= self.reach
                && [nearest, pos + body.centre()].iter().any(|&it| grid.is_clear(self.eyes, it))
        };
        let target = self
            .context
            .entity(id)
            .ok()
            .filter(|&it| it != striker && striker.sees(it) && lives::is_about(it));
        if target.filter(is_in_reach).and_then(Vitals::of).is_none() {
            return refuse(Code::OutOfReach, "there is nothing in reach to strike");
        } else if striker
            .prop(STRIKES_AT)
            .and_then(Value::as_i64)
            .is_some_and(|it| it > tick as i64)
        {
            return refuse(Code::Conflict, "that is too soon after the last blow");
        }
        let declaration = self.catalogue.declaration();
        let weapon =
            held(striker).and_then(|it| declaration.items.get(it)).map_or(0.0, |it| it.damage);
        let next = tick + self.context.ticks_in(PlayerType::BLOW_SECONDS - JITTER_S / 2.0);
        set(self.context, self.id, STRIKES_AT, next as i64)?;
        self.context.broadcast(0, self.id, "attack", Value::Null)?;
        hurt(
            self.context,
            id,
            Damage::new(weapon.max(declaration.player.damage)).by(self.id).of_kind("blow"),
        )?;
        lives::toss_up(self.context, id, 4.0)
    }

    fn eat(&mut self) -> Result<(), Error> {
        let eater = self.context.entity(self.id)?;
        let (slot, food) = (
            bags::selected(eater),
            held(eater).and_then(|it| self.catalogue.declaration().items.get(it)),
        );
        let Some(food) = food.filter(|it| it.heals > 0.0) else {
            return refuse(Code::Conflict, "there is no food in hand");
        };
        if heal(self.context, self.id, food.heals)? == 0.0 {
            return refuse(Code::Conflict, "you are not hungry");
        }
        self.bag(self.id)?.take_at(self.context, slot, 1)?;
        self.context.broadcast(0, self.id, "eat", Value::Null)
    }

    /// Its own, or that of a chest that it has open.
    fn bag(&self, holder: EntityId) -> Result<Bag<'a>, Error> {
        let is_its = |it: &Entity<'_>| it.id() == self.id || it.openers().any(|it| it == self.id);
        let holder = self.context.entity(holder).ok().filter(is_its);
        holder
            .map(|it| Bag::of(self.catalogue, it))
            .ok_or_else(|| Error::new(Code::NotFound, "that is neither the bag nor an open chest"))
    }

    /// The holder and the slot of a stack.
    fn find(&self, stack: EntityId) -> Result<(EntityId, usize), Error> {
        let holder = self.context.entity(stack).ok().and_then(Entity::parent).map(Entity::id);
        let found = holder.and_then(|it| Some((it, self.bag(it).ok()?.slot_of(stack)?)));
        found.ok_or_else(|| {
            Error::new(Code::NotFound, "that is in neither the bag nor an open chest")
        })
    }

    fn announce(&mut self, name: &str, cell: IVec3, block: Block) -> Result<(), Error> {
        let data = [
            ("block", self.catalogue.name(block).into()),
            ("cell", cell.as_vec3().into()),
            ("by", self.id.into()),
        ];
        announce(self.context, name, self.id, Value::map(data))
    }
}
