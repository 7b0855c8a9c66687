//! Publish/subscribe. Tests name the rules of IBM MQ's that they hold Weir to.

mod administration;
mod delivery;
mod matching;
mod retained;
mod storage;
mod subscriptions;

use weir_client::{SubscribeOptions as Options, *};

use crate::*;

fn publish(connection: &Connection, topic: &str, mut message: Message) -> MqResult<Option<Reason>> {
    connection.publish(topic, &mut message, PutOptions::empty())
}

#[track_caller]
fn retain(connection: &Connection, topic: &str, mut message: Message) {
    connection.publish(topic, &mut message, PutOptions::RETAIN).unwrap();
}

fn managed(topic: &str, options: Options) -> Subscribe {
    Subscribe::new(topic, Options::CREATE | Options::MANAGED | options)
}

fn durable(topic: &str, name: &str) -> Subscribe {
    Subscribe::managed(topic).durable(name)
}

fn to_queue(topic: &str, queue: &Object, options: Options) -> Subscribe {
    Subscribe { destination: Some(queue.opened().handle), ..Subscribe::new(topic, Options::CREATE | options) }
}

#[track_caller]
fn received(subscription: &Subscription) -> Vec<String> {
    drain(subscription.queue().unwrap())
}

fn managed_queues(qmgr: &Qmgr) -> usize {
    qmgr.try_mqsc("DISPLAY QLOCAL(SYSTEM.MANAGED.*)").out.matches("AMQ8409I").count()
}
