//! MQPUT and MQPUT1.

use bytes::Bytes;
use weir_client::{
    Answer, Call, Descriptor, Message, MqResult, Name, Put, PutOptions, PutRequest, PutTarget, Target,
};

use crate::abi::*;
use crate::connection::{Link, Object, with_link, wrong_answer};
use crate::outcome::{Warning, ensure, fail};
use crate::pointer::{BUFFER_REASONS, Pointer, Updated};
use crate::{distribution, open, properties};

/// One call's message, and the caller's structures that say how it went.
pub struct Putting {
    pub message: Message,
    pub request: PutRequest,
    pub options: Updated<MQPMO>,
    descriptor: Option<Updated<MQMD>>,
}

pub fn mqput(
    connection: i32,
    object: i32,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQPMO>,
    length: i32,
    buffer: Pointer<u8>,
) -> MqResult<Warning> {
    with_link(connection, |link| {
        link.object(object)?;
        let body = buffer.buffer(length, BUFFER_REASONS)?.lend();
        Putting::new(link, connection, descriptor, options, body)?.put_on(link, object)
    })
}

pub fn mqput1(
    connection: i32,
    object: Pointer<MQOD>,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQPMO>,
    length: i32,
    buffer: Pointer<u8>,
) -> MqResult<Warning> {
    with_link(connection, |link| {
        let mut object = object.update(MQRC_OD_ERROR)?;
        let body = buffer.buffer(length, BUFFER_REASONS)?.lend();
        let mut putting = Putting::new(link, connection, descriptor, options, body)?;
        if object.RecsPresent != 0 {
            return distribution::put1(link, &mut object, putting);
        }
        let target = match open::target(link, &object, putting.is_for_other_user())? {
            Target::Queue { name, qmgr, alternate_user, .. } => {
                PutTarget::Queue { name, qmgr, alternate_user }
            }
            Target::Topic(topic) => PutTarget::Topic(topic),
            _ => return Err(fail(MQRC_OBJECT_TYPE_ERROR, "only a queue or a topic takes messages")),
        };
        let warning = putting.put(link, target, (Name::BLANK, Name::BLANK))?;
        (object.ResolvedQName, object.ResolvedQMgrName) =
            (putting.options.ResolvedQName, putting.options.ResolvedQMgrName);
        Ok(warning)
    })
}

/// A NUL ends a field for the putter, but a getter compares all of it.
fn blank_padded(mut own: Descriptor) -> Descriptor {
    let fields: [&mut [u8]; _] = [
        &mut own.format.0,
        &mut own.reply_to_queue.0,
        &mut own.reply_to_qmgr.0,
        &mut own.user.0,
        &mut own.identity_data.0,
        &mut own.put.application.0,
        &mut own.put.date.0,
        &mut own.put.time.0,
        &mut own.origin_data.0,
    ];
    for field in fields {
        let end = field.iter().position(|&byte| byte == 0).unwrap_or(field.len());
        field[end..].fill(b' ');
    }
    own
}

impl Putting {
    pub fn new(
        link: &Link,
        connection: i32,
        descriptor: Pointer<MQMD>,
        options: Pointer<MQPMO>,
        body: Bytes,
    ) -> MqResult<Self> {
        let options = options.update(MQRC_PMO_ERROR)?;
        let has_handle =
            options.NewMsgHandle != i64::from(MQHM_NONE) || options.OriginalMsgHandle != i64::from(MQHM_NONE);
        let descriptor =
            if descriptor.is_null() && has_handle { None } else { Some(descriptor.update(MQRC_MD_ERROR)?) };
        let mut message = Message::new(body);
        if has_handle {
            (message.descriptor, message.properties) = properties::compose(connection, &options)?;
        }
        let has = |option| options.Options & option != 0;
        if let Some(given) = descriptor.as_ref().filter(|_| !has(MQPMO_MD_FOR_OUTPUT_ONLY)) {
            let fits = given.Version > 1 || !has(MQPMO_LOGICAL_ORDER);
            ensure(fits, MQRC_WRONG_MD_VERSION, "logical order needs an MQMD of version 2")?;
            message.descriptor = blank_padded(given.descriptor());
        }
        let passes_context = has(MQPMO_PASS_ALL_CONTEXT | MQPMO_PASS_IDENTITY_CONTEXT);
        let request = PutRequest {
            keeps_origin: false,
            options: PutOptions::from_bits_retain((options.Options & !MQPMO_MD_FOR_OUTPUT_ONLY) as u32),
            context: passes_context
                .then(|| link.opened(options.Context).ok())
                .flatten()
                .map(|opened| opened.handle),
            level: options.PubLevel.clamp(0, 9) as u8,
        };
        Ok(Self { message, request, options, descriptor })
    }

