//! Bags as messages and buffers, and mqExecute, which sends one to the command server.

use std::time::Duration;

use pollster::block_on;
use weir_client::pcf::{Data, Pcf};
use weir_client::{
    Answer, Call, CloseOptions, GetRequest, Message, MqResult, Name, OpenOptions, Opened, PutOptions,
    PutTarget, Session, Target, message_type,
};

use super::BAGS;
use super::bag::{Bag, Value};
use super::pcf::decode;
use crate::abi::*;
use crate::connection::{Link, with_link, wrong_answer};
use crate::get;
use crate::outcome::{Warning, ensure, fail};
use crate::pointer::{BUFFER_REASONS, Pointer};
use crate::put::Putting;

const COMMAND_QUEUE: Name = Name::literal("SYSTEM.ADMIN.COMMAND.QUEUE");
const REPLY_MODEL: Name = Name::literal("SYSTEM.DEFAULT.MODEL.QUEUE");
const REPLY_WAIT: Duration = Duration::from_secs(30);

fn check_format(descriptor: &MQMD) -> MqResult<()> {
    let is_pcf =
        [MQFMT_ADMIN, MQFMT_EVENT, MQFMT_PCF].iter().any(|own| own.trimmed() == descriptor.Format.trimmed());
    ensure(is_pcf, MQRC_FORMAT_NOT_SUPPORTED, "a bag's format is MQADMIN, MQEVENT or MQPCF")
}

fn load(bag: i32, message: &Message) -> MqResult<()> {
    let pcf = decode(message)?;
    BAGS.lock().refill(bag, |bags, bag| bags.fill(bag, pcf))
}

pub fn mq_bag_to_buffer(
    options: i32,
    bag: i32,
    length: i32,
    buffer: Pointer<u8>,
    data_length: Pointer<i32>,
) -> MqResult<()> {
    ensure(options == MQHB_NONE, MQRC_HBAG_ERROR, "the options bag must be MQHB_NONE")?;
    let bytes = BAGS.lock().to_pcf(bag, None)?.encode();
    data_length.required(MQRC_DATA_LENGTH_ERROR, "DataLength")?.set(bytes.len() as i32);
    let fits = buffer.buffer(length, BUFFER_REASONS)?.write(&bytes);
    ensure(fits, MQRC_BUFFER_LENGTH_ERROR, "the PCF is longer than the buffer")
}

pub fn mq_buffer_to_bag(options: i32, length: i32, buffer: Pointer<u8>, bag: i32) -> MqResult<()> {
    ensure(options == MQHB_NONE, MQRC_HBAG_ERROR, "the options bag must be MQHB_NONE")?;
    load(bag, &Message::new(buffer.buffer(length, BUFFER_REASONS)?.bytes().to_vec()))
}

pub fn mq_put_bag(
    connection: i32,
    object: i32,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQPMO>,
    bag: i32,
) -> MqResult<Warning> {
    with_link(connection, |link| {
        check_format(&descriptor.read(MQRC_MD_ERROR)?)?;
        let Message { descriptor: form, body, .. } = BAGS.lock().to_pcf(bag, None)?.to_message();
        let mut putting = Putting::new(link, connection, descriptor, options, body)?;
        (putting.message.descriptor.encoding, putting.message.descriptor.ccsid) = (form.encoding, form.ccsid);
        putting.put_on(link, object)
    })
}

/// With MQHB_NONE the message is discarded.
pub fn mq_get_bag(
    connection: i32,
    object: i32,
    descriptor: Pointer<MQMD>,
    options: Pointer<MQGMO>,
    bag: i32,
) -> MqResult<Warning> {
    with_link(connection, |link| {
        if bag != MQHB_NONE {
            BAGS.lock().alterable(bag)?;
        }
        descriptor.required(MQRC_MD_ERROR, "the MQMD")?;
        let delivery =
            get::get(link, connection, object, descriptor, &mut options.update(MQRC_GMO_ERROR)?, u32::MAX)?;
        if bag != MQHB_NONE {
            let descriptor = descriptor.read(MQRC_MD_ERROR)?;
            check_format(&descriptor)?;
            load(bag, &Message::new(delivery.data).with(|own| *own = descriptor.descriptor()))?;
        }
        Ok(delivery.warning)
    })
}

