//! A market with chests, a house and a post office, whose state is in records and delayed ops.

use demesne_domains::{
    Code, Context, EntityId, Error, Flow, NewEntity, Op, Record, Rules, Ruleset, Settings, State,
    TypeDeclaration, Value, Verb,
};

const POST: &str = "post";
/// What each new character carries.
pub(super) const PURSE: u64 = 100;
/// What each chest and heap starts with.
const HOARD: u64 = 50;
/// In all that [`scenery`] makes.
pub(super) const COINS_LYING: u64 = 5 * HOARD;

pub(super) fn rules(post: Post, seed: u64) -> Rules {
    let mut settings = Settings::default();
    settings.seed = seed;
    settings.players.kit = vec![coins(PURSE), NewEntity::of("sword").in_slot("hand")];
    let room = [-3, 0, -3, 3, 3, 3];
    let house = TypeDeclaration::new("house").with("domain", "physical").with("bbox", room);
    let types = [
        TypeDeclaration::new("world").with("bbox", [-9, 0, -9, 9, 9, 9]).with("rulesets", [POST]),
        TypeDeclaration::new("character").with("reach", 9).with("vis-dist", 10).with("capacity", 5),
        TypeDeclaration::new("chest").extending("container").with("vis-dist", 12),
        TypeDeclaration::new("coin").with("amount", 1),
        TypeDeclaration::new("sword"),
        TypeDeclaration::new("bag").extending("chest").with("capacity", 2),
        house.with("solid", false).with("mode", "fixed").with("entrance", [0, 0, 0]),
    ];
    let builder = Rules::builder().with_settings(settings).with_ruleset(post);
    types.into_iter().fold(builder, |builder, it| builder.with_type(it)).build().unwrap()
}

pub(super) fn scenery() -> Vec<NewEntity> {
    let chest = |x| NewEntity::of("chest").with("mode", "fixed").at([x, 0.0, 1.0]);
    let bag = NewEntity::of("bag").holding(coins(HOARD));
    vec![
        chest(-4.0).holding(coins(HOARD)).holding(bag),
        chest(5.0).holding(coins(HOARD)),
        coins(HOARD).at([0.0, 0.0, -3.0]),
        NewEntity::of("house").at([3.0, 0.0, -4.0]).holding(chest(1.0).holding(coins(HOARD))),
    ]
}

fn coins(amount: u64) -> NewEntity {
    NewEntity::of("coin").with("amount", amount as i64)
}

/// `mail` takes a stack of coins out of the world, and has it land at a random place later. `stamp`
/// counts how often each number has been stamped.
#[derive(Default)]
pub(super) struct Post {
    /// A planted bug: a parcel of an odd amount arrives, and is still counted as on its way.
    pub(super) duplicates: bool,
}

impl Ruleset for Post {
    fn name(&self) -> &str {
        POST
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let Verb::Named { name, data, .. } = &op.verb else { return Ok(Flow::Continue) };
        let number = data.as_i64().unwrap_or_default();
        match name.as_str() {
            "mail" => mail(context, op.to)?,
            "arrive" => {
                let [x, z] = [(); 2].map(|()| context.random().between(-8.0, 8.0));
                context.apply(Op::create(op.to, coins(number as u64).at([x, 0.0, z])))?;
                add(
                    context,
                    "in-transit",
                    if self.duplicates && number % 2 == 1 { 0 } else { -number },
                )?;
            }
            _ => add(context, &format!("stamp/{}/{number}", op.to), 1)?,
        }
        Ok(Flow::Handled)
    }
}

fn mail(context: &mut Context<'_>, stack: EntityId) -> Result<(), Error> {
    let (found, root) = (context.entity(stack)?, context.root().id());
    let (is_coin, amount) = (found.entity_type().is_a("coin"), found.amount() as i64);
    context.apply(Op::delete(stack))?;
    add(context, "in-transit", amount)?;
    let ticks = 1 + context.random().below(25);
    context.send_after(ticks, Op::named(root, "arrive", Value::Int(amount)))?;
    // Refusing this late has all the above undone.
    if is_coin { Ok(()) } else { Err(Error::new(Code::Forbidden, "only coins go by post")) }
}

fn add(context: &mut Context<'_>, key: &str, more: i64) -> Result<(), Error> {
    let sum = count(context, key) + more;
    context.put_record(key, Record::encode(1, &sum)?)
}

pub(super) fn count(world: &State, key: &str) -> i64 {
    world.record(POST, key).map_or(0, |record| record.decode().unwrap())
}

/// Every record of the post office.
pub(super) fn books(world: &State) -> impl Iterator<Item = (&str, i64)> {
    world.records(POST, "").map(|(key, record)| (key, record.decode().unwrap()))
}
