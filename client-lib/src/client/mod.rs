//! A game's connection to a world, with no async.

mod driver;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::mpsc as blocking;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use demesne_protocol::v1;
use tokio::sync::mpsc::{self, error::TryRecvError};

use self::driver::{Driver, Message};
use crate::{Action, Assets, Error, Event, Game, Steering};

/// When it is full the connection waits, and the server sends coalesced state in the end.
const MESSAGE_BUFFER: usize = 256;
const LEAVE_PATIENCE: Duration = Duration::from_secs(5);

/// Plays one character from a game loop. No method but [`leave`](Self::leave) ever waits: a thread of
/// its own keeps the connection, and makes it again when it is lost. It reads as its [`Game`].
///
/// Dropping it cuts the stream.
pub struct Client {
    game: Game,
    started: Instant,
    messages: mpsc::Receiver<Message>,
    /// Of the present stream.
    intents: Option<mpsc::Sender<v1::Intent>>,
    assets: Option<Box<Assets>>,
    ended: Option<Error>,
    /// Closes when the thread ends.
    running: blocking::Receiver<()>,
}

/// Where to play, and as whom.
#[derive(Clone)]
#[non_exhaustive]
pub struct ClientOptions {
    /// As [`Connection::open`](crate::Connection::open) takes it.
    pub address: String,
    /// As [`Connection::open_trusting`](crate::Connection::open_trusting) takes it. `None` is the
    /// public authorities.
    pub ca_file: Option<PathBuf>,
    /// The account's name.
    pub name: String,
    /// Empty for a guest. It is kept, to log in again after the server restarts.
    pub password: String,
    /// The character's name. Empty means the account's.
    pub character: String,
    /// How long to go on trying after a stream is lost; two minutes at first.
    pub reconnect_for: Duration,
    /// The budget and the range of terrain to ask for.
    pub preferences: v1::Preferences,
}

impl Client {
    /// Starts to connect. [`update`](Self::update) says if that fails, and
    /// [`is_live`](Game::is_live) when it has worked.
    pub fn connect(options: ClientOptions) -> Self {
        let ((sender, messages), (alive, running)) =
            (mpsc::channel(MESSAGE_BUFFER), blocking::channel());
        let thread = thread::Builder::new().name("demesne-client".into()).spawn(move || {
            Driver::new(options, sender).run();
            drop(alive);
        });
        let ended = thread.err().map(|error| Error::Disconnected { cause: error.to_string() });
        Self {
            game: Game::default(),
            started: Instant::now(),
            messages,
            intents: None,
            assets: None,
            ended,
            running,
        }
    }

    /// Applies what has arrived, and then does as [`Game::update`]. Call it once for each drawn frame.
    ///
    /// # Errors
    ///
    /// Once there will be no more streams: the login was refused, another login took the character
    /// over, or the server stayed away. What was seen stays readable.
    pub fn update(&mut self, steering: impl FnMut() -> Steering) -> Result<(), Error> {
        self.receive(None);
        self.advance(self.started.elapsed(), steering)
    }

    /// As [`update`](Self::update), on a clock of your own, such as a simulated display's. Frames
    /// count as arriving at `now`. Use only one of the two on a client.
    pub fn update_at(
        &mut self,
        now: Duration,
        steering: impl FnMut() -> Steering,
    ) -> Result<(), Error> {
        self.receive(Some(now));
        self.advance(now, steering)
    }

    /// The world's models and sounds, once there has been a stream. Each stream brings its own.
    pub fn assets(&self) -> Option<&Assets> {
        self.assets.as_deref()
    }

    fn receive(&mut self, now: Option<Duration>) {
        // Counted, so that a fast server cannot keep a game loop here.
        for _ in 0..MESSAGE_BUFFER {
            match self.messages.try_recv() {
                Ok(message) if self.ended.is_none() => self.absorb(message, now),
                Err(TryRecvError::Disconnected) if self.ended.is_none() => {
                    self.end(Error::Disconnected { cause: "its thread has stopped".into() });
                }
                _ => break,
            }
        }
    }

    fn advance(&mut self, now: Duration, steering: impl FnMut() -> Steering) -> Result<(), Error> {
        self.game.update(now, steering);
        self.flush();
        self.ended.clone().map_or(Ok(()), Err)
    }

    /// As [`Game::act`].
    pub fn act(&mut self, action: Action) -> Result<u64, Error> {
        self.ended.clone().map_or(Ok(()), Err)?;
        self.game.act(action).inspect(|_| self.flush())
    }

    /// As [`Game::set_blocks`].
    pub fn set_blocks(&mut self, blocks: std::sync::Arc<dyn crate::Blocks>) {
        self.game.set_blocks(blocks);
    }

    /// As [`Game::drain_events`].
    pub fn drain_events(&mut self) -> Vec<Event> {
        self.game.drain_events()
    }

    /// Leaves the world in good order, after all that was sent. It waits five seconds at most.
    pub fn leave(mut self) {
        let deadline = Instant::now() + LEAVE_PATIENCE;
        let mut is_leaving = self.intents.take().is_some();
        while is_leaving && Instant::now() < deadline {
            // The thread must not wait for room.
            while self.messages.try_recv().is_ok() {}
            let waited = self.running.recv_timeout(Duration::from_millis(10));
            is_leaving = waited == Err(blocking::RecvTimeoutError::Timeout);
        }
    }

    fn absorb(&mut self, message: Message, now: Option<Duration>) {
        match message {
            Message::Opened(intents, assets) => {
                (self.intents, self.assets) = (Some(intents), assets)
            }
            Message::Frame(frame, arrival) => {
                let arrival = now.unwrap_or(arrival.saturating_duration_since(self.started));
                let received = self.game.receive(*frame, arrival);
                received.unwrap_or_else(|error| self.end(Error::BadFrame(error)));
            }
            Message::Lost(cause) => {
                self.intents = None;
                self.game.lose_stream(cause);
            }
            Message::Ended(cause) => self.end(cause),
        }
    }

    fn end(&mut self, cause: Error) {
        self.messages.close();
        self.game.lose_stream(cause.clone());
        (self.intents, self.ended) = (None, Some(cause));
    }

    /// What a dead stream does not take is no loss: the next starts with all that matters.
    fn flush(&mut self) {
        for intent in self.game.take_intents() {
            self.intents.take_if(|intents| intents.try_send(intent).is_err());
        }
    }
}

impl Deref for Client {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

impl ClientOptions {
    /// For a guest, who plays the character named after the account.
    pub fn new(address: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            ca_file: None,
            name: name.into(),
            password: String::new(),
            character: String::new(),
            reconnect_for: Duration::from_secs(120),
            preferences: v1::Preferences::default(),
        }
    }
}

impl fmt::Debug for ClientOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ClientOptions");
        fields.field("address", &self.address).field("name", &self.name).finish_non_exhaustive()
    }
}
