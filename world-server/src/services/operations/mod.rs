//! The operations service. The caller's role has been checked before any of this runs.

mod map;
mod outlines;
mod tail;
mod zones;

use std::sync::Arc;

use demesne_domains::{EntityId, Input, Op, Passage, Rename};
use demesne_protocol::v1::{self, operations_service_server::OperationsService};
use serde_json::json;
use tonic::{Request, Response, Status};

use super::dispatch::zone_of;
use crate::audit::{Audit, Operator};
use crate::metrics::PHASES;
use crate::realm::{Hosted, Realm};
use crate::{folder, limits, wire};

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct Operations {
    pub(super) realm: Arc<Realm>,
    pub(super) audit: Audit,
}

#[tonic::async_trait]
impl OperationsService for Operations {
    async fn identify(&self, request: Request<v1::IdentifyRequest>) -> Answer<v1::Operator> {
        let operator = request.extensions().get::<Operator>().cloned();
        let Operator { name, role, .. } = operator.ok_or_else(|| Status::internal("no caller"))?;
        Ok(Response::new(v1::Operator { name, role: role.into() }))
    }

    async fn list_types(
        &self,
        request: Request<v1::ListTypesRequest>,
    ) -> Answer<v1::ListTypesResponse> {
        let hosted = zone_of(&request)?;
        let rules = hosted.zone.rules().await?;
        let types = rules.entity_types().map(|known| v1::TypeOutline {
            name: known.name().to_owned(),
            extends: known.ancestors().map(|it| it.name().to_owned()).collect(),
            props: wire::write_props(known.props()),
        });
        Ok(Response::new(v1::ListTypesResponse { types: types.collect() }))
    }

    async fn list_players(
        &self,
        request: Request<v1::ListPlayersRequest>,
    ) -> Answer<v1::ListPlayersResponse> {
        let hosted = zone_of(&request)?;
        outlines::players(&hosted.zone).await.map(Response::new)
    }

    async fn list_children(
        &self,
        request: Request<v1::ListChildrenRequest>,
    ) -> Answer<v1::Outlines> {
        let hosted = zone_of(&request)?;
        outlines::children(&hosted.zone, request.into_inner()).await.map(Response::new)
    }

    async fn outline(&self, request: Request<v1::OutlineRequest>) -> Answer<v1::Outlines> {
        let hosted = zone_of(&request)?;
        let ids = request.into_inner().ids;
        let read = || outlines::of(&hosted.zone, ids.clone());
        let has_missed = |found: &v1::Outlines| found.entities.len() < ids.len();
        hosted.read_without_missing(&self.realm, read, has_missed).await.map(Response::new)
    }

    async fn map(&self, request: Request<v1::MapRequest>) -> Answer<v1::MapResponse> {
        let hosted = zone_of(&request)?;
        map::marks(&hosted.zone, request.into_inner()).await.map(Response::new)
    }

    async fn relief(&self, request: Request<v1::ReliefRequest>) -> Answer<v1::ReliefResponse> {
        let hosted = zone_of(&request)?;
        map::relief(&hosted.zone, request.into_inner()).await.map(Response::new)
    }

    async fn tail(&self, request: Request<v1::TailRequest>) -> Answer<v1::TailResponse> {
        let hosted = zone_of(&request)?;
        tail::read(&hosted.zone, request.into_inner()).await.map(Response::new)
    }

    async fn history(&self, request: Request<v1::HistoryRequest>) -> Answer<v1::HistoryResponse> {
        let hosted = zone_of(&request)?;
        Ok(Response::new(v1::HistoryResponse {
            phases: PHASES.map(|(_, name)| name.to_owned()).into(),
            samples: hosted.metrics.samples_after(request.get_ref().after_ms),
        }))
    }

    async fn audit(&self, request: Request<v1::AuditRequest>) -> Answer<v1::AuditResponse> {
        self.audit.read(request.into_inner()).await.map(Response::new)
    }

    async fn announce(
        &self,
        request: Request<v1::AnnounceRequest>,
    ) -> Answer<v1::AnnounceResponse> {
        let hosted = zone_of(&request)?;
        let (text, limit) = (request.get_ref().text.trim(), demesne_domains::limits::TALK_BYTES);
        let announce = async {
            if text.is_empty() || text.len() > limit || text.contains(char::is_control) {
                let rule = format!("an announcement is one line of 1 to {limit} bytes");
                return Err(Status::invalid_argument(rule));
            }
            hosted.zone.announce(text.to_owned()).await
        };
        let entry = self.audit.begin(&request, "announce", json!({ "text": text }));
        Ok(Response::new(v1::AnnounceResponse { players: entry.around(announce).await? }))
    }

