//! A message as it crosses: out of its MQXQH, converted and compressed.

use serde::{Deserialize, Serialize};
use weir_types::convert::{self, Form};
use weir_types::headers::Addressed;
use weir_types::sequence::{Passage, hops_of};
use weir_types::{Message, MqError, Name, Reason, feedback};

use crate::ChannelError;
use crate::terms::Terms;

/// A message that has crossed this many channels is taken to be going round in a circle.
const HOPS_MAX: u8 = 32;
/// Longer data is expanded off the thread that carries the heartbeats.
const INLINE_BYTES_MAX: usize = 64 << 10;

#[derive(Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub addressed: Addressed,
    pub passage: Passage,
    /// It moves outside the batch's unit of work, and is never in doubt.
    pub is_fast: bool,
    /// The length of its data, if that is compressed.
    pub expanded_length: Option<u32>,
}

/// A message that cannot cross, as it was put.
pub struct Refused {
    pub addressed: Addressed,
    pub why: MqError,
    pub failed_conversion: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Packer {
    pub terms: Terms,
    /// Under CONVERT(YES), the receiver's.
    pub form: Option<Form>,
    /// The transmission queue and its queue manager, which stand for the address of a message that has none.
    pub source: (Name, Name),
}

impl Packer {
    /// Whether packing does no work on the data.
    pub fn is_quick(&self) -> bool {
        self.form.is_none() && self.terms.compression == Default::default()
    }

    pub fn pack(&self, outer: Message) -> Result<Parcel, Box<Refused>> {
        let refuse = |addressed, why| Err(Box::new(Refused { addressed, why, failed_conversion: false }));
        let Some(mut addressed) = Addressed::from_transmission(&outer) else {
            let (queue, qmgr) = self.source;
            let why = Reason(feedback::XMIT_Q_MSG_ERROR).because("it has no valid MQXQH");
            return refuse(Addressed { queue, qmgr, message: outer }, why);
        };
        let hops = hops_of(&outer.descriptor);
        if hops >= HOPS_MAX {
            let cause = format!("it has crossed {hops} channels, so its route goes round in a circle");
            return refuse(addressed, Reason(feedback::MAX_ACTIVITIES).because(cause));
        }
        let converted = self.converted(&addressed)?;
        let header_bytes = outer.body.len() - addressed.message.body.len();
        let length = converted.as_ref().unwrap_or(&addressed.message).body.len();
        if header_bytes + length > self.terms.message_bytes_max as usize {
            let why = Reason::MSG_TOO_BIG_FOR_CHANNEL.because("it is over the channel's MAXMSGL");
            return refuse(addressed, why);
        }
        let message = &mut addressed.message;
        if let Some(converted) = converted {
            *message = converted;
        }
        let expanded_length = self.terms.compression.compress(&message.body).map(|compressed| {
            message.body = compressed.into();
            length as u32
        });
        let is_persistent = outer.descriptor.is_persistent() || message.descriptor.is_persistent();
        let is_fast = self.terms.is_fast && !is_persistent;
        let passage = Passage { hops: hops + 1, is_relayed: false };
        Ok(Parcel { addressed, passage, is_fast, expanded_length })
    }

    /// Data with no format crosses as it is.
    fn converted(&self, addressed: &Addressed) -> Result<Option<Message>, Box<Refused>> {
        let has_format = |_: &Form| !addressed.message.descriptor.format.is_blank();
        let Some(form) = self.form.filter(has_format) else { return Ok(None) };
        let mut message = addressed.message.clone();
        match convert::message(&mut message, form) {
            Ok(()) => Ok(Some(message)),
            Err(why) => Err(Box::new(Refused { addressed: addressed.clone(), why, failed_conversion: true })),
        }
    }
}

impl Parcel {
    /// Of its data when that is not compressed.
    pub fn length(&self) -> usize {
        self.expanded_length.map_or(self.addressed.message.body.len(), |length| length as usize)
    }

    /// Data may expand only to the length that it claims, and that only to the channel's MAXMSGL.
    pub async fn expand(&mut self, terms: &Terms) -> Result<(), ChannelError> {
        let (length, compression) = (self.length(), terms.compression);
        if length > terms.message_bytes_max as usize {
            return Err(ChannelError::Protocol("it sent a message that is over the channel's MAXMSGL"));
        }
        if self.expanded_length.take().is_some() {
            let data = std::mem::take(&mut self.addressed.message.body);
            let expanded =
                aside(length <= INLINE_BYTES_MAX, move || compression.expand(&data, length)).await?;
            let expanded = expanded.ok_or(ChannelError::Protocol("its compressed data is damaged"))?;
            self.addressed.message.body = expanded.into();
        }
        Ok(())
    }
}

/// Runs work that may take long on another thread.
pub async fn aside<T: Send + 'static>(
    is_quick: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ChannelError> {
    if is_quick {
        return Ok(work());
    }
    Ok(tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)?)
}
