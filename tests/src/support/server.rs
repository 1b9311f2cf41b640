//! A `world-server` process.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use demesne_client_lib::{Admin, EntityId, Player};
use serde_json::Value;
use tempfile::TempDir;

use super::{PATIENCE, command, promptly, stderr_of_failure, stdout_of};

/// It is killed when dropped.
pub(crate) struct TestServer {
    process: Child,
    program: &'static str,
    folder: TempDir,
    pub(crate) url: String,
}

impl TestServer {
    pub(crate) fn start(args: &[&str]) -> Self {
        Self::of("world-server", TempDir::new().unwrap(), args)
    }

    /// Any program that has the commands of `world-server`, with its data and its log in `folder`.
    pub(crate) fn of(program: &'static str, folder: TempDir, args: &[&str]) -> Self {
        let (process, url) = launch(program, &folder, args);
        Self { process, program, folder, url }
    }

    pub(crate) fn blank() -> Self {
        Self::start(&["--world", "blank"])
    }

    pub(crate) fn paused_blank() -> Self {
        Self::start(&["--world", "blank", "--paused"])
    }

    /// A world of level ground at `height`, 256 m square about the origin, with cells of 1 m.
    pub(crate) fn field(height: i32, args: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let world = folder.path().join("field");
        let terrain = format!("source = 'flat'\nsize = 256\ncell-size = 1\nheight = {height}");
        fs::create_dir(&world).unwrap();
        fs::write(
            world.join("world.toml"),
            format!("format = 1\nname = 'field'\n[terrain]\n{terrain}"),
        )
        .unwrap();
        let args = [&["--world", world.to_str().unwrap()], args].concat();
        Self::of("world-server", folder, &args)
    }

    /// SIGKILLs it if it is running, and starts another on the same data.
    pub(crate) fn restart(&mut self, args: &[&str]) {
        self.kill();
        (self.process, self.url) = launch(self.program, &self.folder, args);
    }

    /// Sends a signal such as `STOP`.
    pub(crate) fn send(&self, signal: &str) {
        stdout_of(
            Command::new("sh").args(["-c", &format!("kill -s {signal} {}", self.process.id())]),
        );
    }

    /// Sends a signal such as `TERM`, and waits for the process to end.
    pub(crate) fn signal(&mut self, signal: &str) -> ExitStatus {
        self.send(signal);
        self.process.wait().unwrap()
    }

    pub(crate) fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub(crate) fn admin_token(&self) -> String {
        fs::read_to_string(self.data().join("admin.token")).unwrap().trim().to_owned()
    }

    pub(crate) async fn admin(&self) -> Admin {
        Admin::from_data_folder(self.data()).await.unwrap()
    }

    pub(crate) async fn join(&self, name: &str) -> Player {
        promptly(Player::join_as_guest(&self.url, name)).await.unwrap()
    }

    /// `world-admin` with these arguments.
    pub(crate) fn cli(&self, args: &[&str]) -> Command {
        let mut admin = command("world-admin");
        admin.arg("--data").arg(self.data()).args(args);
        admin
    }

    /// What `world-admin --json` prints.
    #[track_caller]
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&stdout_of(self.cli(&["--json"]).args(args))).unwrap()
    }

    /// The status without that of the store, which changes as it writes.
    #[track_caller]
    pub(crate) fn world_status(&self) -> Value {
        let mut status = self.json(&["status"]);
        status.as_object_mut().unwrap().remove("store");
        status
    }

    /// The id of the entity that `world-admin create` makes.
    #[track_caller]
    pub(crate) fn create(&self, args: &[&str]) -> String {
        self.json(&[&["create"], args].concat())["id"].as_str().unwrap().to_owned()
    }

    /// As [`json`](Self::json), for a line of words that may end in one JSON object.
    #[track_caller]
    pub(crate) fn run(&self, line: impl AsRef<str>) -> Value {
        let line = line.as_ref();
        let (words, object) = line.split_at(line.find('{').unwrap_or(line.len()));
        self.json(&Vec::from_iter(
            words.split_whitespace().chain(Some(object).filter(|it| !it.is_empty())),
        ))
    }

    /// Creates an entity from a type with options, and its properties.
    #[track_caller]
    pub(crate) fn make(&self, what: impl AsRef<str>, props: Value) -> EntityId {
        let made = self.run(format!("create {} --props {props}", what.as_ref()));
        made["id"].as_str().unwrap().parse().unwrap()
    }

    /// Why `world-admin` fails.
    #[track_caller]
    pub(crate) fn refusal(&self, args: &[&str]) -> String {
        stderr_of_failure(&mut self.cli(args))
    }

    pub(crate) fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Waits for it to end by itself.
    pub(crate) fn wait(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        while self.process.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "the server is still running");
            std::thread::sleep(Duration::from_millis(20));
        }
        self.process.wait().unwrap()
    }

    pub(crate) fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

fn launch(program: &str, folder: &TempDir, args: &[&str]) -> (Child, String) {
    let log = folder.path().join("log");
    let mut server = command(program);
    server
        .args(["--listen", "127.0.0.1:0", "--json", "--data"])
        .arg(folder.path().join("data"))
        .args(args);
    let mut process =
        server.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
    let Ok(ready) = serde_json::from_str::<Value>(&line) else {
        panic!("the server ended with {:?}: {}", process.wait(), fs::read_to_string(log).unwrap());
    };
    (process, ready["address"].as_str().unwrap().to_owned())
}
