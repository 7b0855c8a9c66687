//! Keys. Their first byte orders the records as recovery needs them, with the bodies last so that
//! it never reads one.

use serde::Serialize;
use weir_engine::{BodyId, Position, QueueId, Record};

pub const IDENTITY: &[u8] = b"0";
pub const BATCH: u8 = b'1';
pub const OBJECT: u8 = b'a';
pub const ENTRY: u8 = b'e';
const SENDER: u8 = b'n';
const RECEIVER: u8 = b'o';
const INTENT: u8 = b'p';
pub const STAGED: u8 = b'y';
pub const BODY: u8 = b'z';

pub fn of_record(record: &Record, key: &mut Vec<u8>) {
    match record {
        Record::Object(object, _) | Record::Subscription(object, _) => named(OBJECT, &object.key(), key),
        Record::Entry(queue, position, _) => entry(*queue, *position, key),
        Record::BackoutCount(queue, position, _) => backout_count(*queue, *position, key),
        Record::Sender(channel, _) => named(SENDER, channel, key),
        Record::Receiver(sender, _) => named(RECEIVER, sender, key),
        Record::Intent(channel, _) => named(INTENT, channel, key),
    }
}

pub fn named(prefix: u8, name: &impl Serialize, key: &mut Vec<u8>) {
    key.clear();
    key.push(prefix);
    postcard::to_io(name, key).expect("a Vec takes any bytes");
}

pub fn entry(queue: QueueId, position: Position, key: &mut Vec<u8>) {
    key.clear();
    key.push(ENTRY);
    key.extend(queue.0.to_be_bytes());
    key.extend(position.0.to_be_bytes());
}

pub fn backout_count(queue: QueueId, position: Position, key: &mut Vec<u8>) {
    entry(queue, position, key);
    key.push(b'k');
}

pub fn of_body(prefix: u8, body: BodyId) -> [u8; 9] {
    numbered(prefix, body.0)
}

pub fn numbered(prefix: u8, number: u64) -> [u8; 9] {
    let mut key = [prefix; 9];
    key[1..].copy_from_slice(&number.to_be_bytes());
    key
}

pub fn number_in(key: &[u8]) -> Option<u64> {
    Some(u64::from_be_bytes(key.get(1..)?.try_into().ok()?))
}