pub fn mq_execute(
    connection: i32,
    command: i32,
    options: i32,
    request: i32,
    response: i32,
    command_queue: i32,
    reply_queue: i32,
) -> MqResult<()> {
    let replies = with_link(connection, |link| {
        let (request, wait) = (command_of(request, command)?, reply_wait(options)?);
        BAGS.lock().alterable(response)?;
        let target = match command_queue {
            MQHO_NONE => PutTarget::queue_at(COMMAND_QUEUE, Name::BLANK),
            handle => PutTarget::Handle(link.opened(handle)?.handle),
        };
        if reply_queue != MQHO_NONE {
            let reply_queue = link.opened(reply_queue)?.clone();
            return exchange(link, target, &request, &reply_queue, wait);
        }
        let reply_queue =
            block_on(link.session.open(Target::queue(REPLY_MODEL), OpenOptions::INPUT_EXCLUSIVE))?;
        let replies = exchange(link, target, &request, &reply_queue, wait);
        let closed = block_on(link.session.close(reply_queue.handle, CloseOptions::DELETE_PURGE));
        replies.and_then(|replies| closed.map(|_| replies))
    })?;
    let failure = replies.iter().find(|reply| reply.completion == MQCC_FAILED).map(|reply| reply.reason);
    BAGS.lock().refill(response, |bags, response| {
        (response[MQIASY_TYPE], response[MQIASY_COMMAND]) = (MQCFT_RESPONSE, command);
        (response[MQIASY_COMP_CODE], response[MQIASY_REASON]) =
            failure.map_or((MQCC_OK, MQRC_NONE), |reason| (MQCC_FAILED, reason));
        for reply in replies {
            let mut bag = Bag::new(MQCBO_SYSTEM_BAG | MQCBO_LIST_FORM_ALLOWED);
            bags.fill(&mut bag, reply);
            bags.nest(response, MQHA_BAG_HANDLE, bag);
        }
    })?;
    let refused = |reason| {
        fail(MQRCCF_COMMAND_FAILED, format!("the command was refused with {reason} {}", reason_name(reason)))
    };
    failure.map(refused).map_or(Ok(()), Err)
}

fn command_of(bag: i32, command: i32) -> MqResult<Pcf> {
    if bag == MQHB_NONE {
        return Ok(Pcf::new(MQCFT_COMMAND, command, Vec::new()));
    }
    let request = BAGS.lock().to_pcf(bag, Some(command))?;
    let is_command = matches!(request.kind, MQCFT_COMMAND | MQCFT_COMMAND_XR);
    ensure(is_command, MQRC_COMMAND_TYPE_ERROR, "the bag is not an administration or a command bag")?;
    Ok(request)
}

fn reply_wait(options: i32) -> MqResult<Duration> {
    let bags = BAGS.lock();
    let options = (options != MQHB_NONE).then(|| bags.find(options)).transpose()?;
    match options.and_then(|bag| bag.get(MQIACF_WAIT_INTERVAL, 0).ok()) {
        Some((_, Value::Data(Data::Integer(interval)))) => get::wait(interval),
        _ => Ok(REPLY_WAIT),
    }
}

fn exchange(
    link: &mut Link,
    to: PutTarget,
    request: &Pcf,
    reply_queue: &Opened,
    wait: Duration,
) -> MqResult<Vec<Pcf>> {
    let message = request.to_message().persistent(false).with(|descriptor| {
        descriptor.message_type = message_type::REQUEST;
        descriptor.reply_to_queue = reply_queue.name.field();
    });
    let Answer::Put(put) = link.call(Call::Put(to, message.into(), PutOptions::NO_SYNCPOINT.into()))? else {
        return Err(wrong_answer());
    };
    let next = GetRequest::default().correlation_id(put.descriptor.message_id).wait(wait);
    let mut replies: Vec<Pcf> = Vec::new();
    while !replies.last().is_some_and(|reply| reply.is_last) {
        replies.push(decode(&block_on(link.session.get(reply_queue.handle, next.clone()))?.message)?);
    }
    Ok(replies)
}