    async fn reload(&self, request: Request<v1::ReloadRequest>) -> Answer<v1::ReloadResponse> {
        let hosted = zone_of(&request)?;
        let v1::ReloadRequest { dry_run, rename } = request.get_ref().clone();
        let entry = (!dry_run).then(|| match &rename {
            None => self.audit.begin(&request, "reload", json!({})),
            Some(v1::Rename { property, old_name, new_name, on_type }) => {
                let what = if *property { "property" } else { "type" };
                let details = json!({ what: old_name, "to": new_name, "on": on_type });
                self.audit.begin(&request, "rename", details)
            }
        });
        let rename = rename.map(|v1::Rename { property, old_name, new_name, on_type }| {
            let [old, new] = [old_name, new_name].map(|name| name.trim().to_owned());
            match property {
                true => Rename::Property { old, new, on: on_type.map(|it| it.trim().to_owned()) },
                false => Rename::Type { old, new },
            }
        });
        hosted.reloader.reload(rename, entry).await.map(Response::new)
    }

    async fn apply(&self, request: Request<v1::ApplyRequest>) -> Answer<v1::ApplyResponse> {
        let hosted = zone_of(&request)?;
        let v1::ApplyRequest { file_name, dry_run, .. } = request.get_ref();
        let details = json!({ "file": file_name });
        let entry = (!dry_run).then(|| self.audit.begin(&request, "apply", details));
        let outcome = hosted.place(request.into_inner()).await;
        if let Some(mut entry) = entry {
            if let Some(done) = outcome.as_ref().ok().filter(|done| done.applied) {
                let change =
                    |it: &v1::Placing| format!("{} {}", wire::word(it.difference()), it.key);
                entry.note("group", &*done.group);
                entry.note("changes", Vec::from_iter(done.changes.iter().map(change)));
            }
            let refusal = wire::refusal_of(outcome.as_ref().map(|done| &done.problems[..]));
            entry.end(refusal.as_deref()).await;
        }
        outcome.map(Response::new)
    }

    async fn list_zones(&self, _: Request<v1::ListZonesRequest>) -> Answer<v1::ListZonesResponse> {
        Ok(Response::new(self.realm.status()))
    }

    async fn drain(&self, request: Request<v1::DrainRequest>) -> Answer<v1::DrainResponse> {
        let v1::DrainRequest { server, undo } = request.get_ref();
        let details =
            json!({ "server": server.as_ref().unwrap_or(&self.realm.card.address), "undo": undo });
        let entry = self.audit.begin(&request, "drain", details);
        entry.around(zones::drain(&self.realm, request.into_inner())).await.map(Response::new)
    }

    async fn travel(&self, request: Request<v1::TravelRequest>) -> Answer<v1::TravelResponse> {
        let (hosted, v1::TravelRequest { id, zone, pos }) = (zone_of(&request)?, request.get_ref());
        let (id, mut passage) = (EntityId(*id), Passage::to(zone));
        passage.pos = pos.map(wire::read_vec3);
        let entry =
            self.audit.begin(&request, "travel", json!({ "id": id.to_string(), "to": zone }));
        entry.around(hosted.zone.change(Input::Admin(Op::travel(id, passage)))).await?;
        Ok(Response::new(v1::TravelResponse {}))
    }
}

impl Hosted {
    async fn place(&self, request: v1::ApplyRequest) -> Result<v1::ApplyResponse, Status> {
        let v1::ApplyRequest { mut file_name, file, dry_run } = request;
        file_name.truncate(file_name.floor_char_boundary(limits::SHOWN_BYTES));
        let rules = self.zone.rules().await?;
        let read =
            tokio::task::spawn_blocking(move || folder::read_group(file_name, &file, &rules));
        let file = read.await.map_err(super::accounts::internal)?;
        let problems = file.problems.iter().map(wire::problem).collect();
        let mut response = v1::ApplyResponse { problems, ..Default::default() };
        let Some(mut group) = file.group.clone() else { return Ok(response) };

        group.is_dry_run = dry_run;
        let (name, members) = (group.name.clone(), group.members.len());
        let input = Input::Place(Box::new(group));
        let placed =
            if dry_run { self.zone.query(input).await } else { self.zone.change(input).await };
        let placings = match placed {
            Ok(outcome) => outcome.placings,
            Err(status) => {
                response.problems.push(wire::problem(&file.blame(status.message()).ok_or(status)?));
                return Ok(response);
            }
        };
        response.changes = Vec::from_iter(placings.into_iter().map(|placing| v1::Placing {
            key: placing.key,
            difference: wire::difference(placing.difference).into(),
            entity: placing.entity.map(|id| id.0),
            fields: placing.fields,
        }));
        let kept = response.changes.iter().filter(|it| it.difference() != v1::Difference::Removed);
        let unchanged = (members - kept.count()) as u64;
        Ok(v1::ApplyResponse { applied: !dry_run, group: name, unchanged, ..response })
    }
}
