//! Client connections over TCP, through a SVRCONN channel.

use std::net::IpAddr;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;
use weir_channel::State;
use weir_engine::{Caller, Origin};
use weir_objects::{Attr, Kind, Object};
use weir_security::admission::{Admission, Arrival, Ground, Password, Refusal, check_room};
use weir_tls::Link;
use weir_types::Reason;
use weir_wire::ClientHello;

use crate::admitting::{Applicant, Stream, bare_refusal};
use crate::applications::{self, Limits};
use crate::channels::{Channels, Partner, auto_definition, events};
use crate::commands::ServerHost;
use crate::strangers::Stranger;
use crate::{Server, log};

pub trait OverTcp: Stream {
    fn tcp(&self) -> &TcpStream;
}

impl OverTcp for TcpStream {
    fn tcp(&self) -> &TcpStream {
        self
    }
}

impl OverTcp for TlsStream<TcpStream> {
    fn tcp(&self) -> &TcpStream {
        self.get_ref().0
    }
}

pub async fn serve(
    server: Arc<Server>,
    stream: impl OverTcp,
    address: IpAddr,
    link: Option<Link>,
    stranger: Stranger,
) {
    let Some(mut applicant) = Applicant::hear(server, stream, stranger).await else { return };
    let Some(hello) = applicant.connect.client.take() else { return };
    if link.is_none() && (!address.is_loopback() || applicant.connect.credentials.is_some()) {
        log::refusal(format_args!(
            "A client at {address} was refused: it may leave out TLS only on loopback, and with no password."
        ));
        return applicant.refuse(bare_refusal(), &Password::None).await;
    }
    let here = applicant.server.folder.name;
    if !hello.qmgr.is_blank() && hello.qmgr != here {
        log::refusal(format_args!(
            "A client at {address} was refused: it asked for queue manager {}.",
            hello.qmgr
        ));
        let error = Reason::Q_MGR_NAME_ERROR.because(format!("that is not queue manager {}", hello.qmgr));
        return applicant.refuse(error, &Password::None).await;
    }
    let Some(password) = applicant.password(Attr::CHCKCLNT).await else { return };
    let (host, policy) = (ServerHost(Arc::clone(&applicant.server)), Arc::clone(&applicant.policy));
    let (arrival, admitted, hello, password) = crate::blocking(move || {
        let (mut arrival, mut admission) =
            (weir_admin::arrival(&host, &policy, hello.channel, address, link), Admission::new(&policy));
        let is_proved = arrival.peer().is_some() || matches!(password, Password::Right(_));
        let is_proposed = is_proved && auto_definition::propose(&host, &mut arrival, Kind::Svrconn);
        let admitted = admission
            .client(&arrival, &hello.user, &password, |user| host.0.accounts.look_up(user).is_administrator);
        events::warn(&host.0, &arrival, &admission.warnings);
        if is_proposed && admitted.is_ok() {
            auto_definition::keep(&host.0, &arrival);
        }
        (arrival, admitted, hello, password)
    })
    .await;
    // No other client can take the last place between this check and the registration.
    let admitted = admitted.and_then(|user| {
        let channel = Arc::clone(arrival.channel.as_ref().expect("it was admitted"));
        let is_limited = !channel.is_default(Attr::MAXINST) || !channel.is_default(Attr::MAXINSTC);
        let others = if is_limited { applicant.server.channels.addresses(arrival.name) } else { Vec::new() };
        check_room(&channel, &applicant.stranger.place, &others).map(|()| (user, channel))
    });
    match admitted {
        Ok((user, channel)) => run(applicant, &channel, &hello, arrival.link, user, password).await,
        Err(refusal) => refuse(applicant, &arrival, &hello.user, refusal, &password).await,
    }
}

async fn run(
    applicant: Applicant<impl OverTcp>,
    channel: &Object,
    hello: &ClientHello,
    link: Option<Link>,
    user: String,
    password: Password,
) {
    let (server, name) = (Arc::clone(&applicant.server), channel.object_name());
    let (address, application) = (applicant.stranger.place.clone(), applicant.application());
    let lengths = [channel.number(Attr::MAXMSGL) as u32, hello.message_bytes_max];
    let limits = Limits {
        heartbeat_seconds: weir_wire::agreed_heartbeat(
            channel.number(Attr::HBINT) as u32,
            hello.heartbeat_seconds,
        ),
        message_bytes_max: lengths.into_iter().filter(|&length| length > 0).min().unwrap_or(u32::MAX),
        idle_seconds: channel.number(Attr::DISCINT) as u32,
    };
    if crate::listeners::tune(applicant.frames.get_ref().tcp(), limits.heartbeat_seconds).is_err() {
        return;
    }
    let partner =
        Partner { link, address: address.clone(), user: user.clone(), client: Some((application, limits)) };
    let registration =
        Channels::register(&server, name, Some(partner)).expect("a SVRCONN may have many instances");
    registration.instance.status.lock().state = State::Running;
    let caller = Caller {
        origin: Origin::User(user.into()),
        application,
        process_id: 0,
        channel: Some((name, address)),
        is_application: true,
    };
    applications::serve(applicant, caller, password, limits, Some(Arc::clone(&registration.instance))).await;
}

async fn refuse(
    applicant: Applicant<impl Stream>,
    arrival: &Arrival,
    asserted: &str,
    refusal: Refusal,
    password: &Password,
) {
    let user = match password {
        Password::Right(user) | Password::Wrong(user, _) => user,
        Password::None => arrival.peer().and_then(|peer| peer.user()).unwrap_or(asserted),
    };
    let id = match refusal.ground {
        Ground::BlockedUser => "AMQ9776E",
        Ground::NoAccess => "AMQ9777E",
        Ground::Password => "AMQ5534E",
        _ => "AMQ9999E",
    };
    let (name, address, application) = (arrival.name, arrival.address, applicant.application());
    log::refusal(format_args!(
        "{id}: Client {application:?} at {address}, as user {user:?}, was refused on channel {name}: {}.",
        refusal.cause
    ));
    if matches!(refusal.ground, Ground::Password | Ground::Unproved) {
        applicant.raise_refusal(&refusal, user);
    }
    events::raise_refusal(&applicant.server, arrival, refusal.ground, user);
    let is_known = match password {
        Password::Wrong(..) => false,
        Password::Right(_) => true,
        Password::None => arrival.peer().is_some() || applicant.policy.credulity().is_some(),
    };
    // Only a client that was let in can find a channel full.
    let is_full = matches!(refusal.ground, Ground::Instances | Ground::InstancesOfClient);
    let error = if is_known || is_full { refusal.reason.because(refusal.cause) } else { bare_refusal() };
    applicant.refuse(error, password).await;
}
