//! What the audit log says of each admin call. No password is in it.

use demesne_protocol::v1;
use serde_json::{Value as Json, json};

use crate::wire::props_json;

pub(super) trait Deed {
    /// The name of its command in `world-admin`, and its details.
    fn describe(&self) -> (&'static str, Json);
}

macro_rules! deeds {
    ($($request:ident($it:pat) => $action:expr, $details:tt;)*) => {$(
        impl Deed for v1::$request {
            fn describe(&self) -> (&'static str, Json) {
                let $it = self;
                ($action, json!($details))
            }
        }
    )*};
}

deeds! {
    CreateRequest(it) => "create", {
        "type": it.r#type, "in": id(it.parent), "pos": pos(it.pos),
        "orientation": turn(it.orientation),
        "props": (!it.props.is_empty()).then(|| props_json(&it.props)),
    };
    SetRequest(it) => "set", { "id": id(it.id), "patch": props_json(&it.patch) };
    MoveRequest(it) => "move", {
        "id": id(it.id), "to": id(it.to), "pos": pos(it.pos),
        "orientation": turn(it.orientation), "amount": it.amount,
    };
    DeleteRequest(it) => "delete", { "id": id(it.id) };
    EquipRequest(it) => "equip", { "id": id(it.id), "slot": it.slot, "item": id(it.item) };
    UseRequest(it) => "use", { "actor": id(it.actor), "target": id(it.target), "verb": it.verb };
    PauseRequest(_) => "pause", {};
    ResumeRequest(_) => "resume", {};
    StepRequest(it) => "step", { "ticks": it.ticks };
    BackupRequest(_) => "backup", {};
    SetRoleRequest(it) => "role", { "name": it.name, "role": role(it.role()) };
    ResetPasswordRequest(it) => if it.create { "register" } else { "reset-password" }, { "name": it.name };
    KickRequest(it) => "kick", { "name": it.name, "reason": it.reason };
}

pub(super) fn sanction(request: &v1::SanctionRequest) -> Json {
    json!({ "name": request.name, "reason": request.reason, "seconds": request.duration_s })
}

fn id(id: impl Into<Option<u64>>) -> Option<String> {
    id.into().map(|id| id.to_string())
}

fn pos(pos: Option<v1::Vec3>) -> Option<String> {
    pos.map(|v1::Vec3 { x, y, z }| format!("{x},{y},{z}"))
}

fn turn(orientation: Option<v1::Quat>) -> Option<String> {
    orientation.map(|v1::Quat { x, y, z, w }| format!("{x},{y},{z},{w}"))
}

fn role(role: v1::Role) -> String {
    role.as_str_name().trim_start_matches("ROLE_").to_lowercase().replace('_', "-")
}
