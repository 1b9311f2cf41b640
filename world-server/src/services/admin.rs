//! The admin service. The token has been checked before any of this runs.

use demesne_domains::{
    Clearance, Destination, Entity, EntityId, Error, Input, NewEntity, Op, SightStep, Snapshot,
    World,
};
use demesne_protocol::v1::{self, admin_service_server::AdminService};
use tonic::{Request, Response, Status};

use crate::zone::{Control, ZoneHandle};
use crate::{limits, wire};

/// A page of Find ends when it has this many entities, or has looked at `FIND_SCAN`, so that no
/// search holds the tick up.
const FIND_PAGE: usize = 1000;
const FIND_SCAN: usize = 20 * FIND_PAGE;

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct Admin {
    zone: ZoneHandle,
}

impl Admin {
    pub(super) fn new(zone: ZoneHandle) -> Self {
        Self { zone }
    }

    /// Returns the entity as the op left it.
    async fn edit(&self, op: Op) -> Answer<v1::Entity> {
        let entity = self.zone.change(Input::Admin(op)).await?.entity;
        let entity = entity.ok_or_else(|| {
            Status::not_found("it was done, and then a ruleset deleted the entity")
        })?;
        Ok(Response::new(describe(&entity)))
    }

    async fn ids(&self, id: u64, list: fn(Entity<'_>) -> Vec<EntityId>) -> Answer<v1::EntityIds> {
        let ids = self.zone.read(move |world| world.entity(EntityId(id)).map(list)).await?;
        Ok(Response::new(v1::EntityIds { ids: ids.into_iter().map(|id| id.0).collect() }))
    }

    async fn control(&self, control: Control) -> Answer<v1::WorldStatus> {
        self.zone.control(control).await.map(Response::new)
    }
}

#[tonic::async_trait]
impl AdminService for Admin {
    async fn status(&self, _: Request<v1::StatusRequest>) -> Answer<v1::WorldStatus> {
        self.control(Control::Status).await
    }

