//! The end of a round, the next one, and the scoreboard.

use std::cmp::Reverse;

use demesne_domains::{Context, Entity, EntityId, Error, Op, State, Value};
use demesne_gameplay::{Course, Scoring, announce, governed, reset_mechanism};
use prost::Message as _;

use crate::names::{BOT, FIGHTER, GIFT, MONSTER, NAME, ROUND_BEGUN, ROUND_OVER, SHOT};
use crate::news::{everyone, name_of, notice, tell};
use crate::players::{DEATHS, KILLS, tally};
use crate::store::{self, BOARD, ROUND, each, set};
use crate::wire::{self, event::Kind};
use crate::{Mode, Roster, monsters, pickups, players};

pub(crate) const NEXT_ROUND: &str = "shooter-next-round";
const BOARD_S: f32 = 0.5;
/// It is sent after this many looks even if it has not changed, for clients that have reconnected.
const REPEAT: u64 = 10;
const MOST_STANDINGS: usize = 256;

/// How the round ended, if it is over.
pub(crate) fn result(state: &State, holder: EntityId) -> Option<String> {
    store::load(state, ROUND, holder)
}

pub(crate) fn end(
    context: &mut Context<'_>,
    roster: &Roster,
    by: EntityId,
    text: String,
) -> Result<(), Error> {
    let holder = context.holder();
    if result(context, holder).is_some() {
        return Ok(());
    }
    store::save(context, ROUND, holder, &text)?;
    let movers = [MONSTER, BOT].into_iter().flat_map(|it| governed(context, holder, NAME, it));
    let movers = Vec::from_iter(movers.map(Entity::id));
    each(context, movers, Course::stop);
    context.send_after(context.ticks_in(roster.game.intermission), Op::tick(holder, NEXT_ROUND))?;
    notice(context, text.clone())?;
    announce(
        context,
        ROUND_OVER,
        holder,
        Value::map([("by", by.into()), ("result", text.into())]),
    )?;
    show_board(context, roster, true)
}

pub(crate) fn begin(context: &mut Context<'_>, roster: &Roster) -> Result<(), Error> {
    let holder = context.holder();
    store::forget(context, ROUND, holder);
    let all = |context: &Context<'_>, name| {
        let inside = context
            .having(name)
            .filter(|it| it.pos().is_some() && it.ancestors().any(|it| it.id() == holder));
        Vec::from_iter(inside.map(Entity::id))
    };
    each(context, all(context, SHOT), |context, id| context.apply(Op::delete(id)).map(drop));
    each(context, all(context, "mechanism"), |context, id| {
        reset_mechanism(context, id)?;
        if context.entity(id)?.prop("lock").is_some() {
            set(context, id, [("locked", true.into())])
        } else {
            Ok(())
        }
    });
    each(context, all(context, GIFT), pickups::reset);
    monsters::reset_all(context);
    each(context, all(context, FIGHTER), |context, id| {
        set(context, id, [KILLS, DEATHS, "score"].map(|it| (it, Value::Null)))?;
        players::respawn(context, roster, id, false)
    });
    context.apply(Scoring::new_run(holder))?;
    announce(context, ROUND_BEGUN, holder, Value::Null)?;
    show_board(context, roster, true)
}

pub(crate) fn keep_board(context: &mut Context<'_>, roster: &Roster) -> Result<(), Error> {
    let (tick, period) = (context.tick(), context.ticks_in(BOARD_S));
    if tick.is_multiple_of(period) {
        show_board(context, roster, tick.is_multiple_of(period * REPEAT))
    } else {
        Ok(())
    }
}

fn show_board(context: &mut Context<'_>, roster: &Roster, is_forced: bool) -> Result<(), Error> {
    let (holder, audience) = (context.holder(), everyone(context));
    if audience.is_empty() {
        return Ok(());
    }
    let standing = |it: Entity<'_>| {
        let [kills, deaths, score] = [KILLS, DEATHS, "score"].map(|name| tally(it, name));
        wire::Standing { name: name_of(it), kills, deaths, score, bot: it.prop(BOT).is_some() }
    };
    let mut standings = Vec::from_iter(governed(context, holder, NAME, FIGHTER).map(standing));
    standings.sort_by_key(|it| (Reverse(it.kills), it.deaths, Reverse(it.score)));
    standings.truncate(MOST_STANDINGS);
    let (statistics, result) =
        (Scoring::statistics(context.entity(holder)?), result(context, holder).unwrap_or_default());
    let board = wire::Scoreboard {
        standings,
        statistics,
        result,
        deathmatch: roster.game.mode == Mode::Deathmatch,
    };
    // FNV-1a: only a change need be noticed.
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    let print = board.encode_to_vec().iter().fold(0xcbf2_9ce4_8422_2325, mix);
    if !is_forced && store::load(context, BOARD, holder) == Some(print) {
        return Ok(());
    }
    store::save(context, BOARD, holder, &print)?;
    tell(context, audience, Kind::Scoreboard(board))
}
