//! Play over gRPC-web on HTTP/1.1, as a browser does.

use demesne_protocol::v1::{self, intent::Kind};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use prost::Message;
use tokio::net::TcpStream;
use tonic::Code;

use super::talk;
use crate::support::{TestServer, promptly};

const PAGE: &str = "https://game.example";

struct Browser<'a> {
    server: &'a TestServer,
    origin: &'static str,
    token: String,
}

struct Answer {
    response: Response<Incoming>,
    unread: Vec<u8>,
}

impl<'a> Browser<'a> {
    fn at(origin: &'static str, server: &'a TestServer) -> Self {
        Self { server, origin, token: String::new() }
    }

    async fn request(&self, method: &str, rpc: &str, body: Vec<u8>) -> Response<Incoming> {
        let host = self.server.url.trim_start_matches("http://");
        let socket = TokioIo::new(TcpStream::connect(host).await.unwrap());
        let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
        tokio::spawn(connection);
        let request = Request::builder()
            .method(method)
            .uri(format!("/demesne.v1.PlayService/{rpc}"))
            .header("host", host)
            .header("origin", self.origin)
            .header("content-type", "application/grpc-web+proto")
            .header("authorization", format!("Bearer {}", self.token));
        promptly(sender.send_request(request.body(Full::<Bytes>::from(body)).unwrap()))
            .await
            .unwrap()
    }

    async fn open(&self, rpc: &str, message: impl Message) -> Answer {
        let length = (message.encoded_len() as u32).to_be_bytes();
        let body = [&[0][..], &length, &message.encode_to_vec()].concat();
        Answer { response: self.request("POST", rpc, body).await, unread: Vec::new() }
    }

    async fn log_in(&mut self) -> Result<(), Code> {
        let login =
            v1::LoginRequest { protocol_version: 1, name: "Ada".into(), password: "".into() };
        self.token = self.open("Login", login).await.next::<v1::LoginResponse>().await?.token;
        self.open("TakeCharacter", ()).await.next().await
    }

    async fn send(&self, kinds: Vec<Kind>, close: bool) -> Result<(), Code> {
        let intents = kinds.into_iter().map(|kind| v1::Intent { kind: Some(kind) }).collect();
        self.open("SendIntents", v1::SendIntentsRequest { intents, close }).await.next().await
    }
}

impl Answer {
    /// The next message, or the status that the call ended with.
    async fn next<M: Message + Default>(&mut self) -> Result<M, Code> {
        if let Some(code) = self.response.headers().get("grpc-status") {
            return Err(Code::from_bytes(code.as_bytes()));
        }
        let head = self.take(5).await;
        let bytes = self.take(u32::from_be_bytes(head[1..].try_into().unwrap()) as usize).await;
        if head[0] == 0 {
            return Ok(M::decode(&*bytes).unwrap());
        }
        let trailers = String::from_utf8(bytes).unwrap();
        let code = trailers.lines().find_map(|line| line.strip_prefix("grpc-status:")).unwrap();
        Err(Code::from_bytes(code.trim().as_bytes()))
    }

    async fn frame_that(&mut self, holds: impl Fn(&v1::Frame) -> bool) -> Result<v1::Frame, Code> {
        loop {
            let frame = self.next().await?;
            if holds(&frame) {
                return Ok(frame);
            }
        }
    }

    async fn take(&mut self, count: usize) -> Vec<u8> {
        while self.unread.len() < count {
            let piece = promptly(self.response.frame()).await.unwrap().unwrap();
            self.unread.extend(piece.into_data().unwrap());
        }
        self.unread.drain(..count).collect()
    }
}

fn eastwards(number: u64) -> Kind {
    Kind::Steer(v1::Steer { number, propel: Some([1.0, 0.0, 0.0].into()), yaw: None, paced: false })
}

#[tokio::test]
async fn a_browser_logs_in_walks_acts_and_leaves() {
    let server = TestServer::start(&["--world", "blank", "--paused", "--allow-origin", PAGE]);
    let mut browser = Browser::at(PAGE, &server);
    browser.log_in().await.unwrap();
    assert_eq!(browser.send(vec![eastwards(1)], false).await, Err(Code::FailedPrecondition));
    let mut frames = browser.open("ReceiveFrames", ()).await;
    let ada = frames.next::<v1::Frame>().await.unwrap().welcome.unwrap().character;

    // Its token expires, and its stream goes on.
    for _ in 0..32 {
        super::log_in(&server, "Ada", "").await.unwrap();
    }
    let hello = Kind::Action(v1::Action { number: 1, kind: Some(talk("hello")), seen_tick: None });
    browser.send(vec![eastwards(1), hello], false).await.unwrap();
    let replied = frames.frame_that(|frame| !frame.replies.is_empty()).await.unwrap();
    assert_eq!((replied.replies[0].number, &replied.replies[0].refusal), (1, &None));
    server.run("step 30");
    frames.frame_that(|frame| !frame.moved.is_empty()).await.unwrap();
    let x = server.run(format!("get {ada}"))["pos"][0].as_f64().unwrap();
    assert!((x - 4.0).abs() < 0.05, "a second at 4 m/s is not {x} m");

    assert_eq!(browser.send(vec![Kind::Ping(1); 65], false).await, Err(Code::ResourceExhausted));
    browser.send(Vec::new(), true).await.unwrap();
    assert_eq!(frames.frame_that(|_| false).await, Err(Code::Ok));
    assert_eq!(server.run(format!("get {ada}"))["props"]["__parked"], true);
}

#[tokio::test]
async fn a_browsers_stream_ends_on_a_malformed_intent_a_kick_or_a_closed_tab() {
    let server = TestServer::start(&["--world", "blank", "--allow-origin", "*"]);
    let mut browser = Browser::at(PAGE, &server);
    browser.log_in().await.unwrap();
    let mut frames = browser.open("ReceiveFrames", ()).await;
    browser.send(vec![eastwards(0)], false).await.unwrap();
    assert_eq!(frames.frame_that(|_| false).await, Err(Code::InvalidArgument));

    let mut frames = browser.open("ReceiveFrames", ()).await;
    frames.next::<v1::Frame>().await.unwrap();
    drop(frames);
    crate::support::eventually(async || server.run("status")["clients"] == 0).await;

    let mut frames = browser.open("ReceiveFrames", ()).await;
    server.run("kick Ada");
    assert_eq!(frames.frame_that(|_| false).await, Err(Code::PermissionDenied));
}

#[tokio::test]
async fn only_pages_from_an_allowed_origin_may_call() {
    let (closed, open) = (
        TestServer::paused_blank(),
        TestServer::start(&["--world", "blank", "--allow-origin", PAGE]),
    );
    for (server, origin, is_allowed) in
        [(&closed, PAGE, false), (&open, "https://game.example.net", false), (&open, PAGE, true)]
    {
        let mut browser = Browser::at(origin, server);
        let preflight = browser.request("OPTIONS", "Login", Vec::new()).await;
        let leave = preflight.headers().get("access-control-allow-origin");
        assert_eq!(leave.map(|it| it.to_str().unwrap()), is_allowed.then_some(origin));
        assert_eq!(browser.log_in().await.err(), (!is_allowed).then_some(Code::PermissionDenied));
        assert_eq!(server.run("accounts").as_array().unwrap().len(), usize::from(is_allowed));
    }
}
