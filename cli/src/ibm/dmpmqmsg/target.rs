//! Where messages go, and what is changed in them on the way.

use clap::ValueEnum;
use weir_client::headers::{Addressed, DeadLetterHeader};
use weir_client::{
    Connection, Descriptor, Message, MqResult, Name, Object, OpenOptions, PutOptions, Reason, format,
};

use super::output::Output;
use super::source::Source;
use super::summary::Summary;
use super::writer::Place;

pub enum Target {
    Queue(Box<Object>, PutOptions),
    File(Box<Output>),
    Summary(Box<Summary>),
    /// The messages are only counted.
    Nowhere,
}

impl Target {
    pub fn queue(
        connection: &Connection,
        name: Name,
        context: ContextOption,
        source: &Source,
    ) -> MqResult<Self> {
        let (open, put) = context.options();
        let open = open | OpenOptions::OUTPUT | OpenOptions::RESOLVE_LOCAL_Q | OpenOptions::FAIL_IF_QUIESCING;
        let queue = connection.open_target(weir_client::Target::queue(name), open)?;
        if matches!(source, Source::Queue(source) if source.object.resolved() == queue.resolved()) {
            return Err(Reason::OPTIONS_ERROR.because(format!("{name} leads back to the source queue")));
        }
        Ok(Self::Queue(Box::new(queue), put | PutOptions::SYNCPOINT | PutOptions::FAIL_IF_QUIESCING))
    }

    pub fn write(&mut self, mut message: Message, place: Place) -> anyhow::Result<()> {
        match self {
            Self::Queue(queue, options) => _ = queue.put_with(&mut message, *options)?,
            Self::File(output) => output.write(&message, place)?,
            Self::Summary(summary) => summary.add(&message),
            Self::Nowhere => {}
        }
        Ok(())
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ContextOption {
    /// Keep it all
    #[value(name = "A")]
    SetAll,
    /// Keep the identity
    #[value(name = "I")]
    SetIdentity,
    /// As A, with -I
    #[value(name = "a")]
    PassAll,
    /// As I, with -I
    #[value(name = "i")]
    PassIdentity,
    /// This program's own
    #[value(name = "d")]
    Default,
    /// None
    #[value(name = "n")]
    None,
}

impl ContextOption {
    pub fn is_passed(self) -> bool {
        matches!(self, Self::PassAll | Self::PassIdentity)
    }

    /// Setting the context that was got has the same effect as passing it.
    fn options(self) -> (OpenOptions, PutOptions) {
        match self {
            Self::SetAll | Self::PassAll => (OpenOptions::SET_ALL_CONTEXT, PutOptions::SET_ALL_CONTEXT),
            Self::SetIdentity | Self::PassIdentity => {
                (OpenOptions::SET_IDENTITY_CONTEXT, PutOptions::SET_IDENTITY_CONTEXT)
            }
            Self::Default => (OpenOptions::empty(), PutOptions::DEFAULT_CONTEXT),
            Self::None => (OpenOptions::empty(), PutOptions::NO_CONTEXT),
        }
    }
}

/// Takes off an MQDLH and then an MQXQH. Returns false if one of them could not be read, and stays.
pub fn strip_headers(message: &mut Message) -> bool {
    if let Some((header, data)) = DeadLetterHeader::split(message) {
        let outer = message.descriptor;
        let number = |value: i32| if is_big_endian(&outer) { value.swap_bytes() } else { value };
        let mut descriptor =
            Descriptor { encoding: number(header.encoding), format: header.format, put: header.put, ..outer };
        descriptor.put.application_type = number(header.put.application_type);
        // The other values stand for the character set of the header itself.
        if number(header.ccsid) > 0 {
            descriptor.ccsid = number(header.ccsid);
        }
        *message = Message::described(descriptor, message.body.slice_ref(data));
    } else if message.descriptor.format == format::DEAD_LETTER {
        return false;
    }
    match Addressed::from_transmission(message).filter(|_| !is_big_endian(&message.descriptor)) {
        Some(inner) => *message = inner.message,
        None => return message.descriptor.format != format::TRANSMISSION,
    }
    true
}

/// A file from AIX has such headers.
fn is_big_endian(descriptor: &Descriptor) -> bool {
    const INTEGER_MASK: i32 = 0xf;
    const INTEGER_NORMAL: i32 = 1;
    descriptor.encoding & INTEGER_MASK == INTEGER_NORMAL
}
