//! MQCONN, MQCONNX and MQDISC.

use std::cell::RefCell;
use std::thread;

use weir_client::{Binding, Call, ClientChannel, Connector, MqResult, Reconnect};

use crate::abi::*;
use crate::connection::{Connection, Sharing};
use crate::outcome::{Warning, ensure, ensure_options, fail};
use crate::pointer::{Plain, Pointer};
use crate::{process, properties};

const SHARING: i32 = MQCNO_HANDLE_SHARE_NONE | MQCNO_HANDLE_SHARE_BLOCK | MQCNO_HANDLE_SHARE_NO_BLOCK;
const BINDING: i32 = MQCNO_CLIENT_BINDING | MQCNO_LOCAL_BINDING;
const RECONNECTION: i32 = MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR | MQCNO_RECONNECT_DISABLED;
const WITHOUT_EFFECT: i32 = MQCNO_FASTPATH_BINDING
    | MQCNO_SHARED_BINDING
    | MQCNO_ISOLATED_BINDING
    | MQCNO_ACCOUNTING_MQI_ENABLED
    | MQCNO_ACCOUNTING_MQI_DISABLED
    | MQCNO_ACCOUNTING_Q_ENABLED
    | MQCNO_ACCOUNTING_Q_DISABLED
    | MQCNO_ACTIVITY_TRACE_ENABLED
    | MQCNO_ACTIVITY_TRACE_DISABLED
    | MQCNO_ALL_CONVS_SHARE
    | MQCNO_NO_CONV_SHARING
    | MQCNO_CD_FOR_OUTPUT_ONLY
    | MQCNO_USE_CD_SELECTION
    | MQCNO_GENERATE_CONN_TAG;

thread_local! {
    static UNSHARED: RefCell<Unshared> = RefCell::default();
}

/// The connections that are this thread's alone, and how each was asked for.
#[derive(Default)]
struct Unshared(Vec<(String, i32)>);

impl Drop for Unshared {
    /// Backs out their work. The main thread's stay, since an `atexit` handler may yet commit it.
    fn drop(&mut self) {
        for connection in self
            .0
            .iter()
            .filter(|_| !process::is_main_thread())
            .flat_map(|(_, handle)| Connection::get(*handle))
        {
            connection.callbacks.stop();
            forget(&connection);
        }
    }
}

pub fn mqconn(qmgr: Pointer<u8>, handle: Pointer<i32>) -> MqResult<Warning> {
    handle.set(MQHC_UNUSABLE_HCONN);
    connect(connector(qmgr, MQCNO_NONE)?, MQCNO_NONE, handle)
}

pub fn mqconnx(qmgr: Pointer<u8>, place: Pointer<MQCNO>, handle: Pointer<i32>) -> MqResult<Warning> {
    handle.set(MQHC_UNUSABLE_HCONN);
    let options = place.read(MQRC_CNO_ERROR)?;
    ensure_options(options.Options, SHARING | BINDING | RECONNECTION | WITHOUT_EFFECT)?;
    let is_consistent =
        [SHARING, BINDING, RECONNECTION].iter().all(|kind| (options.Options & kind).count_ones() <= 1);
    ensure(is_consistent, MQRC_OPTIONS_ERROR, "two of the options contradict each other")?;
    let warning =
        connect(configure(connector(qmgr, options.Options)?, &options, place)?, options.Options, handle)?;
    if options.Version >= MQCNO_VERSION_5 {
        let id = Connection::get(handle.get().unwrap_or_default())?.link.lock().session.connection_id();
        let mut options = place.update(MQRC_CNO_ERROR)?;
        options.ConnectionId = [0; 24];
        options.ConnectionId[16..].copy_from_slice(&id.to_be_bytes());
    }
    Ok(warning)
}

