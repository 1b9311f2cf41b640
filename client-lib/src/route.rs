//! Which server a session talks to. In a world with zones that changes, and the token stays.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use demesne_protocol::SERVERS_KEY;
use demesne_protocol::v1::{self, play_service_client::PlayServiceClient};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::metadata::MetadataMap;
use tonic::{Code, Response, Status, Streaming};

use crate::connection::{AuthorisedChannel, Bearer, MAX_MESSAGE_BYTES};
use crate::{Assets, Connection, Error};

/// When it is full a new intent is refused.
pub(crate) const INTENT_BUFFER: usize = 1024;

/// Servers that disagree on who has a zone would send a client to and fro.
const MOST_HOPS: usize = 4;
/// With other servers to turn to, one that takes longer over a call is given up.
const CALL_PATIENCE: Duration = Duration::from_secs(3);
/// And one that sends no frame for this long is called, and given as long again to answer.
const SILENCE: Duration = Duration::from_secs(2);

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(3);
/// Another server has a dead one's zones within seconds.
const LONGEST_RETRY_AMONG_MANY: Duration = Duration::from_millis(800);

pub(crate) type PlayClient = PlayServiceClient<AuthorisedChannel>;

#[derive(Clone, Debug)]
pub(crate) struct Route {
    connection: Connection,
    bearer: Bearer,
    pub(crate) assets: Assets,
    /// All of the world's, as last heard, with the next to try in front.
    servers: Vec<String>,
    /// The one that failed the last call, which the next does not go to.
    failed: Option<Failed>,
    /// Retries since a stream was last heard from.
    retries: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Failed {
    Present,
    /// It could not even be reached, so the connection is still to the one before.
    Another,
}

/// The receiving half of a play stream.
pub(crate) struct Frames {
    stream: Streaming<v1::Frame>,
    /// For asking whether a silent server lives.
    probe: Option<PlayClient>,
}

impl Route {
    /// `answer` is the login's.
    pub(crate) fn new(connection: Connection, bearer: Bearer, answer: &MetadataMap) -> Self {
        let assets = Assets::new(connection.authorised(bearer.clone()));
        let servers = servers_in(answer).unwrap_or_default();
        Self { connection, bearer, assets, servers, failed: None, retries: 0 }
    }

    pub(crate) fn bearer(&self) -> &Bearer {
        &self.bearer
    }

