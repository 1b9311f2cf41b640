//! An admin service whose answers echo their requests, so that tests see what was sent.

use demesne_protocol::v1::{self, admin_service_server::AdminService};
use tonic::{Request, Response, Status};

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct MockAdmin;

#[tonic::async_trait]
impl AdminService for MockAdmin {
    type BackupStream = tokio_stream::Iter<std::vec::IntoIter<Result<v1::BackupPiece, Status>>>;

    /// Two pieces. The readable form ends without its second.
    async fn backup(&self, request: Request<v1::BackupRequest>) -> Answer<Self::BackupStream> {
        let piece = |data: &str, done, tick| {
            Ok(v1::BackupPiece { bytes: data.into(), done, total: 2, tick })
        };
        let mut pieces = vec![piece("back", 1, None), piece("up", 2, Some(9))];
        pieces.truncate(if request.get_ref().readable { 1 } else { 2 });
        Ok(Response::new(tokio_stream::iter(pieces)))
    }

    async fn status(&self, _: Request<v1::StatusRequest>) -> Answer<v1::WorldStatus> {
        Ok(Response::new(v1::WorldStatus { world: "mock".into(), root: 1, ..Default::default() }))
    }

    async fn create(&self, request: Request<v1::CreateRequest>) -> Answer<v1::Entity> {
        let v1::CreateRequest { r#type, parent, pos, orientation, props } = request.into_inner();
        let entity =
            v1::Entity { id: 7, r#type, parent, pos, orientation, props, ..Default::default() };
        Ok(Response::new(entity))
    }

    /// Answers with 5 MiB, which is more than tonic accepts by default.
    async fn get(&self, request: Request<v1::GetRequest>) -> Answer<v1::Entity> {
        let props = [("saga".into(), "a".repeat(5 << 20).into())].into();
        Ok(Response::new(v1::Entity { id: request.get_ref().id, props, ..Default::default() }))
    }

    async fn set(&self, request: Request<v1::SetRequest>) -> Answer<v1::Entity> {
        let v1::SetRequest { id, patch } = request.into_inner();
        Ok(Response::new(v1::Entity { id, props: patch, ..Default::default() }))
    }

    async fn r#move(&self, request: Request<v1::MoveRequest>) -> Answer<v1::Entity> {
        let v1::MoveRequest { id, to, pos, orientation, .. } = request.into_inner();
        Ok(Response::new(v1::Entity { id, parent: to, pos, orientation, ..Default::default() }))
    }

    async fn delete(&self, request: Request<v1::DeleteRequest>) -> Answer<v1::DeleteResponse> {
        Err(Status::not_found(format!("there is no entity {}", request.get_ref().id)))
    }

    async fn equip(&self, request: Request<v1::EquipRequest>) -> Answer<v1::Entity> {
        let v1::EquipRequest { id, slot, item } = request.into_inner();
        let outfit = crate::Props::from_iter(item.map(|item| (slot, v1::Value::entity(item))));
        let props = [("outfit".into(), outfit.into())].into();
        Ok(Response::new(v1::Entity { id, props, ..Default::default() }))
    }

    /// Three pages out of order: the second is empty, and the third repeats an entity.
    async fn find(&self, request: Request<v1::FindRequest>) -> Answer<v1::FindResponse> {
        let request = request.into_inner();
        let (ids, next_page) = match request.page {
            0 => (vec![9, 3], Some(70)),
            70 => (vec![], Some(20)),
            _ => (vec![5, 9], None),
        };
        let echo = |id| v1::Entity {
            id,
            r#type: request.r#type().into(),
            parent: request.parent,
            pos: request.near,
            props: [("within".into(), f64::from(request.within).into())].into(),
            ..Default::default()
        };
        let entities = ids.into_iter().map(echo).collect();
        Ok(Response::new(v1::FindResponse { entities, next_page }))
    }

    async fn sees(&self, request: Request<v1::SeesRequest>) -> Answer<v1::EntityIds> {
        Ok(Response::new(v1::EntityIds { ids: vec![1, request.get_ref().observer] }))
    }

    async fn seen_by(&self, request: Request<v1::SeenByRequest>) -> Answer<v1::EntityIds> {
        Ok(Response::new(v1::EntityIds { ids: vec![request.get_ref().target] }))
    }

    async fn why(&self, request: Request<v1::WhyRequest>) -> Answer<v1::WhyResponse> {
        let v1::WhyRequest { observer, target } = request.into_inner();
        let step = v1::SightStep { entity: target, holder: Some(observer), ..Default::default() };
        Ok(Response::new(v1::WhyResponse { visible: false, steps: vec![step] }))
    }

    async fn ground(&self, request: Request<v1::GroundRequest>) -> Answer<v1::GroundResponse> {
        let v1::GroundRequest { x, z, .. } = request.into_inner();
        let normal = Some([0.0, 1.0, 0.0].into());
        Ok(Response::new(v1::GroundResponse { height: x - z, normal, slope: 0.0 }))
    }

    async fn r#use(&self, _: Request<v1::UseRequest>) -> Answer<v1::Entity> {
        Ok(Response::new(Default::default()))
    }

    async fn uses(&self, _: Request<v1::ActorUsesRequest>) -> Answer<v1::UseList> {
        Ok(Response::new(Default::default()))
    }

    async fn ray(&self, _: Request<v1::RayRequest>) -> Answer<v1::RayResponse> {
        Ok(Response::new(Default::default()))
    }

    async fn in_sphere(&self, _: Request<v1::SphereRequest>) -> Answer<v1::EntityIds> {
        Ok(Response::new(Default::default()))
    }

    async fn in_box(&self, _: Request<v1::BoxRequest>) -> Answer<v1::EntityIds> {
        Ok(Response::new(Default::default()))
    }

    async fn nearest(&self, _: Request<v1::NearestRequest>) -> Answer<v1::NearestResponse> {
        Ok(Response::new(Default::default()))
    }

    /// Two pages of one account, each named for the page that was asked for.
    async fn list_accounts(
        &self,
        request: Request<v1::ListAccountsRequest>,
    ) -> Answer<v1::ListAccountsResponse> {
        let name = request.into_inner().page;
        let next_page = name.is_empty().then(|| "second".into());
        let accounts = vec![v1::Account { name, ..Default::default() }];
        Ok(Response::new(v1::ListAccountsResponse { accounts, next_page }))
    }

    async fn get_account(&self, _: Request<v1::AccountRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn set_role(&self, _: Request<v1::SetRoleRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn reset_password(&self, _: Request<v1::ResetPasswordRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn kick(&self, _: Request<v1::KickRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn ban(&self, _: Request<v1::SanctionRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn unban(&self, _: Request<v1::AccountRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn mute(&self, _: Request<v1::SanctionRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn unmute(&self, _: Request<v1::AccountRequest>) -> Answer<v1::Account> {
        Ok(Response::new(Default::default()))
    }

    async fn pause(&self, _: Request<v1::PauseRequest>) -> Answer<v1::WorldStatus> {
        Ok(Response::new(v1::WorldStatus { paused: true, digest: Some(0), ..Default::default() }))
    }

    async fn resume(&self, _: Request<v1::ResumeRequest>) -> Answer<v1::WorldStatus> {
        Ok(Response::new(v1::WorldStatus::default()))
    }

    async fn step(&self, request: Request<v1::StepRequest>) -> Answer<v1::WorldStatus> {
        Ok(Response::new(v1::WorldStatus { tick: request.get_ref().ticks, ..Default::default() }))
    }
}
