//! A network that fails on demand, on loopback in front of a test's own database.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use super::ScratchDatabase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Network {
    Sound,
    /// Each commit takes this much longer.
    SlowCommits(Duration),
    /// Every connection is closed, at both ends.
    Down,
    /// Whatever is sent is lost, and neither end is told of anything.
    Silent,
    /// The next commit arrives and its reply does not. Only the client's end is closed, so
    /// PostgreSQL keeps the session. The network is then sound again.
    LosesReplyToCommit,
}

pub(crate) struct Proxy {
    shared: Arc<Mutex<Shared>>,
    port: u16,
    pub(crate) url: String,
}

struct Shared {
    network: Network,
    /// Kept open, however the other end fares, until the network is down.
    sockets: Vec<TcpStream>,
    commits: u64,
}

impl Proxy {
    pub(crate) fn before(database: &ScratchDatabase) -> Self {
        let options = database.options();
        let upstream = (options.get_host().to_owned(), options.get_port());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let shared = Shared { network: Network::Sound, sockets: Vec::new(), commits: 0 };
        let shared = Arc::new(Mutex::new(shared));
        let weak = Arc::downgrade(&shared);
        thread::spawn(move || accept(&listener, &upstream, &weak));
        Self { shared, port, url: super::scratch::url_of(&options.host("127.0.0.1").port(port)) }
    }

    pub(crate) fn set(&self, network: Network) {
        let mut shared = self.shared.lock().unwrap();
        shared.network = network;
        if network == Network::Down {
            shared.sockets.drain(..).for_each(|socket| _ = socket.shutdown(Shutdown::Both));
        }
    }

    /// How many have been passed on.
    pub(crate) fn commits(&self) -> u64 {
        self.shared.lock().unwrap().commits
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.set(Network::Down);
        // Wakes the listener, to find that nothing holds its state any more.
        self.shared = Arc::new(Mutex::new(Shared {
            network: Network::Down,
            sockets: Vec::new(),
            commits: 0,
        }));
        TcpStream::connect(("127.0.0.1", self.port)).ok();
    }
}

fn accept(listener: &TcpListener, upstream: &(String, u16), weak: &Weak<Mutex<Shared>>) {
    for client in listener.incoming().flatten() {
        let Some(shared) = weak.upgrade() else { return };
        let mut shared = shared.lock().unwrap();
        if shared.network == Network::Down {
            continue;
        }
        let server = TcpStream::connect(upstream).unwrap();
        for (from, to) in [(&client, &server), (&server, &client)] {
            to.set_nodelay(true).ok();
            shared.sockets.push(to.try_clone().unwrap());
            let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
            let weak = weak.clone();
            thread::spawn(move || carry(from, to, &weak));
        }
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, weak: &Weak<Mutex<Shared>>) -> Option<()> {
    /// As PostgreSQL's protocol frames a simple query.
    const COMMIT: &[u8] = b"Q\0\0\0\x0bCOMMIT\0";
    let mut buffer = vec![0; 64 << 10];
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        let bytes = &buffer[..length];
        let network = {
            let shared = weak.upgrade()?;
            let mut shared = shared.lock().unwrap();
            let network = shared.network;
            if bytes == COMMIT && network != Network::Silent {
                shared.commits += 1;
                if network == Network::LosesReplyToCommit {
                    shared.network = Network::Sound;
                }
            }
            network
        };
        match network {
            Network::Silent => return None,
            Network::SlowCommits(delay) if bytes == COMMIT => thread::sleep(delay),
            Network::LosesReplyToCommit if bytes == COMMIT => {
                from.shutdown(Shutdown::Both).ok();
                return to.write_all(bytes).ok();
            }
            _ if length == 0 => return to.shutdown(Shutdown::Both).ok(),
            _ => {}
        }
        to.write_all(bytes).ok()?;
    }
}