    pub(crate) fn client(&self) -> PlayClient {
        PlayServiceClient::new(self.connection.authorised(self.bearer.clone()))
            .max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    /// Makes a call at whichever server it is for.
    pub(crate) async fn call<T, F>(
        &mut self,
        mut call: impl FnMut(PlayClient) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let mut next = self.another_server();
        for _ in 0..MOST_HOPS {
            let patience = if self.has_others() { CALL_PATIENCE } else { Duration::MAX };
            let mut tried = Failed::Another;
            let attempt = async {
                if let Some(url) = next.take().filter(|it| !self.connection.is_to(it)) {
                    self.connection = self.connection.beside(&url).await?;
                    self.assets = Assets::new(self.connection.authorised(self.bearer.clone()));
                }
                tried = Failed::Present;
                Ok(call(self.client()).await?)
            };
            let too_late = Error::Timeout { waiting_for: "the server to answer", after: patience };
            let outcome = timeout(patience, attempt).await.unwrap_or(Err(too_late));
            self.failed = outcome.as_ref().is_err_and(casts_doubt).then_some(tried);
            match outcome {
                Ok(response) => {
                    servers_in(response.metadata()).into_iter().for_each(|it| self.learn(it));
                    return Ok(response.into_inner());
                }
                Err(Error::Elsewhere { url }) => next = url,
                Err(error) => return Err(error),
            }
        }
        Err(Status::unavailable("the character's zone is changing hands; try again soon").into())
    }

    /// Both halves of a play stream. With an earlier stream's `claim`, it yields to a later login.
    pub(crate) async fn open_stream(
        &mut self,
        preferences: Option<v1::Preferences>,
        claim: Option<u64>,
    ) -> Result<(mpsc::Sender<v1::Intent>, Frames), Error> {
        let play = |mut client: PlayClient| async move {
            let (intents, outgoing) = mpsc::channel(INTENT_BUFFER);
            let first =
                preferences.map(|it| v1::Intent { kind: Some(v1::intent::Kind::Preferences(it)) });
            let mut request =
                tonic::Request::new(tokio_stream::iter(first).chain(ReceiverStream::new(outgoing)));
            if let Some(claim) = claim {
                request.metadata_mut().insert(demesne_protocol::CLAIM_KEY, claim.into());
            }
            Ok(client.play(request).await?.map(|stream| (intents, stream)))
        };
        let (intents, stream) = self.call(play).await?;
        Ok((intents, Frames { stream, probe: self.has_others().then(|| self.client()) }))
    }

    /// Waits before another stream is opened, longer each time unless the last one `was_heard`.
    pub(crate) async fn pause(&mut self, cause: &Error, was_heard: bool) {
        self.retries = if was_heard { 0 } else { (self.retries + 1).min(8) };
        self.failed = casts_doubt(cause).then(|| self.failed.unwrap_or(Failed::Present));
        if !(was_heard && matches!(cause, Error::Elsewhere { .. })) {
            let longest = if self.has_others() { LONGEST_RETRY_AMONG_MANY } else { LONGEST_RETRY };
            // Spread out, or all the clients of a restarted server would come back at once.
            let share = 0.5 + (RandomState::new().hash_one(0) % 512) as f32 / 1024.0;
            tokio::time::sleep((FIRST_RETRY * (1 << self.retries)).min(longest).mul_f32(share))
                .await;
        }
    }

    fn has_others(&self) -> bool {
        self.servers.len() > 1
    }

    /// When one server is left, those that are away may be back by the time that it fails.
    fn learn(&mut self, servers: Vec<String>) {
        self.servers.retain(|it| servers.len() < 2 && !servers.contains(it));
        self.servers.extend(servers);
    }

    fn another_server(&mut self) -> Option<String> {
        let failed = self.failed.filter(|_| self.has_others())?;
        let may_have_a_turn =
            |url: &String| failed == Failed::Another || !self.connection.is_to(url);
        let at = self.servers.iter().position(may_have_a_turn)?;
        self.servers.rotate_left(at + 1);
        self.servers.last().cloned()
    }
}

impl Frames {
    /// The next frame, or how the stream has ended. Cancel-safe.
    pub(crate) async fn next(&mut self) -> Result<v1::Frame, Error> {
        let silence = async {
            let Some(client) = &mut self.probe else { return std::future::pending().await };
            loop {
                tokio::time::sleep(SILENCE).await;
                // A refusal will do, and this call changes nothing.
                if timeout(SILENCE, client.send_intents(v1::SendIntentsRequest::default()))
                    .await
                    .is_err()
                {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            next = self.stream.message() => next?.ok_or(Error::Closed),
            () = silence => Err(Error::Disconnected { cause: "the server has gone silent".into() }),
        }
    }
}

fn casts_doubt(error: &Error) -> bool {
    let is_gone = matches!(
        error,
        Error::Unreachable { .. } | Error::Disconnected { .. } | Error::Timeout { .. }
    );
    is_gone || error.code() == Some(Code::Unavailable)
}

fn servers_in(metadata: &MetadataMap) -> Option<Vec<String>> {
    let list = metadata.get(SERVERS_KEY)?.to_str().ok()?;
    Some(list.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{DeadPort, MockServer};

    async fn route(urls: &[&str]) -> Route {
        let connection = Connection::open(urls[0]).await.unwrap();
        let mut route = connection.login_as_guest("Ada").await.unwrap().route;
        route.learn(urls.iter().map(|&it| it.to_owned()).collect());
        route
    }

    /// How many streams it asks for until one opens, after the present server has ended one.
    async fn attempts(route: &mut Route) -> usize {
        let mut cause = Error::from(Status::unavailable("the zone is not running"));
        for attempt in 1..10 {
            route.pause(&cause, true).await;
            match route.open_stream(None, None).await {
                Ok(_) => return attempt,
                Err(error) => cause = error,
            }
        }
        panic!("it never came to the server that lives: {cause}");
    }

    #[tokio::test]
    async fn a_server_that_has_failed_once_is_tried_again_when_the_others_are_dead() {
        let (live, dead) = (MockServer::start(), [DeadPort::reserve(), DeadPort::reserve()]);
        assert_eq!(attempts(&mut route(&[&live.url, &dead[0].url]).await).await, 2);
        assert_eq!(attempts(&mut route(&[&live.url, &dead[0].url, &dead[1].url]).await).await, 3);
    }

    #[tokio::test]
    async fn servers_that_were_away_are_remembered_while_only_one_is_left() {
        let (first, second) = (MockServer::start(), MockServer::start());
        let mut route = route(&[&first.url, &second.url]).await;
        route.learn(vec![first.url.clone()]);
        assert_eq!(attempts(&mut route).await, 1);
        assert!(route.connection.is_to(&second.url));
    }
}
