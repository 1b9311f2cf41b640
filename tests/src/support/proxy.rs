//! A TCP proxy on loopback that delays what passes, and can cut it or lead it elsewhere.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use demesne_domains::Random;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;

/// Each way: 150 ms there and back, give or take 30.
const DELAY_MS: (u64, u64) = (60, 30);

pub(crate) struct Proxy {
    pub(crate) url: String,
    /// The server's address, and the connections to it.
    state: Arc<Mutex<(String, JoinSet<()>)>>,
    _runtime: Runtime,
}

impl Proxy {
    pub(crate) fn to(url: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let state = Arc::new(Mutex::new((String::new(), JoinSet::new())));
        let (url_of_proxy, shared) =
            (format!("http://{}", listener.local_addr().unwrap()), state.clone());
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (target, connections) = &mut *shared.lock().unwrap();
                connections.spawn(carry(client, target.clone()));
            }
        });
        let proxy = Self { url: url_of_proxy, state, _runtime: runtime };
        proxy.cut_and_lead_to(url);
        proxy
    }

    /// What is on its way is lost.
    pub(crate) fn cut_and_lead_to(&self, url: &str) {
        *self.state.lock().unwrap() =
            (url.trim_start_matches("http://").to_owned(), JoinSet::new());
    }
}

async fn carry(client: TcpStream, target: String) {
    let Ok(server) = TcpStream::connect(target).await else { return };
    [&client, &server].into_iter().for_each(|socket| socket.set_nodelay(true).unwrap());
    let ((from_client, to_client), (from_server, to_server)) =
        (client.into_split(), server.into_split());
    tokio::join!(delay(from_client, to_server, 1), delay(from_server, to_client, 2));
}

async fn delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, seed: u64) {
    let (sender, mut chunks) = mpsc::unbounded_channel();
    let reading = async move {
        let (mut buffer, mut random) = (vec![0; 1 << 16], Random::new(seed));
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            let delay = Duration::from_millis(DELAY_MS.0 + random.below(DELAY_MS.1 + 1));
            _ = sender.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    };
    let writing = async move {
        while let Some((due, chunk)) = chunks.recv().await {
            tokio::time::sleep_until(due).await;
            _ = to.write_all(&chunk).await;
        }
    };
    tokio::join!(reading, writing);
}