    async fn create(&self, request: Request<v1::CreateRequest>) -> Answer<v1::Entity> {
        let v1::CreateRequest { r#type, parent, pos, orientation, props } = request.into_inner();
        let mut new = NewEntity::of(r#type);
        new.pos = pos.map(wire::read_vec3);
        new.orientation = orientation.map(wire::read_quat);
        new.props = wire::read_patch(props);
        self.edit(Op::create(parent.map_or(self.zone.root(), EntityId), new)).await
    }

    async fn get(&self, request: Request<v1::GetRequest>) -> Answer<v1::Entity> {
        let id = EntityId(request.get_ref().id);
        let entity = self.zone.read(move |world| Ok(world.entity(id)?.snapshot())).await?;
        Ok(Response::new(describe(&entity)))
    }

    async fn set(&self, request: Request<v1::SetRequest>) -> Answer<v1::Entity> {
        let v1::SetRequest { id, patch } = request.into_inner();
        self.edit(Op::patch(EntityId(id), wire::read_patch(patch))).await
    }

    async fn r#move(&self, request: Request<v1::MoveRequest>) -> Answer<v1::Entity> {
        let v1::MoveRequest { id, to, pos, orientation } = request.into_inner();
        let mut destination = Destination::default();
        destination.parent = to.map(EntityId);
        destination.pos = pos.map(wire::read_vec3);
        destination.orientation = orientation.map(wire::read_quat);
        self.edit(Op::move_to(EntityId(id), destination)).await
    }

    async fn delete(&self, request: Request<v1::DeleteRequest>) -> Answer<v1::DeleteResponse> {
        let id = request.get_ref().id;
        match self.zone.change(Input::Admin(Op::delete(EntityId(id)))).await?.entity {
            None => Ok(Response::new(v1::DeleteResponse { deleted: id })),
            Some(_) => Err(Status::failed_precondition(format!(
                "a ruleset handled the op, and kept entity {id}"
            ))),
        }
    }

    async fn equip(&self, request: Request<v1::EquipRequest>) -> Answer<v1::Entity> {
        let v1::EquipRequest { id, slot, item } = request.into_inner();
        self.edit(Op::wield(EntityId(id), slot, item.map(EntityId))).await
    }

    async fn find(&self, request: Request<v1::FindRequest>) -> Answer<v1::FindResponse> {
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
        let (found, next_page) = self.zone.read(move |world| find(world, &request)).await?;
        Ok(Response::new(v1::FindResponse {
            entities: found.iter().map(describe).collect(),
            next_page,
        }))
    }

    async fn sees(&self, request: Request<v1::SeesRequest>) -> Answer<v1::EntityIds> {
        self.ids(request.get_ref().observer, |observer| observer.view()).await
    }

    async fn seen_by(&self, request: Request<v1::SeenByRequest>) -> Answer<v1::EntityIds> {
        self.ids(request.get_ref().target, |target| target.seen_by()).await
    }

    async fn why(&self, request: Request<v1::WhyRequest>) -> Answer<v1::WhyResponse> {
        let v1::WhyRequest { observer, target } = request.into_inner();
        let read = move |world: &World| {
            Ok(world.entity(EntityId(observer))?.why(world.entity(EntityId(target))?))
        };
        let why = self.zone.read(read).await?;
        Ok(Response::new(v1::WhyResponse {
            visible: why.visible,
            steps: why.steps.into_iter().map(step).collect(),
        }))
    }

    async fn ground(&self, request: Request<v1::GroundRequest>) -> Answer<v1::GroundResponse> {
        let v1::GroundRequest { x, z, domain } = request.into_inner();
        let holder = domain.map_or(self.zone.root(), EntityId);
        let ground = self.zone.read(move |world| world.entity(holder)?.ground(x, z)).await?;
        let normal = Some(wire::write_vec3(ground.normal));
        Ok(Response::new(v1::GroundResponse {
            height: ground.height,
            normal,
            slope: ground.slope(),
        }))
    }

    async fn pause(&self, _: Request<v1::PauseRequest>) -> Answer<v1::WorldStatus> {
        self.control(Control::Pause).await
    }

    async fn resume(&self, _: Request<v1::ResumeRequest>) -> Answer<v1::WorldStatus> {
        self.control(Control::Resume).await
    }

    async fn step(&self, request: Request<v1::StepRequest>) -> Answer<v1::WorldStatus> {
        let (ticks, limit) = (request.get_ref().ticks, limits::STEP_TICKS);
        if !(1..=limit).contains(&ticks) {
            return Err(Status::invalid_argument(format!(
                "a step is from 1 to {limit} ticks, not {ticks}"
            )));
        }
        self.control(Control::Step(ticks)).await
    }
}

fn find(world: &World, request: &v1::FindRequest) -> Result<(Vec<Snapshot>, Option<u64>), Error> {
    let wanted = request.r#type.as_ref().map(|name| world.rules().entity_type(name)).transpose()?;
    let parent = request.parent.map(|id| world.entity(EntityId(id))).transpose()?;
    // Positions compare only within one parent's frame.
    let parent = parent.or(request.near.map(|_| world.root()));
    let is_near = |entity: Entity<'_>, near| {
        entity.pos().is_some_and(|pos| pos.distance(near) <= request.within)
    };
    let matches = |&entity: &Entity<'_>| {
        parent.is_none_or(|parent| entity.parent() == Some(parent))
            && request.near.is_none_or(|near| is_near(entity, wire::read_vec3(near)))
            && wanted.is_none_or(|wanted| entity.entity_type().is_a(wanted.name()))
    };

    let (mut found, mut cursor) = (Vec::new(), Some(request.page));
    for _ in 0..FIND_SCAN / FIND_PAGE {
        let Some(from) = cursor.filter(|_| found.len() < FIND_PAGE) else { break };
        let (entities, next) = world.scan(from, FIND_PAGE);
        found.extend(entities.filter(matches).map(Entity::snapshot));
        cursor = next;
    }
    Ok((found, cursor))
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
