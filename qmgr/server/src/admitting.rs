//! The steps that local applications and clients share on their way in.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::codec::Framed;
use weir_engine::Refused;
use weir_objects::{Attr, Kind};
use weir_security::admission::{Ground, Password, Policy, Refusal};
use weir_types::{MqError, MqResult, Reason, Text};
use weir_wire::{Codec, Connect, FrameError, Greeting, Welcome};

use crate::Server;
use crate::callers::STEP_TIME_MAX;
use crate::strangers::Stranger;

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

/// `None` if none came.
pub async fn greeting<T: DeserializeOwned, S: Stream>(
    frames: &mut Framed<S, Codec<Greeting>>,
    stranger: &Stranger,
) -> Option<MqResult<T>> {
    let frame = stranger.meanwhile(timeout(STEP_TIME_MAX, frames.next())).await?.ok()??;
    if let Err(FrameError::Io(_)) = frame {
        return None;
    }
    let content = frame.and_then(|greeting| greeting.content(weir_wire::VERSION));
    Some(content.map_err(|error| Reason::ENVIRONMENT_ERROR.because(error.to_string())))
}

/// An application that has greeted us, and waits for the answer.
pub struct Applicant<S> {
    pub server: Arc<Server>,
    pub frames: Framed<S, Codec<Greeting>>,
    pub connect: Connect,
    pub policy: Arc<Policy>,
    pub stranger: Stranger,
    greeted: Instant,
}

impl<S: Stream> Applicant<S> {
    pub async fn hear(server: Arc<Server>, stream: S, stranger: Stranger) -> Option<Self> {
        let mut frames = Framed::new(stream, Codec::greeting());
        match greeting(&mut frames, &stranger).await? {
            Ok(connect) => {
                let policy = server.hub.with(|engine| weir_admin::policy(engine)).into();
                Some(Self { server, frames, connect, policy, stranger, greeted: Instant::now() })
            }
            Err(error) => {
                crate::log::refusal(format_args!(
                    "A connection from {} was refused: {error}.",
                    stranger.place
                ));
                frames.send(&Err::<Welcome, _>(error)).await.ok().and(None)
            }
        }
    }

    pub fn application(&self) -> Text<28> {
        Text::new(&self.connect.application.replace(char::is_control, "?"))
    }

    /// `None` if the caller has gone, and so gives up its turn. `check` is CHCKCLNT or CHCKLOCL.
    pub async fn password(&mut self, check: Attr) -> Option<Password> {
        let given = self.connect.credentials.take().filter(|_| self.policy.checks_passwords(check));
        let Some(credentials) = given else { return Some(Password::None) };
        tokio::select! {
                    checked = self.stranger.meanwhile(self.server.accounts.check(credentials, self.stranger.place.clone())) => checked,
                    _ = self.frames.next() => {
        crate::log::refusal(format_args!("A caller from {} hung up while its password was being checked.", self.stranger.place));
        None }
                }
    }

    pub fn raise_refusal(&self, refusal: &Refusal, user: &str) {
        let refused = if refusal.ground == Ground::Password { Refused::Password } else { Refused::Connect };
        self.server.hub.with(|engine| {
            engine.raise_not_authorized(refused, user, &self.application().to_text(), Vec::new())
        });
    }

    /// A wrong password is answered only after FAILDLAY.
    pub async fn refuse(mut self, error: MqError, password: &Password) {
        let authinfo = self.policy.authinfo.as_ref().filter(|authinfo| authinfo.kind() == Kind::IdpwOs);
        let seconds = authinfo
            .filter(|_| matches!(password, Password::Wrong(..)))
            .map_or(0, |authinfo| authinfo.number(Attr::FAILDLAY));
        let answering = async {
            sleep_until(self.greeted + Duration::from_secs(seconds as u64)).await;
            timeout(STEP_TIME_MAX, self.frames.send(&Err::<Welcome, _>(error))).await
        };
        self.stranger.meanwhile(answering).await;
    }
}

/// All that a caller hears until it has proved who it is.
pub fn bare_refusal() -> MqError {
    Reason::NOT_AUTHORIZED.because("the connection was refused, and the queue manager's log says why")
}
