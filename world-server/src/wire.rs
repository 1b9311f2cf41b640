//! The world's values as the protocol's, and back.

use std::collections::BTreeMap;

use demesne_domains::{
    Clearance, Code, Difference, Entity, EntityId, Error, Patch, Quat, Snapshot, Use, Value, Vec3,
};
use demesne_protocol::v1::{self, value::Kind};
use serde_json::{Value as Json, json};
use tonic::Status;

use crate::folder::{Problem, Severity};

pub(crate) fn status(error: Error) -> Status {
    let code = match error.code {
        Code::Invalid => tonic::Code::InvalidArgument,
        Code::NotFound => tonic::Code::NotFound,
        Code::Forbidden => tonic::Code::PermissionDenied,
        Code::OutOfReach => tonic::Code::OutOfRange,
        Code::Duplicate => tonic::Code::AlreadyExists,
        Code::Limit => tonic::Code::ResourceExhausted,
        _ => tonic::Code::FailedPrecondition,
    };
    Status::new(code, error.to_string())
}

/// `outcome` is the entity that resulted, if the character sees one.
pub(crate) fn reply(number: u64, outcome: Result<Option<EntityId>, Status>) -> v1::Reply {
    match outcome {
        Ok(entity) => v1::Reply { number, refusal: None, entity: entity.map(|id| id.0) },
        Err(status) => v1::Reply { number, refusal: Some(refusal(&status)), entity: None },
    }
}

pub(crate) fn refusal(status: &Status) -> v1::Refusal {
    v1::Refusal { code: status.code().into(), message: status.message().to_owned() }
}

pub(crate) fn uses(actor: Entity<'_>, target: Entity<'_>) -> v1::UseList {
    let uses = target.uses(actor).into_iter().map(|terms| {
        let refusal = target.check_use(actor, &terms).err().map(|error| refusal(&status(error)));
        let Use { verb, reach, duration_s, cooldown_s, tool, .. } = terms;
        v1::Use { verb, reach, duration_s, cooldown_s, tool, refusal }
    });
    v1::UseList { uses: uses.collect() }
}

/// With every property that `reader` may see, its type's defaults included.
pub(crate) fn description(entity: &Snapshot, reader: Clearance) -> v1::Entity {
    let props = entity.props(reader).map(|(name, value)| (name.to_owned(), write_value(&value)));
    v1::Entity { props: props.collect(), ..outline(entity) }
}

