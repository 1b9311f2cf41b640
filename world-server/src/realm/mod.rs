//! The zones of a world: those that run in this process, and where the others are.

mod courier;
mod directory;
mod hosted;
mod shares;
mod steward;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError, RwLock};

use demesne_domains::{Zones, closest};
use demesne_persistence::{Card, Member, Roll, Roster, Store};
use demesne_protocol::v1;
use prost::Message;
use tokio::sync::{Notify, watch};
use tonic::Status;

pub(crate) use self::directory::{elsewhere, unreachable_store};
pub(crate) use self::hosted::{Hosted, Running, Setup};
pub(crate) use self::steward::Steward;

pub(crate) struct Realm {
    pub(crate) world_name: String,
    /// Empty if the world declares none. Its one zone is then hosted under `""`.
    pub(crate) names: Vec<String>,
    pub(crate) store: Store,
    pub(crate) card: Card,
    /// `None` with no zones.
    pub(crate) roster: Option<Roster>,
    hosted: RwLock<BTreeMap<String, Arc<Hosted>>>,
    view: watch::Sender<View>,
    /// It changes whenever a zone here has taken in letters.
    arrivals: watch::Sender<()>,
    /// Has the steward tell the other servers at once.
    news: Notify,
    naming: directory::Naming,
}

/// The other servers, as of the last beat.
#[derive(Default)]
struct View {
    roll: Roll,
    /// Those that have missed several beats.
    silent: BTreeSet<i64>,
    /// What each zone's server says of it, while that runs it.
    running: BTreeMap<String, v1::ZoneStatus>,
}

/// Where a zone runs.
pub(crate) enum Site {
    Here(Arc<Hosted>),
    There(Card),
}

impl Realm {
    pub(crate) fn new(
        world_name: String,
        names: Vec<String>,
        store: Store,
        card: Card,
        roster: Option<Roster>,
    ) -> Arc<Self> {
        let (hosted, view, arrivals, news, naming) = Default::default();
        Arc::new(Self {
            world_name,
            names,
            store,
            card,
            roster,
            hosted,
            view,
            arrivals,
            news,
            naming,
        })
    }

    pub(crate) fn has_zones(&self) -> bool {
        !self.names.is_empty()
    }

    pub(crate) fn all_hosted(&self) -> Vec<Arc<Hosted>> {
        self.hosted.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    pub(crate) fn host(&self, name: &str, zone: Option<Arc<Hosted>>) {
        let mut hosted = self.hosted.write().unwrap_or_else(PoisonError::into_inner);
        _ = match zone {
            Some(zone) => hosted.insert(name.to_owned(), zone),
            None => hosted.remove(name),
        };
        self.news.notify_one();
    }

    /// Of the zone that a caller has named, or else of the first.
    pub(crate) fn site(&self, wanted: Option<&str>) -> Result<Site, Status> {
        let name = self.resolve(wanted)?;
        if let Some(hosted) = self.hosted.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return Ok(Site::Here(hosted.clone()));
        }
        let view = self.view.borrow();
        let owner =
            view.owner(name).filter(|it| !view.silent.contains(&it.token) && it.card != self.card);
        owner.map(|it| Site::There(it.card.clone())).ok_or_else(|| {
            Status::unavailable(format!("the zone {name:?} is not running; try again soon"))
        })
    }

    /// Those that are heard from.
    pub(crate) fn addresses(&self) -> Vec<String> {
        let view = self.view.borrow();
        let heard = view.roll.members.iter().filter(|it| !view.silent.contains(&it.token));
        heard.map(|it| it.card.address.clone()).collect()
    }

    pub(crate) fn members(&self) -> Vec<Member> {
        self.view.borrow().roll.members.clone()
    }

    pub(crate) fn status(&self) -> v1::ListZonesResponse {
        let server = |card: &Card, draining| v1::ServerStatus {
            address: card.address.clone(),
            draining,
            this: *card == self.card,
        };
        if !self.has_zones() {
            let whole = |it: Arc<Hosted>| v1::ZoneStatus {
                zone: self.world_name.clone(),
                server: Some(self.card.address.clone()),
                ..it.load()
            };
            let zones = self.all_hosted().into_iter().map(whole).collect();
            return v1::ListZonesResponse { zones, servers: vec![server(&self.card, false)] };
        }
        let view = self.view.borrow();
        let zone = |name: &String| v1::ZoneStatus {
            zone: name.clone(),
            server: view.owner(name).map(|it| it.card.address.clone()),
            fence: view
                .roll
                .leases
                .iter()
                .find(|it| it.name == *name)
                .map_or(0, |it| it.fence.cast_unsigned()),
            ..view.running.get(name).cloned().unwrap_or_default()
        };
        let servers = view.roll.members.iter().map(|it| server(&it.card, it.is_draining)).collect();
        v1::ListZonesResponse { zones: self.names.iter().map(zone).collect(), servers }
    }

    /// What the zone `here` is to know of the rest.
    fn zones(&self, here: &str) -> Zones {
        let (mut zones, view) = (Zones::new(here, &self.names), self.view.borrow());
        zones.down = self
            .names
            .iter()
            .filter(|it| *it != here && !view.running.contains_key(*it))
            .cloned()
            .collect();
        zones
    }

    fn resolve(&self, wanted: Option<&str>) -> Result<&str, Status> {
        let first = self.names.first().map_or("", String::as_str);
        let wanted = wanted
            .map(str::trim)
            .filter(|it| self.has_zones() || !it.eq_ignore_ascii_case(&self.world_name));
        let Some(wanted) = wanted else { return Ok(first) };
        let found = self.names.iter().find(|it| it.eq_ignore_ascii_case(wanted));
        found.map(String::as_str).ok_or_else(|| {
            let meant = closest(wanted, self.names.iter().map(String::as_str));
            let help = meant.map_or("`world-admin zones` lists them".to_owned(), |it| {
                format!("did you mean {it:?}?")
            });
            Status::invalid_argument(format!("there is no zone {wanted:?}; {help}"))
        })
    }
}

impl View {
    fn new(roll: Roll, silent: BTreeSet<i64>) -> Self {
        let mut running = BTreeMap::new();
        for member in roll.members.iter().filter(|it| !silent.contains(&it.token)) {
            let is_its = |zone: &v1::ZoneStatus| {
                roll.leases.iter().any(|it| it.name == zone.zone && it.server == Some(member.token))
            };
            let report = v1::ListZonesResponse::decode(&*member.report).unwrap_or_default();
            running.extend(report.zones.into_iter().filter(is_its).map(|it| (it.zone.clone(), it)));
        }
        Self { roll, silent, running }
    }

    fn owner(&self, zone: &str) -> Option<&Member> {
        let token = self.roll.leases.iter().find(|it| it.name == zone)?.server?;
        self.roll.members.iter().find(|it| it.token == token)
    }
}
