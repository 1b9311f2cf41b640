//! Carrying out a command.

use demesne_client_lib::{
    Aabb, Admin, Code, Description, EntityId, Error, Surface, Use,
    admin::{
        Account, Destination, Explanation, Filter, Nearest, NewEntity, Ray, RayHit, WorldStatus,
    },
};
use tokio::task::JoinSet;

use crate::cli::{Command, Query};
use crate::load::Loaded;
use crate::operations::{self, Report};
use crate::scope::Scope;
use crate::{accounts, backup};

/// A call may wait for a tick, so a long list is looked up this many at a time.
const LOOKUPS_AT_ONCE: usize = 64;

/// What a command has to say, before it is a table or JSON.
#[derive(Debug)]
pub(crate) enum Answer {
    Report(Report),
    Status(WorldStatus),
    Entity(Description),
    Entities(Vec<Description>),
    Ids(Vec<EntityId>),
    Deleted(EntityId),
    Why(Explanation),
    Uses(Vec<Use>),
    Ground(Surface),
    Ray(Option<RayHit>),
    Nearest(Option<Nearest>),
    Backup { tick: u64 },
    Loaded(Loaded),
    Account(Account),
    Accounts(Vec<Account>),
}

pub(crate) async fn run(scope: &Scope, command: Command) -> anyhow::Result<Answer> {
    let admin = scope.first();
    Ok(match command {
        Command::Status => Answer::Status(admin.status().await?),
        Command::Create { type_name, parent, pos, orientation, props } => {
            let mut entity = NewEntity::of(&type_name);
            (entity.parent, entity.pos, entity.orientation) = (parent, pos, orientation);
            entity.props = props.unwrap_or_default();
            Answer::Entity(admin.create(entity).await?)
        }
        Command::Get { id } => Answer::Entity(admin.get(id).await?),
        Command::Set { id, patch } => Answer::Entity(admin.set(id, patch).await?),
        Command::Move { id, to, pos, orientation, amount } => {
            let mut place = Destination::default();
            (place.parent, place.pos, place.orientation) = (to, pos, orientation);
            place.amount = amount;
            Answer::Entity(admin.move_entity(id, place).await?)
        }
        Command::Delete { id } => {
            admin.delete(id).await?;
            Answer::Deleted(id)
        }
        Command::Equip { id, slot, item } => Answer::Entity(admin.equip(id, &slot, item).await?),
        Command::Use { actor, target, verb } => {
            Answer::Entity(admin.use_entity(actor, target, &verb).await?)
        }
        Command::Uses { actor, target } => Answer::Uses(admin.uses(actor, target).await?),
        Command::Find { type_name, parent, near, within, text, page } => {
            let mut filter = Filter::default();
            (filter.type_name, filter.parent, filter.near) = (type_name, parent, near.zip(within));
            (filter.text, filter.after) = (text, page.after);
            let mut found = match page.limit {
                _ if scope.is_world_wide() => admin.find_everywhere(filter, page.limit).await?,
                Some(limit) => admin.find_first(filter, limit).await?,
                None => admin.find(filter).await?,
            };
            found.sort_by_key(|entity| entity.id);
            Answer::Entities(found)
        }
        Command::Sees { id, page } => Answer::Ids(page.of(admin.sees(id).await?)),
        Command::SeenBy { id, page } => Answer::Ids(page.of(admin.seen_by(id).await?)),
        Command::Why { observer, target } => Answer::Why(admin.why(observer, target).await?),
        Command::Query(query) => ask(admin, query).await?,
        Command::Account(command) => accounts::run(admin, command).await?,
        Command::Operation(operation) => Answer::Report(operations::run(scope, operation).await?),
        Command::Watch(_) | Command::Completions { .. } => {
            unreachable!("they print for themselves")
        }
        Command::Load(load) => Answer::Loaded(load.run(admin).await?),
        Command::Pause => Answer::Status(admin.pause().await?),
        Command::Resume => Answer::Status(admin.resume().await?),
        Command::Step { ticks } => Answer::Status(admin.step(ticks.into()).await?),
        Command::Backup { file } => Answer::Backup { tick: backup::take(admin, &file).await? },
    })
}

async fn ask(admin: &Admin, query: Query) -> Result<Answer, Error> {
    Ok(match query {
        Query::Ground { x, z, domain } => Answer::Ground(admin.ground(x, z, domain.holder).await?),
        Query::Ray { origin, direction, max, all, type_name, domain } => {
            let mut ray = Ray::new(origin, direction);
            (ray.max_distance, ray.all, ray.type_name) = (max, all, type_name);
            Answer::Ray(admin.cast_ray(ray, domain.holder).await?)
        }
        Query::Sphere { centre, radius, domain } => {
            Answer::Ids(admin.in_sphere(centre, radius, domain.holder).await?)
        }
        Query::Box { min, max, domain } => {
            Answer::Ids(admin.in_box(Aabb { min, max }, domain.holder).await?)
        }
        Query::Nearest { point, within, type_name, domain } => Answer::Nearest(
            admin.nearest(point, within, type_name.as_deref(), domain.holder).await?,
        ),
    })
}

/// Why a use cannot be used right now.
pub(crate) fn obstacle(terms: &Use) -> Option<String> {
    terms.refusal.as_ref().map(|refusal| match refusal {
        Error::Refused { message, .. } => message.clone(),
        other => other.to_string(),
    })
}

/// Turns bare ids into entities, for a person to read. Those deleted meanwhile are left out.
pub(crate) async fn describe_ids(admin: &Admin, answer: Answer) -> Result<Answer, Error> {
    let Answer::Ids(ids) = answer else { return Ok(answer) };
    let mut entities = Vec::with_capacity(ids.len());
    for batch in ids.chunks(LOOKUPS_AT_ONCE) {
        let lookups = batch.iter().map(|&id| {
            let admin = admin.clone();
            async move { admin.get(id).await }
        });
        for outcome in JoinSet::from_iter(lookups).join_all().await {
            match outcome {
                Err(error) if error.code() == Some(Code::NotFound) => {}
                outcome => entities.push(outcome?),
            }
        }
    }
    entities.sort_by_key(|entity| entity.id);
    Ok(Answer::Entities(entities))
}