fn connect(connector: Connector, options: i32, handle: Pointer<i32>) -> MqResult<Warning> {
    handle.required(MQRC_HCONN_ERROR, "Hconn")?;
    let sharing = match options & SHARING {
        MQCNO_HANDLE_SHARE_BLOCK => Sharing::Block,
        MQCNO_HANDLE_SHARE_NO_BLOCK => Sharing::NoBlock,
        _ => Sharing::None(thread::current().id()),
    };
    let request = format!("{connector:?}");
    let is_unshared = matches!(sharing, Sharing::None(_));
    // A thread that is ending has lost its list, and may still connect.
    let existing = UNSHARED.try_with(|own| {
        let own = &mut own.borrow_mut().0;
        own.retain(|(_, handle)| Connection::get(*handle).is_ok());
        let is_usable =
            |handle| Connection::get(handle).is_ok_and(|connection| !connection.callbacks.has_ended());
        own.iter()
            .find(|(asked, handle)| is_unshared && *asked == request && is_usable(*handle))
            .map(|(_, handle)| *handle)
    });
    if let Ok(Some(existing)) = existing {
        handle.set(existing);
        return Ok(Warning::new(MQRC_ALREADY_CONNECTED, "this thread has that connection already"));
    }
    let new = Connection::add(connector, sharing)?;
    if is_unshared {
        let _ending = UNSHARED.try_with(|own| own.borrow_mut().0.push((request, new)));
    }
    handle.set(new);
    Ok(Warning::default())
}

fn connector(qmgr: Pointer<u8>, options: i32) -> MqResult<Connector> {
    let name = qmgr
        .required(MQRC_Q_MGR_NAME_ERROR, "the queue manager's name")?
        .string(MQ_Q_MGR_NAME_LENGTH as usize);
    let binding = match (options & BINDING, std::env::var("MQ_CONNECT_TYPE").as_deref()) {
        (MQCNO_LOCAL_BINDING, _) if process::is_client_only() => {
            return Err(fail(MQRC_OPTIONS_ERROR, "libmqic connects only as a client: link with libmqm"));
        }
        _ if process::is_client_only() => Binding::Client,
        (MQCNO_CLIENT_BINDING, _) | (0, Ok("CLIENT")) => Binding::Client,
        (MQCNO_LOCAL_BINDING, _) | (0, Ok("LOCAL" | "STANDARD" | "FASTPATH")) => Binding::Local,
        _ => Binding::Either,
    };
    let connector = Connector::new(&String::from_utf8_lossy(name.bytes())).binding(binding);
    Ok(match options & RECONNECTION {
        MQCNO_RECONNECT => connector.reconnect(Reconnect::Yes),
        MQCNO_RECONNECT_Q_MGR => connector.reconnect(Reconnect::Qmgr),
        MQCNO_RECONNECT_DISABLED => connector.reconnect(Reconnect::Disabled),
        _ => connector,
    })
}

/// Text given by a pointer or an offset, and a length.
fn text<S: Plain>(
    structure: Pointer<S>,
    (start, offset, length): (Pointer<u8>, i32, i32),
    reason: i32,
) -> MqResult<String> {
    let buffer = start.or_offset(structure, offset).buffer_or_string(length, (reason, reason))?;
    let text = str::from_utf8(buffer.bytes()).map_err(|_| fail(reason, "a string is not in UTF-8"))?;
    Ok(text.trim_end_matches('\0').into())
}

fn configure(mut connector: Connector, options: &MQCNO, place: Pointer<MQCNO>) -> MqResult<Connector> {
    let definition = options.ClientConnPtr.or_offset(place, options.ClientConnOffset).cast::<MQCD>();
    if !definition.is_null() && options.Options & MQCNO_CD_FOR_OUTPUT_ONLY == 0 {
        connector = with_channel(connector, definition)?;
    }
    let table =
        text(place, (options.CCDTUrlPtr, options.CCDTUrlOffset, options.CCDTUrlLength), MQRC_CCDT_URL_ERROR)?;
    if !table.is_empty() {
        connector = connector.table(&table);
    }
    if !options.ApplName.is_blank() {
        connector = connector.application(&options.ApplName.to_text());
    }
    let tls = options.SSLConfigPtr.or_offset(place, options.SSLConfigOffset);
    if !tls.is_null() {
        connector = with_keys(connector, &tls.read(MQRC_SCO_ERROR)?)?;
    }
    let security = options.SecurityParmsPtr.or_offset(place, options.SecurityParmsOffset);
    if security.is_null() { Ok(connector) } else { with_credentials(connector, security) }
}