/// With no properties.
pub(crate) fn outline(entity: &Snapshot) -> v1::Entity {
    let v1::Location { parent, pos, orientation, velocity, .. } = location(entity);
    let (id, r#type) = (entity.id().0, entity.entity_type().name().to_owned());
    v1::Entity { id, r#type, parent, pos, orientation, velocity, ..Default::default() }
}

pub(crate) fn location(entity: &Snapshot) -> v1::Location {
    v1::Location {
        parent: entity.parent().map(|parent| parent.0),
        pos: entity.pos().map(write_vec3),
        orientation: Some(entity.orientation())
            .filter(|&orientation| orientation != Quat::IDENTITY)
            .map(|orientation| orientation.to_array().into()),
        velocity: Some(entity.velocity())
            .filter(|&velocity| velocity != Vec3::ZERO)
            .map(write_vec3),
        teleported: false,
    }
}

pub(crate) fn write_props<'a>(
    props: impl IntoIterator<Item = (&'a str, &'a Value)>,
) -> BTreeMap<String, v1::Value> {
    props.into_iter().map(|(name, value)| (name.to_owned(), write_value(value))).collect()
}

pub(crate) fn write_value(value: &Value) -> v1::Value {
    let kind = match value {
        Value::Null => return v1::Value::NULL,
        Value::Bool(value) => Kind::Bool(*value),
        Value::Int(value) => Kind::Int(*value),
        Value::Float(value) => Kind::Float(*value),
        Value::String(text) => Kind::String(text.clone()),
        Value::Bytes(bytes) => Kind::Bytes(bytes.clone()),
        Value::List(items) => {
            Kind::List(v1::ValueList { items: items.iter().map(write_value).collect() })
        }
        Value::Map(entries) => Kind::Map(v1::ValueMap {
            entries: write_props(entries.iter().map(|(key, value)| (key.as_str(), value))),
        }),
        Value::Entity(id) => Kind::Entity(id.0),
    };
    kind.into()
}

pub(crate) fn read_patch(props: BTreeMap<String, v1::Value>) -> Patch {
    props.into_iter().map(|(name, value)| (name, read_value(value))).collect()
}

/// The decoder has bounded its depth. The world checks the rest.
pub(crate) fn read_value(value: v1::Value) -> Value {
    match value.kind {
        Some(Kind::Bool(value)) => Value::Bool(value),
        Some(Kind::Int(value)) => Value::Int(value),
        Some(Kind::Float(value)) => Value::Float(value),
        Some(Kind::String(text)) => Value::String(text),
        Some(Kind::Bytes(bytes)) => Value::Bytes(bytes),
        Some(Kind::List(list)) => Value::List(list.items.into_iter().map(read_value).collect()),
        Some(Kind::Map(map)) => Value::Map(read_patch(map.entries)),
        Some(Kind::Entity(id)) => Value::Entity(EntityId(id)),
        _ => Value::Null,
    }
}

pub(crate) fn write_vec3(vector: Vec3) -> v1::Vec3 {
    vector.to_array().into()
}

pub(crate) fn read_vec3(vector: v1::Vec3) -> Vec3 {
    Vec3::from_array(vector.into())
}

pub(crate) fn read_quat(quat: v1::Quat) -> Quat {
    Quat::from_array(quat.into())
}

/// As `world-admin` prints it, but that bytes are only counted.
pub(crate) fn json(value: &v1::Value) -> Json {
    match &value.kind {
        Some(Kind::Bool(value)) => json!(value),
        Some(Kind::Int(value)) => json!(value),
        Some(Kind::Float(value)) => json!(value),
        Some(Kind::String(text)) => json!(text),
        Some(Kind::Bytes(bytes)) => json!(format!("({} bytes)", bytes.len())),
        Some(Kind::List(list)) => list.items.iter().map(json).collect(),
        Some(Kind::Map(map)) => props_json(&map.entries),
        Some(Kind::Entity(id)) => json!({ "$entity": id.to_string() }),
        _ => Json::Null,
    }
}

pub(crate) fn props_json(props: &BTreeMap<String, v1::Value>) -> Json {
    props.iter().map(|(name, value)| (name.clone(), json(value))).collect()
}

pub(crate) fn problem(problem: &Problem) -> v1::Problem {
    v1::Problem {
        warning: problem.severity() == Severity::Warning,
        file: problem.file().to_owned(),
        line: problem.line() as u32,
        column: problem.column() as u32,
        message: problem.message().to_owned(),
        help: problem.help().map(str::to_owned),
    }
}

/// Why a call that answers with problems has done nothing, if so.
pub(crate) fn refusal_of(outcome: Result<&[v1::Problem], &Status>) -> Option<String> {
    let spell = |it: &v1::Problem| format!("{}:{}: {}", it.file, it.line, it.message);
    match outcome {
        Ok(problems) => problems.iter().find(|problem| !problem.warning).map(spell),
        Err(status) => Some(status.message().to_owned()),
    }
}

pub(crate) fn difference(difference: Difference) -> v1::Difference {
    match difference {
        Difference::Added => v1::Difference::Added,
        Difference::Changed => v1::Difference::Changed,
        Difference::Removed => v1::Difference::Removed,
    }
}

pub(crate) fn word(difference: v1::Difference) -> String {
    difference.as_str_name().trim_start_matches("DIFFERENCE_").to_lowercase()
}
