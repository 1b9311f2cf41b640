//! Answers as JSON. Outside programs rely on these names.

use demesne_client_lib::{
    Description, EntityId, Use,
    admin::{SightStep, WorldStatus},
};
use serde_json::{Value as Json, json};

use crate::{
    accounts,
    commands::{self, Answer},
    props,
};

pub(crate) fn render(answer: &Answer) -> Json {
    match answer {
        Answer::Report(report) => report.json.clone(),
        Answer::Status(world) => status(world),
        Answer::Entity(one) => entity(one),
        Answer::Entities(all) => all.iter().map(entity).collect(),
        Answer::Ids(ids) => ids.iter().copied().map(id).collect(),
        Answer::Backup { tick } => json!({ "tick": tick }),
        Answer::Account(one) => accounts::json(one),
        Answer::Accounts(all) => all.iter().map(accounts::json).collect(),
        Answer::Loaded(loaded) => loaded.json(),
        Answer::Deleted(deleted) => json!({ "deleted": id(*deleted) }),
        Answer::Why(why) => json!({
            "visible": why.visible,
            "steps": why.steps.iter().map(sight_step).collect::<Json>(),
        }),
        Answer::Ground(ground) => json!({
            "height": float(ground.height),
            "normal": ground.normal.to_array().map(float),
            "slope": float(ground.slope()),
        }),
        Answer::Uses(uses) => uses.iter().map(terms).collect(),
        Answer::Ray(None) | Answer::Nearest(None) => Json::Null,
        Answer::Ray(Some(hit)) => json!({
            "entity": hit.entity.map(id),
            "distance": float(hit.distance),
            "pos": hit.pos.to_array().map(float),
            "normal": hit.normal.to_array().map(float),
        }),
        Answer::Nearest(Some(found)) => {
            json!({ "entity": id(found.entity), "distance": float(found.distance) })
        }
    }
}

fn status(status: &WorldStatus) -> Json {
    json!({
        "world": status.world,
        "root": id(status.root),
        "tick": status.tick,
        "tick_rate": status.tick_rate,
        "entities": status.entities,
        "clients": status.clients,
        "paused": status.paused,
        "overruns": status.overruns,
        "digest": status.digest.map(|digest| format!("{digest:016x}")),
        "tick_ms": { "p50": status.tick_ms_p50, "p99": status.tick_ms_p99 },
        "store": {
            "backlog_bytes": status.store.backlog_bytes,
            "backlog_limit_bytes": status.store.backlog_limit_bytes,
            "lag_ms": status.store.lag_ms,
            "trouble": status.store.trouble,
        },
    })
}

fn entity(entity: &Description) -> Json {
    json!({
        "id": id(entity.id),
        "type": entity.type_name,
        "parent": entity.parent.map(id),
        "pos": entity.pos.map(|pos| pos.to_array().map(float)),
        "orientation": entity.orientation.to_array().map(float),
        "velocity": entity.velocity.to_array().map(float),
        "props": props::map_to_json(&entity.props),
    })
}

fn terms(terms: &Use) -> Json {
    json!({
        "verb": terms.verb,
        "reach": float(terms.reach),
        "duration": float(terms.duration_s),
        "cooldown": float(terms.cooldown_s),
        "tool": terms.tool,
        "usable": terms.refusal.is_none(),
        "why_not": commands::obstacle(terms),
    })
}

fn sight_step(step: &SightStep) -> Json {
    json!({
        "entity": id(step.entity),
        "holder": step.holder.map(id),
        "domain": step.domain,
        "visible": step.visible,
        "rule": step.rule,
        "distance": step.distance.map(float),
        "radius": step.radius.map(float),
        "margin": step.margin.map(float),
    })
}

/// A string, because many JSON readers round numbers beyond 2^53.
fn id(id: EntityId) -> Json {
    id.to_string().into()
}

/// Widens through the shortest decimal form, since a cast would print 0.6 as 0.6000000238418579.
pub(crate) fn float(number: f32) -> Json {
    // Adding zero turns -0 into 0.
    json!((number + 0.0).to_string().parse::<f64>().ok())
}

#[cfg(test)]
mod tests {
    use demesne_client_lib::protocol::v1;

    use super::*;

    #[test]
    fn an_entity_has_string_ids_and_short_floats() {
        let entity = v1::Entity {
            id: u64::MAX,
            r#type: "axe".into(),
            parent: Some(1),
            pos: Some([0.6, -0.0, -25.954].into()),
            props: [("mass".into(), 2.into())].into(),
            ..Default::default()
        };
        let expected = json!({
            "id": "18446744073709551615", "type": "axe", "parent": "1",
            "pos": [0.6, 0.0, -25.954], "orientation": [0.0, 0.0, 0.0, 1.0],
            "velocity": [0.0, 0.0, 0.0], "props": { "mass": 2 },
        });
        assert_eq!(render(&Answer::Entity(entity.into())).to_string(), expected.to_string());
    }

    #[test]
    fn the_root_has_a_null_parent_and_position() {
        let root = render(&Answer::Entity(v1::Entity { id: 1, ..Default::default() }.into()));
        assert_eq!((root.get("parent"), root.get("pos")), (Some(&Json::Null), Some(&Json::Null)));
    }

    #[test]
    fn the_digest_is_sixteen_hex_digits_or_null() {
        let status = |digest| {
            let status = v1::WorldStatus { digest, tick_ms_p99: 1.5, ..Default::default() };
            render(&Answer::Status(status.into()))
        };
        assert_eq!(status(Some(0xbeef))["digest"], "000000000000beef");
        assert_eq!(status(None).get("digest"), Some(&Json::Null));
        assert_eq!(status(None)["tick_ms"], json!({ "p50": 0.0, "p99": 1.5 }));
    }

    #[test]
    fn a_step_of_sight_has_every_field_even_where_no_sphere_decided() {
        let step = v1::SightStep { entity: 4, rule: "private".into(), ..Default::default() };
        let why = v1::WhyResponse { visible: false, steps: vec![step] };
        let expected = json!({ "visible": false, "steps": [{
            "entity": "4", "holder": null, "domain": null, "visible": false, "rule": "private",
            "distance": null, "radius": null, "margin": null,
        }]});
        assert_eq!(render(&Answer::Why(why.into())), expected);
    }

    #[test]
    fn lists_of_ids_and_deletions_hold_strings() {
        assert_eq!(render(&Answer::Ids(vec![EntityId(1), EntityId(12)])), json!(["1", "12"]));
        assert_eq!(render(&Answer::Deleted(EntityId(12))), json!({ "deleted": "12" }));
    }
}
