//! `world-client` in a real window of an X server, with keys and a mouse from xdotool.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{FRUGAL, Home};
use crate::support::{PATIENCE, stdout_of};

pub(super) const SIZE: [usize; 2] = [640, 360];

/// Its processes are killed when it is dropped.
pub(super) struct Desktop {
    client: Process,
    _x_server: Process,
    display: String,
    home: Home,
    screenshots: u32,
}

struct Process(Child);

impl Desktop {
    /// The window fills the screen, and has the focus.
    pub(super) fn open(words: &str) -> Self {
        let (home, [width, height]) = (Home::new(&format!("{FRUGAL}render-scale = 0.4")), SIZE);
        let mut x_server = Command::new("Xvfb");
        x_server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        x_server.arg(format!("{width}x{height}x24")).arg("-fbdir").arg(home.0.path());
        let x_server = x_server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut x_server = Process(x_server.expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(x_server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());

        let mut client = home.client(&format!("{words} --size {width}x{height}"));
        client.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1");
        client.stderr(File::create(home.0.path().join("log")).unwrap());
        let client = Process(client.spawn().unwrap());
        let mut desktop = Self { client, _x_server: x_server, display, home, screenshots: 0 };
        desktop.until("it has drawn", |it| it.count(|pixel| pixel != [0; 3]) > 0);
        desktop.xdotool("search --name Demesne windowfocus --sync");
        desktop
    }

    pub(super) fn xdotool(&self, words: &str) {
        stdout_of(Command::new("xdotool").env("DISPLAY", &self.display).args(words.split(' ')));
    }

    /// Sends events, and waits until a frame has taken them in. The key for a screenshot goes behind
    /// them in the same queue, so its file is the sign.
    pub(super) fn send(&mut self, words: &str) {
        self.xdotool(&format!("{words} key F12"));
        self.screenshots += 1;
        let file = self.home.0.path().join(format!("screenshots/{:04}.png", self.screenshots));
        self.until("a frame is drawn", |_| file.exists());
    }

    /// The pixels on the screen whose red, green and blue pass a test.
    pub(super) fn count(&self, passes: impl Fn([u8; 3]) -> bool) -> usize {
        let dump = fs::read(self.home.0.path().join("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - SIZE[0] * SIZE[1] * 4..].as_chunks().0;
        pixels.iter().filter(|&&[blue, green, red, _]| passes([red, green, blue])).count()
    }

    #[track_caller]
    pub(super) fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            assert!(self.client.0.try_wait().unwrap().is_none(), "it ended before {what}");
            assert!(Instant::now() < deadline, "it never came true that {what}");
            std::thread::sleep(Duration::from_millis(40));
        }
    }

    /// Waits for the client to end by itself, and returns whether it did so well.
    pub(super) fn ends_well(&mut self) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while self.client.0.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(40));
        }
        self.client.0.try_wait().unwrap().is_some_and(|status| status.success())
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.home.0.disable_cleanup(true);
            eprintln!("the client's screenshots are in {}", self.home.0.path().display());
            eprintln!(
                "the client's log:\n{}",
                fs::read_to_string(self.home.0.path().join("log")).unwrap()
            );
        }
    }
}

impl Drop for Process {
    /// Xvfb removes its socket only if it is asked to stop.
    fn drop(&mut self) {
        if self.0.try_wait().is_ok_and(|ended| ended.is_none()) {
            _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            _ = self.0.wait();
        }
    }
}
