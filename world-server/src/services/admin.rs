//! The admin service. The caller's role has been checked before any of this runs.

use std::sync::Arc;

use demesne_domains::{
    Clearance, Code, Destination, Entity, EntityId, Error, Input, NewEntity, Op, SightStep,
    Snapshot, World,
};
use demesne_protocol::v1::{self, admin_service_server::AdminService};
use tonic::{Request, Response, Status};

use super::accounts::Accounts;
use super::backups::{Backups, Pieces};
use super::deeds::{self, Deed};
use super::dispatch::zone_of;
use super::moderation::Moderation;
use super::queries;
use crate::audit::{Audit, Entry};
use crate::realm::{Hosted, Realm};
use crate::zone::Control;
use crate::{limits, wire};

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct Admin {
    realm: Arc<Realm>,
    backups: Backups,
    moderation: Moderation,
    audit: Audit,
}

impl Admin {
    pub(super) fn new(realm: Arc<Realm>, accounts: Arc<Accounts>, audit: Audit) -> Self {
        Self {
            backups: Backups::new(realm.clone()),
            moderation: Moderation(accounts, realm.clone()),
            realm,
            audit,
        }
    }

    /// Starts the audit log's entry for a call.
    fn open<T: Deed>(&self, request: Request<T>) -> (Entry, T) {
        let (action, details) = request.get_ref().describe();
        (self.audit.begin(&request, action, details), request.into_inner())
    }

    /// Makes a call that is audited.
    async fn audited<Q: Deed, A, F: Future<Output = Result<A, Status>>>(
        &self,
        request: Request<Q>,
        work: impl FnOnce(Q) -> F,
    ) -> Answer<A> {
        let (entry, request) = self.open(request);
        entry.around(work(request)).await.map(Response::new)
    }

    /// As [`audited`](Self::audited), for the calls whose request is only a name.
    async fn lift(
        &self,
        action: &str,
        request: &Request<v1::AccountRequest>,
        work: impl Future<Output = Result<v1::Account, Status>>,
    ) -> Answer<v1::Account> {
        let details = serde_json::json!({ "name": request.get_ref().name });
        self.audit.begin(request, action, details).around(work).await.map(Response::new)
    }
}

/// The calls of an admin about one zone.
impl Hosted {
    /// Returns the entity as the op left it.
    async fn edit(&self, mut entry: Entry, op: Op) -> Answer<v1::Entity> {
        let target = op.to;
        let outcome = self.zone.change(Input::Admin(op)).await;
        let result = outcome.as_ref().ok().and_then(|done| Some(done.entity.as_ref()?.id()));
        entry.note("result", result.filter(|&id| id != target).map(|id| id.to_string()));
        let entity = entry.around(async { outcome }).await?.entity.ok_or_else(|| {
            Status::not_found("it was done, and then a ruleset deleted the entity")
        })?;
        Ok(Response::new(describe(&entity)))
    }

    async fn ids(&self, id: u64, list: fn(Entity<'_>) -> Vec<EntityId>) -> Answer<v1::EntityIds> {
        let ids = self.zone.read(move |world| world.entity(EntityId(id)).map(list)).await?;
        Ok(Response::new(v1::EntityIds { ids: ids.into_iter().map(|id| id.0).collect() }))
    }

    async fn query<Q: Send + 'static, A: Send + 'static>(
        &self,
        request: Request<Q>,
        answer: fn(&World, Q) -> Result<A, Error>,
    ) -> Answer<A> {
        let request = request.into_inner();
        self.zone.read(move |world| answer(world, request)).await.map(Response::new)
    }

    async fn control(&self, control: Control) -> Answer<v1::WorldStatus> {
        let mut status = self.zone.control(control).await?;
        let health = self.journal.health();
        status.store = Some(v1::StoreStatus {
            backlog_bytes: health.backlog_bytes,
            backlog_limit_bytes: health.backlog_limit_bytes,
            lag_ms: health.lag.as_secs_f64() * 1000.0,
            trouble: health.trouble.as_deref().map(str::to_owned),
        });
        Ok(Response::new(status))
    }
}

#[tonic::async_trait]
impl AdminService for Admin {
    type BackupStream = Pieces;

