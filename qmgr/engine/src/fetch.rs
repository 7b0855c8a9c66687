//! What a get has found, and how that becomes the caller's message once its content has been read.

use std::sync::Arc;

use weir_selector::Selector;
use weir_types::headers::EXTENSION_BYTES;
use weir_types::properties::PropertyForm;
use weir_types::{Descriptor, GetOptions, GetRequest, Got, MessageFlags, Reader, Reason};

use crate::entry::{Entry, Held};
use crate::queue::PropertyControl;
use crate::ready::token;
use crate::search::Unjudged;
use crate::{BodyId, Content, Engine, Origin, Position, QueueId};

#[derive(Default)]
pub struct Fetched {
    pub messages: Vec<Fetch>,
    /// The caller must say that it holds them before they are removed.
    pub unconfirmed: bool,
    /// There are no messages yet: the get must be made again once these are judged.
    pub unjudged: Option<Box<Unjudged>>,
    pub(crate) saves_context: bool,
}

/// One entry of a queue. The contents that are not in memory must be read: see `unread`.
#[derive(Clone)]
pub struct Fetch {
    head: Option<Arc<Content>>,
    /// The rest of the data, which it shares with other entries.
    tail: Option<(BodyId, Option<Arc<Content>>)>,
    queue: QueueId,
    pub(crate) position: Position,
    backout_count: u32,
    expiry: i32,
    /// Of its data and properties.
    pub bytes: u32,
    pub(crate) removal: Removal,
    /// `None` for a segment that is joined to the one before it.
    pub(crate) presentation: Option<Presentation>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Removal {
    None,
    InSyncpoint,
    OutsideSyncpoint,
}

/// How a message is given to the caller. This is settled before its content is read.
#[derive(Clone, Copy)]
pub(crate) struct Presentation {
    form: PropertyForm,
    has_extension: bool,
    /// Whether segments from the first to the last are made one message again.
    pub is_reassembled: bool,
    pub length: u32,
    pub bytes_max: u32,
    pub warning: Option<Reason>,
}

impl Presentation {
    /// `more` is the length of the segments that are joined to the entry.
    pub fn new(entry: &Entry, more: u32, request: &GetRequest, control: PropertyControl) -> Self {
        let form = property_form(entry, request, control);
        let has_extension = request.has_short_descriptor && entry.group().is_some();
        let added = more.saturating_add(if has_extension { EXTENSION_BYTES as u32 } else { 0 });
        let length = form.length(entry.length, entry.shape()).saturating_add(added);
        let accepts = request.options.contains(GetOptions::ACCEPT_TRUNCATED_MSG);
        let truncation = if accepts { Reason::TRUNCATED_MSG_ACCEPTED } else { Reason::TRUNCATED_MSG_FAILED };
        let warning = (length > request.bytes_max).then_some(truncation);
        Self { form, has_extension, is_reassembled: false, length, bytes_max: request.bytes_max, warning }
    }

    pub fn is_left(&self) -> bool {
        self.warning == Some(Reason::TRUNCATED_MSG_FAILED)
    }
}

fn property_form(entry: &Entry, request: &GetRequest, control: PropertyControl) -> PropertyForm {
    let Some(shape) = entry.shape() else { return PropertyForm::AsPut };
    let compatible = if shape.is_compatible { PropertyForm::Header } else { PropertyForm::Dropped };
    let has = |option| request.options.contains(option);
    match (request.reader, control) {
        _ if has(GetOptions::NO_PROPERTIES) => PropertyForm::Dropped,
        _ if has(GetOptions::PROPERTIES_FORCE_MQRFH2) => PropertyForm::Header,
        _ if has(GetOptions::PROPERTIES_COMPATIBILITY) => compatible,
        _ if has(GetOptions::PROPERTIES_IN_HANDLE) => PropertyForm::Apart,
        (Reader::Forwarder, _) | (Reader::WithProperties, PropertyControl::Version6) => PropertyForm::AsPut,
        (_, PropertyControl::Force) | (Reader::DataOnly, PropertyControl::All) => PropertyForm::Header,
        (Reader::WithProperties, _) => PropertyForm::Apart,
        (_, PropertyControl::None) => PropertyForm::Dropped,
        (_, PropertyControl::Version6) if shape.bare != entry.length => PropertyForm::DataAsPut,
        (_, PropertyControl::Version6 | PropertyControl::Compatible) => compatible,
    }
}

impl Fetch {
    /// A message that was only looked at may be gone by the time its body is read.
    pub fn is_reserved(&self) -> bool {
        self.removal != Removal::None
    }

    pub(crate) fn removed(self, removal: Removal) -> Self {
        Self { removal, ..self }
    }

