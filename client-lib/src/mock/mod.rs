//! An in-process server on a free loopback port, whose play streams the tests script.

mod admin;
mod peer;
mod play;

use std::time::Duration;

use demesne_protocol::motion::{self, Motion};
use demesne_protocol::v1::{
    self, admin_service_server::AdminServiceServer, play_service_server::PlayServiceServer,
};
use tokio::{net::TcpSocket, sync::mpsc};
use tonic::{
    Request, Status,
    transport::{Server, server::TcpIncoming},
};

pub(crate) use self::peer::Peer;
use crate::{EntityId, Player, Vec3, wire};

pub(crate) const ROOT: EntityId = EntityId(1);
pub(crate) const ADA: EntityId = EntityId(2);
pub(crate) const ROCK: EntityId = EntityId(3);
pub(crate) const AXE: EntityId = EntityId(4);

pub(crate) const ADMIN_TOKEN: &str = "admin-secret";
pub(crate) const PASSWORD: &str = "correct horse";
pub(crate) const LAST_ACTION: u64 = 41;

/// For waits that should succeed, however busy the machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// For waits that should time out.
pub(crate) const A_MOMENT: Duration = Duration::from_millis(30);

pub(crate) struct MockServer {
    pub(crate) url: String,
    peers: mpsc::UnboundedReceiver<Peer>,
}

impl MockServer {
    /// Serves until the runtime stops.
    pub(crate) fn start() -> Self {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}", incoming.local_addr().unwrap());
        let (streams, peers) = mpsc::unbounded_channel();
        let admin = AdminServiceServer::with_interceptor(admin::MockAdmin, |request| {
            require_token(&request, ADMIN_TOKEN).map(|()| request)
        });
        let router = Server::builder()
            .add_service(PlayServiceServer::new(play::MockPlay { streams }))
            .add_service(admin);
        tokio::spawn(router.serve_with_incoming(incoming.with_nodelay(Some(true))));
        Self { url, peers }
    }

    pub(crate) async fn next_peer(&mut self) -> Peer {
        self.peers.recv().await.unwrap()
    }
}

/// A port that refuses connections, held so that nothing else can listen on it.
pub(crate) struct DeadPort {
    pub(crate) url: String,
    _socket: TcpSocket,
}

impl DeadPort {
    pub(crate) fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self { url: format!("http://{}", socket.local_addr().unwrap()), _socket: socket }
    }
}

/// A player who has had the first frame and read its events, and the server's end of the stream.
pub(crate) async fn join() -> (Player, Peer) {
    let mut server = MockServer::start();
    let mut player = Player::join_as_guest(&server.url, "Ada").await.unwrap();
    player.drain_events();
    (player, server.next_peer().await)
}

/// Ada at the origin, with a rock and an axe in reach. The root's own parent is out of sight.
pub(crate) fn first_frame() -> v1::Frame {
    let entity_type = |name: &str, extends: &[&str], props: &[(&str, v1::Value)]| v1::EntityType {
        name: name.into(),
        extends: extends.iter().map(|&name| name.into()).collect(),
        props: props.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
        collider: None,
    };
    let welcome = v1::Welcome {
        character: ADA.0,
        tick_rate: 30,
        last_action: LAST_ACTION,
        epoch: 1,
        world: "mock".into(),
        claim: 1,
        zone: String::new(),
    };
    v1::Frame {
        tick: 100,
        welcome: Some(welcome),
        types: vec![
            entity_type("thing", &[], &[]),
            entity_type("character", &["thing"], &[("reach", 2.0.into())]),
            entity_type(
                "axe",
                &["tool", "thing"],
                &[("portable", true.into()), ("mass", 2.into())],
            ),
        ],
        appeared: vec![
            entity(ROOT, "thing", EntityId(999), None),
            entity(ADA, "character", ROOT, Some(Vec3::ZERO)),
            entity(ROCK, "thing", ROOT, Some(Vec3::Z)),
            entity(AXE, "axe", ROOT, Some(Vec3::X)),
        ],
        ..Default::default()
    }
}

pub(crate) fn entity(id: EntityId, kind: &str, parent: EntityId, pos: Option<Vec3>) -> v1::Entity {
    let (parent, pos) = (Some(parent.0), pos.map(wire::write_vec3));
    v1::Entity { id: id.0, r#type: kind.into(), parent, pos, ..Default::default() }
}

/// The update that puts an entity in a parent where it has no place.
pub(crate) fn reparent(id: EntityId, parent: EntityId) -> v1::EntityUpdate {
    let location = v1::Location { parent: Some(parent.0), ..Default::default() };
    v1::EntityUpdate { id: id.0, location: Some(location), ..Default::default() }
}

/// A list of one packed record.
pub(crate) fn record(id: EntityId, motion: Motion) -> Vec<u8> {
    let (mut list, mut bytes) = (Vec::new(), Vec::new());
    motion.write(&mut bytes);
    motion::append(&mut list, 0, id.0, &bytes);
    list
}

pub(crate) fn speech(text: &str) -> v1::Frame {
    let sound = v1::Sound { speaker: None, text: text.into() };
    let perception = v1::Perception { kind: Some(v1::perception::Kind::Sound(sound)) };
    v1::Frame { perceptions: vec![perception], ..Default::default() }
}

fn require_token<T>(request: &Request<T>, token: &str) -> Result<(), Status> {
    match request.metadata().get("authorization") {
        Some(header) if *header == format!("Bearer {token}") => Ok(()),
        _ => Err(Status::unauthenticated("wrong token")),
    }
}
