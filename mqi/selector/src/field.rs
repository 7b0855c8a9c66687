//! What an identifier names: a property, a field of the descriptor, or one of JMS's headers.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use weir_types::properties::name;
use weir_types::{Descriptor, Id, Selection, Text};

use crate::evaluate::Subject;
use crate::value::Value;

const ROOT: &str = "Root.MQMD.";
const MESSAGE_ID: &str = "Root.MQMD.MsgId";
const CORRELATION_ID: &str = "Root.MQMD.CorrelId";
const GROUP_ID: &str = "Root.MQMD.GroupId";

type Read = for<'a> fn(&'a Descriptor) -> Value<'a>;

/// The property with its name if the message has one, and else what the descriptor says.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    name: Box<str>,
    property: Option<Box<str>>,
    read: Option<Read>,
}

impl Field {
    /// `None` if nothing could have this name.
    pub fn named(identifier: &str) -> Option<Self> {
        let (read, is_property) = match identifier.strip_prefix(ROOT) {
            Some(field) => (Some(descriptor_field(field)?), false),
            None => jms_header(identifier).map_or((None, true), |(read, yields)| (Some(read), yields)),
        };
        let property = name::full(identifier);
        name::check(&property).ok()?;
        Some(Self { name: identifier.into(), property: is_property.then(|| property.into()), read })
    }

    pub fn value<'a>(&self, subject: Subject<'a>) -> Value<'a> {
        let property = self.property.as_ref().and_then(|name| subject.properties.get(name));
        match (property.map(Value::from), self.read) {
            // JMS's own folder does not say the types of its numbers.
            (Some(Value::Text(text)), Some(read))
                if matches!(read(subject.descriptor), Value::Integer(_)) =>
            {
                text.parse().map_or(Value::Null, Value::Integer)
            }
            (Some(value), _) => value,
            (None, read) => read.map_or(Value::Null, |read| read(subject.descriptor)),
        }
    }

    /// The field of the descriptor that one of JMS's ids stands for.
    pub fn as_id(&self) -> Option<Self> {
        Self::named(match &*self.name {
            "JMSMessageID" => MESSAGE_ID,
            "JMSCorrelationID" => CORRELATION_ID,
            "JMSXGroupID" => GROUP_ID,
            _ => return None,
        })
    }

    pub fn place_in<'a>(&self, selection: &'a mut Selection) -> Option<&'a mut Id> {
        match &*self.name {
            MESSAGE_ID => Some(&mut selection.message_id),
            CORRELATION_ID => Some(&mut selection.correlation_id),
            GROUP_ID => Some(&mut selection.group_id),
            _ => None,
        }
    }
}

fn descriptor_field(field: &str) -> Option<Read> {
    Some(match field {
        "Report" => |md| number(md.report),
        "MsgType" => |md| number(md.message_type),
        "Expiry" => |md| number(md.expiry),
        "Feedback" => |md| number(md.feedback),
        "Encoding" => |md| number(md.encoding),
        "CodedCharSetId" => |md| number(md.ccsid),
        "Format" => |md| text(&md.format),
        "Priority" => |md| number(md.priority),
        "Persistence" => |md| number(md.persistence),
        "MsgId" => |md| bytes(&md.message_id.0),
        "CorrelId" => |md| bytes(&md.correlation_id.0),
        "BackoutCount" => |md| number(md.backout_count),
        "ReplyToQ" => |md| text(&md.reply_to_queue),
        "ReplyToQMgr" => |md| text(&md.reply_to_qmgr),
        "UserIdentifier" => |md| text(&md.user),
        "AccountingToken" => |md| bytes(&md.accounting_token),
        "ApplIdentityData" => |md| text(&md.identity_data),
        "PutApplType" => |md| number(md.put.application_type),
        "PutApplName" => |md| text(&md.put.application),
        "PutDate" => |md| text(&md.put.date),
        "PutTime" => |md| text(&md.put.time),
        "ApplOriginData" => |md| text(&md.origin_data),
        "GroupId" => |md| bytes(&md.group_id.0),
        "MsgSeqNumber" => |md| number(md.sequence_number),
        "Offset" => |md| number(md.offset),
        "MsgFlags" => |md| number(md.flags),
        "OriginalLength" => |md| number(md.original_length),
        _ => return None,
    })
}

/// Also says whether the descriptor yields to a property.
fn jms_header(header: &str) -> Option<(Read, bool)> {
    let read: Read = match header {
        "JMSCorrelationID" => |md| id(md.correlation_id),
        "JMSDeliveryMode" => {
            |md| Value::Text(if md.is_persistent() { "PERSISTENT" } else { "NON_PERSISTENT" }.into())
        }
        "JMSMessageID" => |md| id(md.message_id),
        "JMSPriority" => |md| number(md.priority),
        "JMSRedelivered" => |md| Value::Boolean(md.backout_count > 0),
        "JMSTimestamp" => |md| Value::Integer(put_milliseconds(md).unwrap_or(0)),
        "JMSExpiration" => |_| Value::Integer(0),
        "JMSXAppID" => |md| text(&md.put.application),
        "JMSXDeliveryCount" => |md| number(md.backout_count.saturating_add(1)),
        "JMSXGroupID" => |md| id(md.group_id),
        "JMSXGroupSeq" => |md| number(md.sequence_number),
        "JMSXUserID" => |md| text(&md.user),
        _ => return None,
    };
    Some((read, matches!(header, "JMSCorrelationID" | "JMSTimestamp" | "JMSExpiration" | "JMSXGroupID")))
}

fn number(number: i32) -> Value<'static> {
    Value::Integer(number.into())
}

fn text<const N: usize>(field: &Text<N>) -> Value<'_> {
    Value::Text(field.to_text())
}

fn bytes(field: &[u8]) -> Value<'_> {
    Value::Bytes(field.into())
}

fn id(id: Id) -> Value<'static> {
    if id.is_none() { Value::Null } else { Value::Text(format!("ID:{}", hex::encode(id.0)).into()) }
}

fn put_milliseconds(descriptor: &Descriptor) -> Option<i64> {
    let time = descriptor.put.time.to_text();
    let (clock, hundredths) = time.split_at_checked(6)?;
    let moment = DateTime::strptime("%Y%m%d%H%M%S", format!("{}{clock}", descriptor.put.date)).ok()?;
    Some(Offset::UTC.to_timestamp(moment).ok()?.as_millisecond() + hundredths.parse::<i64>().ok()? * 10)
}
