use std::fs;

use tempfile::TempDir;

use super::*;
use crate::{
    Code, HAND, Quat, Value, Vec3,
    mock::{ADA, ADMIN_TOKEN, AXE, DeadPort, MockServer, ROOT},
};

async fn admin() -> Admin {
    Admin::connect(&MockServer::start().url, ADMIN_TOKEN).await.unwrap()
}

fn data_folder(server_json: &str, token: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("server.json"), server_json).unwrap();
    fs::write(folder.path().join("admin.token"), token).unwrap();
    folder
}

fn server_json(url: &str) -> String {
    format!(r#"{{"address": "{url}"}}"#)
}

#[tokio::test]
async fn a_data_folder_is_enough_even_after_a_windows_editor_saved_it() {
    let json = server_json(&MockServer::start().url);
    let folder =
        data_folder(&format!("\u{feff}{json}\r\n"), &format!("\u{feff}{ADMIN_TOKEN} \r\n"));
    let admin = Admin::from_data_folder(&folder).await.unwrap();
    let status = admin.status().await.unwrap();
    assert_eq!((status.world.as_str(), status.root), ("mock", ROOT));
}

#[tokio::test]
async fn a_folder_that_leads_to_no_server_says_why() {
    let port = DeadPort::reserve();
    let stale = server_json(&port.url);
    for (folder, cause) in [
        (TempDir::new().unwrap(), "it has no server.json"),
        (data_folder(&stale, ADMIN_TOKEN), "server.json is left from one that has stopped"),
        (data_folder("{", ADMIN_TOKEN), "server.json: it is not JSON"),
        (data_folder("[]", ADMIN_TOKEN), "it has no \"address\""),
        (data_folder(&server_json("nowhere"), ADMIN_TOKEN), "it has no port"),
        (data_folder(&stale, "\n"), "admin.token: it does not hold a token"),
        (data_folder(&stale, &"a".repeat(1 << 20)), "admin.token: it is too large"),
    ] {
        let message = Admin::from_data_folder(&folder).await.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn a_wrong_token_is_unauthenticated_and_never_printed() {
    let admin = Admin::connect(&MockServer::start().url, "guess").await.unwrap();
    assert_eq!(admin.status().await.unwrap_err().code(), Some(Code::Unauthenticated));
    assert!(!format!("{admin:?}").contains("guess"));
}

#[tokio::test]
async fn changes_reach_the_server_whole() {
    let admin = admin().await;
    let (pos, turn) = (Vec3::new(-3.0, 0.0, 4.0), Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));

    let axe = NewEntity::of("axe").inside(ROOT).at(pos).facing(turn).with("owner", ADA);
    let axe = admin.create(axe).await.unwrap();
    assert_eq!((axe.parent, axe.pos, axe.orientation), (Some(ROOT), Some(pos), turn));
    assert_eq!((axe.type_name.as_str(), axe.prop("owner")), ("axe", Some(&Value::entity(2))));

    let moved = admin.move_entity(AXE, Destination::default().inside(ADA)).await.unwrap();
    assert_eq!((moved.id, moved.parent, moved.pos), (AXE, Some(ADA), None));

    let patch = Props::from([("mass".into(), Value::NULL)]);
    assert_eq!(admin.set(AXE, patch.clone()).await.unwrap().props, patch);

    assert_eq!(admin.equip(ADA, HAND, Some(AXE)).await.unwrap().equipped(HAND), Some(AXE));
    assert_eq!(admin.equip(ADA, HAND, None).await.unwrap().equipped(HAND), None);
}

#[tokio::test]
async fn questions_and_the_clock_get_typed_answers() {
    let admin = admin().await;
    assert_eq!(admin.sees(ADA).await.unwrap(), [ROOT, ADA]);
    assert_eq!(admin.seen_by(ADA).await.unwrap(), [ADA]);
    let step = admin.why(ADA, AXE).await.unwrap().steps.remove(0);
    assert_eq!((step.holder, step.entity), (Some(ADA), AXE));
    let ground = admin.ground(5.0, 2.0, None).await.unwrap();
    assert_eq!((ground.height, ground.normal), (3.0, Vec3::Y));
    assert_eq!(admin.pause().await.unwrap().digest, Some(0));
    assert_eq!(admin.step(30).await.unwrap().tick, 30);
    assert_eq!(admin.resume().await.unwrap().digest, None);
}

#[tokio::test]
async fn find_follows_every_page_with_the_same_filter_and_sorts_by_id() {
    let filter = Filter::default().of_type("axe").inside(ROOT).near(Vec3::X, 8.0);
    let found = admin().await.find(filter).await.unwrap();
    assert_eq!(found.iter().map(|entity| entity.id.0).collect::<Vec<_>>(), [3, 5, 9]);
    for entity in found {
        assert_eq!((entity.parent, entity.pos), (Some(ROOT), Some(Vec3::X)));
        assert_eq!((entity.type_name.as_str(), entity.prop("within")), ("axe", Some(&8.0.into())));
    }
}

#[tokio::test]
async fn a_large_answer_is_accepted() {
    let entity = admin().await.get(AXE).await.unwrap();
    assert_eq!(entity.prop("saga").and_then(Value::as_str).map(str::len), Some(5 << 20));
}

#[tokio::test]
async fn a_refusal_keeps_its_code_and_message() {
    let refusal = Error::Refused { code: Code::NotFound, message: "there is no entity 4".into() };
    assert_eq!(admin().await.delete(AXE).await, Err(refusal));
}

#[tokio::test]
async fn a_backup_replaces_its_file_only_once_it_is_whole() {
    let (admin, folder) = (admin().await, TempDir::new().unwrap());
    let file = folder.path().join("world.backup");
    fs::write(&file, "older").unwrap();
    let cut = admin.backup(&file, BackupFormat::JsonLines, drop).await;
    assert!(matches!(cut, Err(Error::Disconnected { .. })));
    assert_eq!(fs::read_to_string(&file).unwrap(), "older");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    let mut done = Vec::new();
    assert_eq!(admin.backup(&file, BackupFormat::Binary, |it| done.push(it.done)).await, Ok(9));
    assert_eq!((fs::read_to_string(&file).unwrap().as_str(), &done[..]), ("backup", &[1, 2][..]));
}

#[tokio::test]
async fn accounts_are_gathered_from_every_page() {
    let server = crate::mock::MockServer::start();
    let admin = Admin::connect(&server.url, crate::mock::ADMIN_TOKEN).await.unwrap();
    let names = Vec::from_iter(admin.accounts().await.unwrap().into_iter().map(|it| it.name));
    assert_eq!(names, ["", "second"]);
}