/// Some clients pass an MQCD that they have not filled in, and mean the environment to decide.
fn with_channel(connector: Connector, place: Pointer<MQCD>) -> MqResult<Connector> {
    let own = place.read(MQRC_CD_ERROR)?;
    let address = if own.ConnectionName.is_blank() {
        own.ShortConnectionName.to_text()
    } else {
        own.ConnectionName.to_text()
    };
    if own.ChannelName.is_blank() && address.is_empty() {
        return Ok(connector);
    }
    let is_known = matches!(own.SSLClientAuth, MQSCA_REQUIRED | MQSCA_OPTIONAL | MQSCA_NEVER_REQUIRED);
    ensure(is_known, MQRC_CD_ERROR, "SSLClientAuth is not an MQSCA_ value")?;
    let count = |number: i32| {
        u32::try_from(number).map_err(|_| fail(MQRC_CD_ERROR, "a number in the MQCD is negative"))
    };
    Ok(connector.channel(ClientChannel {
        cipher: own.SSLCipherSpec.to_text().into(),
        peer_name: text(place, (own.SSLPeerNamePtr, 0, own.SSLPeerNameLength), MQRC_SSL_PEER_NAME_ERROR)?,
        certificate_label: own.CertificateLabel.to_text().into(),
        heartbeat_seconds: count(own.HeartbeatInterval)?,
        message_bytes_max: count(own.MaxMsgLength)?,
        reconnect: match own.DefReconnect {
            MQRCN_YES => Reconnect::Yes,
            MQRCN_Q_MGR => Reconnect::Qmgr,
            MQRCN_DISABLED => Reconnect::Disabled,
            _ => Reconnect::No,
        },
        has_exits: [own.SecurityExit, own.SendExit, own.ReceiveExit].iter().any(|exit| !exit.is_blank())
            || own.SendExitsDefined > 0
            || own.ReceiveExitsDefined > 0,
        ..ClientChannel::new(&own.ChannelName.to_text(), &address)
    }))
}

/// A protection that Weir lacks is refused, not passed over.
fn with_keys(mut connector: Connector, own: &MQSCO) -> MqResult<Connector> {
    ensure(own.CryptoHardware.is_blank(), MQRC_CRYPTO_HARDWARE_ERROR, "keys cannot be kept in hardware")?;
    ensure(
        own.AuthInfoRecCount == 0,
        MQRC_AUTH_INFO_REC_COUNT_ERROR,
        "revocation is not checked by LDAP or OCSP",
    )?;
    ensure(own.FipsRequired == MQSSL_FIPS_NO, MQRC_SSL_INITIALIZATION_ERROR, "there is no FIPS mode")?;
    if !own.KeyRepository.is_blank() {
        connector = connector.key_repository(&own.KeyRepository.to_text());
    }
    Ok(if own.CertificateLabel.is_blank() {
        connector
    } else {
        connector.certificate_label(&own.CertificateLabel.to_text())
    })
}

fn with_credentials(connector: Connector, place: Pointer<MQCSP>) -> MqResult<Connector> {
    let own = place.read(MQRC_CSP_ERROR)?;
    match own.AuthenticationType {
        MQCSP_AUTH_NONE => Ok(connector),
        MQCSP_AUTH_USER_ID_AND_PWD => {
            let user =
                text(place, (own.CSPUserIdPtr, own.CSPUserIdOffset, own.CSPUserIdLength), MQRC_CSP_ERROR)?;
            let password = text(
                place,
                (own.CSPPasswordPtr, own.CSPPasswordOffset, own.CSPPasswordLength),
                MQRC_CSP_ERROR,
            )?;
            Ok(if user.is_empty() { connector } else { connector.credentials(user.trim_end(), &password) })
        }
        MQCSP_AUTH_ID_TOKEN => {
            Err(fail(MQRC_FUNCTION_NOT_SUPPORTED, "a token is not accepted: give a user and password"))
        }
        other => Err(fail(MQRC_CSP_ERROR, format!("{other} is not a type of authentication"))),
    }
}

pub fn mqdisc(handle: Pointer<i32>) -> MqResult<Warning> {
    let connection = Connection::find(handle.get().unwrap_or(MQHC_UNUSABLE_HCONN))?;
    connection.callbacks.stop();
    connection.with(|_| Ok(()))?;
    connection.forget_callbacks();
    let ended = connection.with(|link| Ok(link.call(Call::Disconnect)))?;
    forget(&connection);
    handle.set(MQHC_UNUSABLE_HCONN);
    match ended {
        Err(error) if error.reason.0 == MQRC_BACKED_OUT => Ok(Warning(Some(error))),
        ended => ended.map(|_| Warning::default()),
    }
}

fn forget(connection: &Connection) {
    connection.remove();
    properties::delete_all_of(connection.handle);
}
