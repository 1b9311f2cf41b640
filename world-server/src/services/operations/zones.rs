//! The calls about zones and servers.

use demesne_protocol::v1;
use tonic::Status;

use crate::realm::{Realm, unreachable_store};

pub(super) async fn drain(
    realm: &Realm,
    v1::DrainRequest { server, undo }: v1::DrainRequest,
) -> Result<v1::DrainResponse, Status> {
    let roster = realm
        .roster
        .as_ref()
        .ok_or_else(|| Status::failed_precondition("this world has no zones to hand over"))?;
    let bare = |address: &str| {
        address.trim().trim_end_matches('/').rsplit("://").next().unwrap_or_default().to_lowercase()
    };
    let (members, wanted) = (realm.members(), server.as_deref().map(bare));
    let is_meant =
        |card: &_, address| wanted.as_ref().map_or(*card == realm.card, |it| *it == bare(address));
    let unknown =
        || Status::not_found("no server has that address; `world-admin servers` lists them");
    let member =
        members.iter().find(|it| is_meant(&it.card, &it.card.address)).ok_or_else(unknown)?;
    if !undo && members.iter().all(|it| it.is_draining || it.token == member.token) {
        return Err(Status::failed_precondition(
            "no other server could take its zones; start one first",
        ));
    }
    match roster.set_draining(member.token, !undo).await.map_err(unreachable_store)? {
        true => Ok(v1::DrainResponse { server: member.card.address.clone() }),
        false => Err(unknown()),
    }
}
