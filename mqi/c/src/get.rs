//! MQGET, and the parts of it that consumers and bags share.

use std::time::Duration;

use bytes::Bytes;
use weir_client::convert::{self, Form};
use weir_client::{Call, GetOptions, GetRequest, Got, Id, MqResult, Name, Reader, Selection, Session};

use crate::abi::*;
use crate::connection::{Link, with_link};
use crate::outcome::{Warning, ensure};
use crate::pointer::{BUFFER_REASONS, Pointer, Updated};
use crate::properties::{self, SharedHandle};

/// What an MQMD and an MQGMO ask for.
#[derive(Clone)]
pub struct Getting {
    pub request: GetRequest,
    convert_to: Option<Form>,
    handle: Option<SharedHandle>,
}

/// A message as the caller is to have it.
pub struct Delivery {
    pub data: Bytes,
    /// Of the whole data, which may not have fitted.
    pub length: i32,
    pub warning: Warning,
}

pub fn mqget(
    connection: i32,
    object: i32,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQGMO>,
    length: i32,
    buffer: Pointer<u8>,
    data_length: Pointer<i32>,
) -> MqResult<Warning> {
    with_link(connection, |link| {
        let handle = link.opened(object)?.handle;
        let mut options = options.update(MQRC_GMO_ERROR)?;
        if options.Options & MQGMO_UNLOCK != 0 {
            let request = GetRequest::new(GetOptions::from_bits_retain(options.Options as u32));
            return Ok(link.call(Call::Get(handle, request))?.warning().into());
        }
        let buffer = buffer.buffer(length, BUFFER_REASONS)?;
        data_length.required(MQRC_DATA_LENGTH_ERROR, "DataLength")?;
        let delivery = get(link, connection, object, descriptor, &mut options, buffer.length as u32)?;
        buffer.write(&delivery.data);
        data_length.set(delivery.length);
        Ok(delivery.warning)
    })
}

pub fn get(
    link: &mut Link,
    connection: i32,
    object: i32,
    descriptor: Pointer<MQMD>,
    options: &mut Updated<MQGMO>,
    bytes_max: u32,
) -> MqResult<Delivery> {
    let (mut updated, mut unwanted) = (None, MQMD { Version: MQMD_VERSION_2, ..MQMD::DEFAULT });
    // A message handle can take the descriptor's place.
    let descriptor = if descriptor.is_null() && options.MsgHandle != i64::from(MQHM_NONE) {
        &mut unwanted
    } else {
        &mut **updated.insert(descriptor.update(MQRC_MD_ERROR)?)
    };
    let getting = Getting::new(connection, link.session.ccsid(), descriptor, options, bytes_max)?;
    let opened = link.opened(object)?;
    let (handle, queue) = (opened.handle, opened.resolved_queue);
    let got = pollster::block_on(link.session.get(handle, getting.request.clone()))?;
    link.has_unit_of_work |= getting.joins_unit_of_work(&got);
    Ok(getting.deliver(got, queue, descriptor, options))
}

impl Getting {
    pub fn new(
        connection: i32,
        qmgr_ccsid: i32,
        descriptor: &MQMD,
        options: &MQGMO,
        bytes_max: u32,
    ) -> MqResult<Self> {
        let has = |option| options.Options & option != 0;
        let handle = properties::optional(connection, options.MsgHandle)?;
        let can_comply = handle.is_some() || !has(MQGMO_PROPERTIES_IN_HANDLE);
        ensure(
            can_comply,
            MQRC_HMSG_ERROR,
            "MQGMO_PROPERTIES_IN_HANDLE needs a MsgHandle, in an MQGMO of version 4",
        )?;
        if has(MQGMO_LOGICAL_ORDER) {
            ensure(options.Version > 1, MQRC_WRONG_GMO_VERSION, "logical order needs an MQGMO of version 2")?;
            ensure(
                descriptor.Version > 1,
                MQRC_WRONG_MD_VERSION,
                "logical order needs an MQMD of version 2",
            )?;
        }
        let ccsid =
            if descriptor.CodedCharSetId == MQCCSI_Q_MGR { qmgr_ccsid } else { descriptor.CodedCharSetId };
        let wanted = Form::of(&descriptor.descriptor()).with_ccsid(ccsid);
        let request = GetRequest {
            selection: selection(descriptor, options)?,
            wait: if has(MQGMO_WAIT) { wait(options.WaitInterval)? } else { Duration::ZERO },
            bytes_max,
            reader: if handle.is_some() { Reader::WithProperties } else { Reader::DataOnly },
            has_short_descriptor: descriptor.Version == MQMD_VERSION_1,
            ..GetRequest::new(GetOptions::from_bits_retain(
                (options.Options & !(MQGMO_WAIT | MQGMO_CONVERT)) as u32,
            ))
        };
        Ok(Self { request, convert_to: has(MQGMO_CONVERT).then_some(wanted), handle })
    }