    pub fn is_for_other_user(&self) -> bool {
        self.options.Options & MQPMO_ALTERNATE_USER_AUTHORITY != 0
    }

    pub fn put_on(mut self, link: &mut Link, object: i32) -> MqResult<Warning> {
        if let Object::List(list) = link.object(object)? {
            let targets = list
                .iter()
                .map(|opened| opened.as_ref().map(|own| (PutTarget::Handle(own.handle), own.resolved_qmgr)));
            let targets = targets
                .map(|target| target.ok_or_else(|| fail(MQRC_OPEN_FAILED, "it did not open")))
                .collect();
            return distribution::put(link, targets, self);
        }
        let opened = link.opened(object)?;
        if opened.puts_asynchronously && self.options.Options & MQPMO_SYNC_RESPONSE == 0 {
            self.request.options |= PutOptions::ASYNC_RESPONSE;
        }
        let (target, resolved) =
            (PutTarget::Handle(opened.handle), (opened.resolved_queue, opened.resolved_qmgr));
        self.put(link, target, resolved)
    }

    fn put(&mut self, link: &mut Link, target: PutTarget, mut resolved: (Name, Name)) -> MqResult<Warning> {
        let warning =
            match link.call(Call::Put(target, std::mem::take(&mut self.message).into(), self.request))? {
                Answer::Put(Put { descriptor, warning, resolved: by_name }) => {
                    self.complete(&descriptor);
                    resolved = by_name.map_or(resolved, |names| *names);
                    warning
                }
                // A commit takes those under syncpoint along, but nothing need ever follow this one.
                Answer::Done if !self.request.options.contains(PutOptions::SYNCPOINT) => {
                    link.session.send_queued().map(|()| None)?
                }
                Answer::Done => None,
                _ => return Err(wrong_answer()),
            };
        link.has_unit_of_work |= self.request.options.contains(PutOptions::SYNCPOINT);
        let options = &mut *self.options;
        (options.ResolvedQName, options.ResolvedQMgrName) = (resolved.0.field(), resolved.1.field());
        [options.KnownDestCount, options.UnknownDestCount, options.InvalidDestCount] =
            distribution::count(link, [Some(resolved.1)]);
        Ok(warning.into())
    }

    /// What the caller left to the queue's defaults stays so, since the MQMD may be used for another queue.
    pub fn complete(&mut self, put: &Descriptor) {
        let Some(own) = &mut self.descriptor else { return };
        let given = own.descriptor();
        let completed = Descriptor {
            message_id: put.message_id,
            correlation_id: put.correlation_id,
            user: put.user,
            accounting_token: put.accounting_token,
            identity_data: put.identity_data,
            put: put.put,
            origin_data: put.origin_data,
            group_id: put.group_id,
            sequence_number: put.sequence_number,
            offset: put.offset,
            ..given
        };
        own.set_descriptor(if self.options.Options & MQPMO_MD_FOR_OUTPUT_ONLY != 0 {
            put
        } else {
            &completed
        });
    }
}