    pub fn is_read(&self) -> bool {
        self.head.is_some() && self.tail.as_ref().is_none_or(|(_, tail)| tail.is_some())
    }

    /// The bodies to read from the store, each with the place for it.
    pub fn unread(&mut self) -> impl Iterator<Item = (BodyId, &mut Option<Arc<Content>>)> {
        let tail = self.tail.as_mut().map(|(id, content)| (*id, content));
        [(self.position.body(), &mut self.head)]
            .into_iter()
            .chain(tail)
            .filter(|(_, content)| content.is_none())
    }

    /// The content without any data that it shares. Headers and properties are all in this part.
    pub(crate) fn head(&self) -> Option<&Content> {
        self.head.as_deref()
    }

    pub fn origin(&self) -> Option<Origin> {
        Some(self.head()?.origin.clone())
    }

    pub fn descriptor(&self) -> Option<Descriptor> {
        let stored = self.head()?.message.descriptor;
        Some(Descriptor { expiry: self.expiry, backout_count: self.backout_count as i32, ..stored })
    }

    /// The whole of it as it was put, but with its expiry and backout count as they now are.
    pub fn content(&self) -> Option<Content> {
        self.clone().take_content(PropertyForm::AsPut)
    }

    /// What a get has removed is no longer shared, and so is not copied.
    fn take_content(&mut self, form: PropertyForm) -> Option<Content> {
        let mut content = Arc::unwrap_or_clone(self.head.take()?);
        let descriptor = &mut content.message.descriptor;
        (descriptor.expiry, descriptor.backout_count) = (self.expiry, self.backout_count as i32);
        if form != PropertyForm::AsPut {
            content.message = content.message.in_form(form);
        }
        if let Some((_, tail)) = self.tail.take() {
            content.message = content.message.followed_by(tail?.message.body.clone());
        }
        Some(content)
    }

    pub(crate) fn passes(&self, selector: &Selector) -> Option<bool> {
        Some(selector.matches_parts(&self.descriptor()?, &self.head()?.message.all_properties()))
    }

    /// `None` if any content has not been read.
    fn take_got(&mut self, segments: &[Self]) -> Option<Got> {
        let Presentation { form, has_extension, is_reassembled, length, bytes_max, warning } =
            self.presentation?;
        let Content { origin, mut message } = self.take_content(form)?;
        if let Some(last) = segments.last() {
            let rest = segments.iter().map(|segment| Some(segment.content()?.message.body));
            message.body =
                [Some(message.body)].into_iter().chain(rest).collect::<Option<Vec<_>>>()?.concat().into();
            message.descriptor.flags |= last.descriptor()?.flags & MessageFlags::LAST_MSG_IN_GROUP.bits();
        }
        if is_reassembled {
            message.descriptor.flags |= MessageFlags::LAST_SEGMENT.bits();
            message.descriptor.original_length = message.body.len() as i32;
        }
        if has_extension {
            message = message.with_extension();
        }
        message.body.truncate(bytes_max as usize);
        let is_from_qmgr = origin == Origin::Qmgr;
        Some(Got { message, length, is_from_qmgr, token: token(self.queue, self.position), warning })
    }
}

impl Fetched {
    pub(crate) fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.unjudged.is_none()
    }

    pub fn has_whole_message(&self) -> bool {
        self.messages.chunk_by(is_one_message).any(|parts| parts.iter().all(Fetch::is_read))
    }

    /// Leaves out what has not been read.
    pub fn into_gots(mut self) -> Vec<Got> {
        let mut gots = Vec::with_capacity(self.messages.len());
        let messages = self.messages.chunk_by_mut(is_one_message).filter_map(<[_]>::split_first_mut);
        gots.extend(messages.filter_map(|(first, segments)| first.take_got(segments)));
        gots
    }
}

fn is_one_message(_: &Fetch, next: &Fetch) -> bool {
    next.presentation.is_none()
}

impl Engine {
    pub(crate) fn look_at(&self, queue: QueueId, position: Position, entry: &Entry) -> Fetch {
        Fetch {
            head: self.bodies.get(position.body()),
            tail: entry.tail().map(|tail| (tail.body, self.bodies.get(tail.body))),
            queue,
            position,
            backout_count: entry.backout_count,
            expiry: entry.tenths_left(self.clock.micros()),
            bytes: entry.shape().map_or(0, |shape| shape.with_header).max(entry.length),
            removal: Removal::None,
            presentation: None,
        }
    }

    /// For showing what is held, such as the messages that a channel has in doubt.
    pub(crate) fn peek(&self, held: &Held) -> Fetch {
        self.look_at(held.queue, held.position, &held.entry)
    }
}