    pub fn removes(&self, got: &Got) -> bool {
        !self.request.options.intersects(GetOptions::ANY_BROWSE)
            && got.warning.is_none_or(|reason| reason.0 != MQRC_TRUNCATED_MSG_FAILED)
    }

    pub fn joins_unit_of_work(&self, got: &Got) -> bool {
        let has = |option| self.request.options.contains(option);
        let is_persistent = got.message.descriptor.is_persistent();
        self.removes(got)
            && (has(GetOptions::SYNCPOINT) || has(GetOptions::SYNCPOINT_IF_PERSISTENT) && is_persistent)
    }

    /// Converts the message, and describes it in the caller's structures and message handle.
    pub fn deliver(&self, mut got: Got, queue: Name, descriptor: &mut MQMD, options: &mut MQGMO) -> Delivery {
        let warning = Warning::from(got.warning);
        let failure =
            self.convert_to.and_then(|form| convert::got(&mut got, form, self.request.bytes_max as usize));
        let Got { message, length, token, .. } = got;
        descriptor.set_descriptor(&message.descriptor);
        let status = |flags: &[(i32, u8)]| {
            flags
                .iter()
                .find(|(flag, _)| message.descriptor.flags & flag != 0)
                .map_or(b' ', |(_, status)| *status)
        };
        options.GroupStatus = status(&[
            (MQMF_LAST_MSG_IN_GROUP, MQGS_LAST_MSG_IN_GROUP),
            (MQMF_MSG_IN_GROUP, MQGS_MSG_IN_GROUP),
        ]);
        options.SegmentStatus =
            status(&[(MQMF_LAST_SEGMENT, MQSS_LAST_SEGMENT), (MQMF_SEGMENT, MQSS_SEGMENT)]);
        options.Segmentation = status(&[(MQMF_SEGMENTATION_ALLOWED, MQSEG_ALLOWED)]);
        options.ResolvedQName = queue.field();
        options.MsgToken = token.to_be_bytes();
        options.ReturnedLength = message.body.len() as i32;
        if let Some(handle) = &self.handle {
            handle.lock().load(message.descriptor, message.properties);
        }
        Delivery { data: message.body, length: length as i32, warning: warning.or(Warning(failure)) }
    }
}

pub fn wait(interval: i32) -> MqResult<Duration> {
    ensure(interval >= MQWI_UNLIMITED, MQRC_WAIT_INTERVAL_ERROR, "the wait interval is negative")?;
    Ok(interval.try_into().map_or(Duration::MAX, Duration::from_millis))
}

fn selection(descriptor: &MQMD, options: &MQGMO) -> MqResult<Selection> {
    const BY_GROUP: i32 = MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET;
    const KNOWN: i32 = BY_GROUP | MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID | MQMO_MATCH_MSG_TOKEN;
    let by = |option| options.MatchOptions & option != 0;
    ensure(!by(!KNOWN), MQRC_MATCH_OPTIONS_ERROR, "MatchOptions has an unknown flag")?;
    ensure(
        descriptor.Version > 1 || !by(BY_GROUP),
        MQRC_WRONG_MD_VERSION,
        "an MQMD of version 1 has no group",
    )?;
    let has_token = options.Version > 2 || !by(MQMO_MATCH_MSG_TOKEN);
    ensure(has_token, MQRC_WRONG_GMO_VERSION, "MsgToken needs an MQGMO of version 3")?;
    let id = |option, id| if by(option) { Id(id) } else { Id::NONE };
    Ok(Selection {
        message_id: id(MQMO_MATCH_MSG_ID, descriptor.MsgId),
        correlation_id: id(MQMO_MATCH_CORREL_ID, descriptor.CorrelId),
        group_id: id(MQMO_MATCH_GROUP_ID, descriptor.GroupId),
        sequence_number: by(MQMO_MATCH_MSG_SEQ_NUMBER).then_some(descriptor.MsgSeqNumber),
        offset: by(MQMO_MATCH_OFFSET).then_some(descriptor.Offset),
        token: Some(u128::from_be_bytes(options.MsgToken))
            .filter(|&token| token != 0 && by(MQMO_MATCH_MSG_TOKEN)),
    })
}