    async fn status(&self, request: Request<v1::StatusRequest>) -> Answer<v1::WorldStatus> {
        let hosted = zone_of(&request)?;
        hosted.control(Control::Status).await
    }

    async fn create(&self, request: Request<v1::CreateRequest>) -> Answer<v1::Entity> {
        let hosted = zone_of(&request)?;
        let (entry, v1::CreateRequest { r#type, parent, pos, orientation, props }) =
            self.open(request);
        let mut new = NewEntity::of(r#type);
        new.pos = pos.map(wire::read_vec3);
        new.orientation = orientation.map(wire::read_quat);
        new.props = wire::read_patch(props);
        hosted.edit(entry, Op::create(parent.map_or(hosted.zone.root(), EntityId), new)).await
    }

    async fn get(&self, request: Request<v1::GetRequest>) -> Answer<v1::Entity> {
        let hosted = zone_of(&request)?;
        let id = EntityId(request.get_ref().id);
        let read = || hosted.zone.read(move |world| Ok(world.entity(id)?.snapshot()));
        let entity = hosted.read_without_missing(&self.realm, read, |_| false).await?;
        Ok(Response::new(describe(&entity)))
    }

    async fn set(&self, request: Request<v1::SetRequest>) -> Answer<v1::Entity> {
        let hosted = zone_of(&request)?;
        let (entry, v1::SetRequest { id, patch }) = self.open(request);
        hosted.edit(entry, Op::patch(EntityId(id), wire::read_patch(patch))).await
    }

    async fn r#move(&self, request: Request<v1::MoveRequest>) -> Answer<v1::Entity> {
        let hosted = zone_of(&request)?;
        let (entry, v1::MoveRequest { id, to, pos, orientation, amount }) = self.open(request);
        let mut destination = Destination::default();
        destination.parent = to.map(EntityId);
        destination.pos = pos.map(wire::read_vec3);
        destination.orientation = orientation.map(wire::read_quat);
        destination.amount = amount;
        hosted.edit(entry, Op::move_to(EntityId(id), destination)).await
    }

    async fn delete(&self, request: Request<v1::DeleteRequest>) -> Answer<v1::DeleteResponse> {
        let hosted = zone_of(&request)?;
        let (entry, v1::DeleteRequest { id }) = self.open(request);
        match entry.around(hosted.zone.change(Input::Admin(Op::delete(EntityId(id))))).await?.entity
        {
            None => Ok(Response::new(v1::DeleteResponse { deleted: id })),
            Some(_) => Err(Status::failed_precondition(format!(
                "a ruleset handled the op, and kept entity {id}"
            ))),
        }
    }

    async fn equip(&self, request: Request<v1::EquipRequest>) -> Answer<v1::Entity> {
        let hosted = zone_of(&request)?;
        let (entry, v1::EquipRequest { id, slot, item }) = self.open(request);
        hosted.edit(entry, Op::wield(EntityId(id), slot, item.map(EntityId))).await
    }

    async fn r#use(&self, request: Request<v1::UseRequest>) -> Answer<v1::Entity> {
        let hosted = zone_of(&request)?;
        let (entry, v1::UseRequest { actor, target, verb }) = self.open(request);
        let (actor, target) = (EntityId(actor), EntityId(target));
        let work = async {
            let check =
                move |world: &World| check_sees(world.entity(actor)?, world.entity(target)?);
            hosted.zone.read(check).await?;
            hosted.zone.change(Input::Admin(Op::use_as(target, verb).by(actor))).await
        };
        entry.around(work).await?;
        let actor =
            hosted.zone.read(move |world| Ok(world.entity(actor).ok().map(Entity::snapshot)));
        let gone = || Status::not_found("it was done, and then the actor was deleted");
        Ok(Response::new(describe(&actor.await?.ok_or_else(gone)?)))
    }

    async fn uses(&self, request: Request<v1::ActorUsesRequest>) -> Answer<v1::UseList> {
        let hosted = zone_of(&request)?;
        hosted
            .query(request, |world, v1::ActorUsesRequest { actor, target }| {
                let (actor, target) =
                    (world.entity(EntityId(actor))?, world.entity(EntityId(target))?);
                let mut list = wire::uses(actor, target);
                if let Err(unseen) = check_sees(actor, target) {
                    let refusal = wire::refusal(&wire::status(unseen));
                    list.uses.iter_mut().for_each(|it| it.refusal = Some(refusal.clone()));
                }
                Ok(list)
            })
            .await
    }

    async fn find(&self, request: Request<v1::FindRequest>) -> Answer<v1::FindResponse> {
        let hosted = zone_of(&request)?;
        let request = request.into_inner();
        if let Some(near) = request.near.map(wire::read_vec3).filter(|near| !near.is_finite()) {
            return Err(Status::invalid_argument(format!("the point {near} is not finite")));
        }
        if !(request.within.is_finite() && request.within >= 0.0) {
            let within = request.within;
            return Err(Status::invalid_argument(format!(
                "the distance {within} is negative or not finite"
            )));
        }
        let find = queries::find(&hosted.zone, request);
        let (found, next_page) = hosted.in_step_with_crossings(&self.realm, find).await?;
        Ok(Response::new(v1::FindResponse {
            entities: found.iter().map(describe).collect(),
            next_page,
        }))
    }

    async fn sees(&self, request: Request<v1::SeesRequest>) -> Answer<v1::EntityIds> {
        let hosted = zone_of(&request)?;
        hosted.ids(request.get_ref().observer, |observer| observer.view()).await
    }

    async fn seen_by(&self, request: Request<v1::SeenByRequest>) -> Answer<v1::EntityIds> {
        let hosted = zone_of(&request)?;
        hosted.ids(request.get_ref().target, |target| target.seen_by()).await
    }

    async fn why(&self, request: Request<v1::WhyRequest>) -> Answer<v1::WhyResponse> {
        let hosted = zone_of(&request)?;
        let v1::WhyRequest { observer, target } = request.into_inner();
        let read = move |world: &World| {
            Ok(world.entity(EntityId(observer))?.why(world.entity(EntityId(target))?))
        };
        let why = hosted.zone.read(read).await?;
        Ok(Response::new(v1::WhyResponse {
            visible: why.visible,
            steps: why.steps.into_iter().map(step).collect(),
        }))
    }

    async fn ground(&self, request: Request<v1::GroundRequest>) -> Answer<v1::GroundResponse> {
        let hosted = zone_of(&request)?;
        let v1::GroundRequest { x, z, domain } = request.into_inner();
        let holder = domain.map_or(hosted.zone.root(), EntityId);
        let ground = hosted.zone.read(move |world| world.entity(holder)?.ground(x, z)).await?;
        let normal = Some(wire::write_vec3(ground.normal));
        Ok(Response::new(v1::GroundResponse {
            height: ground.height,
            normal,
            slope: ground.slope(),
        }))
    }

    async fn ray(&self, request: Request<v1::RayRequest>) -> Answer<v1::RayResponse> {
        let hosted = zone_of(&request)?;
        hosted.query(request, queries::ray).await
    }

    async fn in_sphere(&self, request: Request<v1::SphereRequest>) -> Answer<v1::EntityIds> {
        let hosted = zone_of(&request)?;
        hosted.query(request, queries::in_sphere).await
    }

    async fn in_box(&self, request: Request<v1::BoxRequest>) -> Answer<v1::EntityIds> {
        let hosted = zone_of(&request)?;
        hosted.query(request, queries::in_box).await
    }

    async fn nearest(&self, request: Request<v1::NearestRequest>) -> Answer<v1::NearestResponse> {
        let hosted = zone_of(&request)?;
        hosted.query(request, queries::nearest).await
    }

    async fn pause(&self, request: Request<v1::PauseRequest>) -> Answer<v1::WorldStatus> {
        let hosted = zone_of(&request)?;
        self.open(request).0.around(hosted.control(Control::Pause)).await
    }

    async fn resume(&self, request: Request<v1::ResumeRequest>) -> Answer<v1::WorldStatus> {
        let hosted = zone_of(&request)?;
        self.open(request).0.around(hosted.control(Control::Resume)).await
    }

    async fn step(&self, request: Request<v1::StepRequest>) -> Answer<v1::WorldStatus> {
        let hosted = zone_of(&request)?;
        let (ticks, limit) = (request.get_ref().ticks, limits::STEP_TICKS);
        if !(1..=limit).contains(&ticks) {
            return Err(Status::invalid_argument(format!(
                "a step is from 1 to {limit} ticks, not {ticks}"
            )));
        }
        self.open(request).0.around(hosted.control(Control::Step(ticks))).await
    }

    async fn backup(&self, request: Request<v1::BackupRequest>) -> Answer<Pieces> {
        self.audited(request, |it| self.backups.start(it.readable)).await
    }

    async fn list_accounts(
        &self,
        request: Request<v1::ListAccountsRequest>,
    ) -> Answer<v1::ListAccountsResponse> {
        self.moderation.list(&request.get_ref().page).await.map(Response::new)
    }

    async fn get_account(&self, request: Request<v1::AccountRequest>) -> Answer<v1::Account> {
        self.moderation.get(&request.get_ref().name).await.map(Response::new)
    }

    async fn set_role(&self, request: Request<v1::SetRoleRequest>) -> Answer<v1::Account> {
        self.audited(request, |it| self.moderation.set_role(it)).await
    }

    async fn reset_password(
        &self,
        request: Request<v1::ResetPasswordRequest>,
    ) -> Answer<v1::Account> {
        self.audited(request, |it| self.moderation.reset_password(it)).await
    }

    async fn kick(&self, request: Request<v1::KickRequest>) -> Answer<v1::Account> {
        self.audited(request, |it| self.moderation.kick(it)).await
    }

    async fn ban(&self, request: Request<v1::SanctionRequest>) -> Answer<v1::Account> {
        let entry = self.audit.begin(&request, "ban", deeds::sanction(request.get_ref()));
        entry.around(self.moderation.ban(request.into_inner())).await.map(Response::new)
    }

    async fn unban(&self, request: Request<v1::AccountRequest>) -> Answer<v1::Account> {
        self.lift("unban", &request, self.moderation.unban(&request.get_ref().name)).await
    }

    async fn mute(&self, request: Request<v1::SanctionRequest>) -> Answer<v1::Account> {
        let entry = self.audit.begin(&request, "mute", deeds::sanction(request.get_ref()));
        entry.around(self.moderation.mute(request.into_inner())).await.map(Response::new)
    }

    async fn unmute(&self, request: Request<v1::AccountRequest>) -> Answer<v1::Account> {
        self.lift("unmute", &request, self.moderation.unmute(&request.get_ref().name)).await
    }
}

/// The world would say that there is no such entity, as it must to a player.
fn check_sees(actor: Entity<'_>, target: Entity<'_>) -> Result<(), Error> {
    if actor.sees(target) {
        return Ok(());
    }
    let message = format!("entity {} does not see entity {}", actor.id(), target.id());
    Err(Error::new(Code::Conflict, message).with_hint("`why` gives the reason"))
}

fn describe(entity: &Snapshot) -> v1::Entity {
    wire::description(entity, Clearance::Admin)
}

fn step(SightStep { entity, domain, verdict, .. }: SightStep) -> v1::SightStep {
    let (holder, domain) = domain.unzip();
    v1::SightStep {
        entity: entity.0,
        holder: holder.map(|holder| holder.0),
        domain,
        visible: verdict.allowed,
        rule: verdict.rule.to_owned(),
        distance: verdict.measure.map(|measure| measure.distance),
        radius: verdict.measure.map(|measure| measure.limit),
        margin: verdict.measure.map(|measure| measure.margin),
    }
}
