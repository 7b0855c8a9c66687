//! Read-ahead: messages that are fetched before they are asked for, to save round trips.
//!
//! Outside syncpoint they have left their queue, so only non-persistent ones come. Under syncpoint they are
//! lent: they join the unit of work, and those that nobody took are returned before it ends.

use std::collections::{BTreeMap, VecDeque};

use weir_types::{
    Answer, Call, CloseOptions, GetOptions, GetRequest, Got, Handle, MqResult, Name, Opened, Reason,
    Selection,
};

/// A get with any other option does not read ahead.
const PLAIN: GetOptions = GetOptions::NO_SYNCPOINT
    .union(GetOptions::SYNCPOINT)
    .union(GetOptions::SYNCPOINT_IF_PERSISTENT)
    .union(GetOptions::FAIL_IF_QUIESCING)
    .union(GetOptions::NO_PROPERTIES)
    .union(GetOptions::PROPERTIES_IN_HANDLE)
    .union(GetOptions::PROPERTIES_FORCE_MQRFH2)
    .union(GetOptions::PROPERTIES_COMPATIBILITY);

#[derive(Default)]
pub(crate) struct ReadAhead {
    buffers: BTreeMap<Handle, Buffer>,
    /// Of every handle, whether or not it reads ahead.
    queues: BTreeMap<Handle, Name>,
}

#[derive(Default)]
struct Buffer {
    /// Whether the handle was opened for read-ahead. Otherwise this holds only what was put back.
    is_filled: bool,
    /// Closed with QUIESCE, and open only until it is empty.
    is_quiesced: bool,
    messages: VecDeque<Got>,
    /// The get that brought them, which decided their form.
    shaped_by: GetRequest,
    /// How many have been handed over in this unit of work, and in the last that had any.
    unit_gets: u32,
    last_unit_gets: u32,
}

impl ReadAhead {
    pub fn call(
        &mut self,
        mut call: Call,
        mut send: impl FnMut(Call) -> MqResult<Answer>,
    ) -> MqResult<Answer> {
        self.return_unwanted(&call, &mut send)?;
        let is_several = matches!(call, Call::GetAny(..));
        let gets = match &mut call {
            Call::Get(handle, request) if self.buffers.contains_key(handle) => vec![(*handle, request)],
            Call::GetAny(gets, _) => gets.iter_mut().map(|(handle, request)| (*handle, request)).collect(),
            &mut Call::Close(handle, options) => return self.close(handle, options, || send(call)),
            _ => return send(call).inspect(|answer| self.note_opened(answer)),
        };
        let mut widened = Vec::new();
        for (index, (handle, request)) in gets.into_iter().enumerate() {
            if let Some(buffer) = self.buffers.get_mut(&handle) {
                match buffer.take(request) {
                    Some(answer) if is_several => return Ok(Answer::GotAny(index, answer.into())),
                    Some(answer) => return answer,
                    None => buffer.widen(request),
                }
            }
            widened.push(request.reads_ahead.then_some(handle));
        }
        let mut answer = send(call)?;
        let (index, got) = match &mut answer {
            Answer::GotAny(index, answer) => (*index, answer.as_mut().as_mut().ok()),
            answer => (0, Some(answer)),
        };
        if let (Some(&Some(handle)), Some(Answer::Got { messages, .. })) = (widened.get(index), got) {
            let buffer = self.buffers.entry(handle).or_default();
            buffer.messages.extend(messages.drain(1..));
            buffer.count_get();
        }
        Ok(answer)
    }

    /// What is lent goes back before its unit of work ends, its handle closes, or any other get looks at its queue.
    fn return_unwanted(
        &mut self,
        call: &Call,
        mut send: impl FnMut(Call) -> MqResult<Answer>,
    ) -> MqResult<()> {
        let ends_unit = call.ends_unit();
        let mut settle = |buffer: &mut Buffer| {
            if buffer.is_lent() && !buffer.messages.is_empty() {
                send(Call::Return(buffer.messages.iter().map(|got| got.token).collect()))?;
                buffer.messages.clear();
            }
            if ends_unit && buffer.unit_gets > 0 {
                buffer.last_unit_gets = std::mem::take(&mut buffer.unit_gets);
            }
            Ok(())
        };
        match call {
            _ if ends_unit => self.buffers.values_mut().try_for_each(settle),
            Call::Close(handle, _) => self.buffers.get_mut(handle).map_or(Ok(()), settle),
            _ => call.gets().try_for_each(|(handle, request)| {
                let is_in_the_way = |&(&own, ref buffer): &(&Handle, &mut Buffer)| {
                    if own == handle {
                        !buffer.fits(request) || is_selective(request)
                    } else {
                        self.queues.get(&own) == self.queues.get(&handle)
                    }
                };
                self.buffers.iter_mut().filter(is_in_the_way).try_for_each(|(_, buffer)| settle(buffer))
            }),
        }
    }

    /// Keeps messages that nobody took for the handle's next gets.
    pub fn put_back(&mut self, handle: Handle, request: GetRequest, messages: Vec<Got>) {
        let buffer = self.buffers.entry(handle).or_default();
        messages.into_iter().rev().for_each(|got| buffer.messages.push_front(got));
        buffer.shaped_by = request;
    }

    fn note_opened(&mut self, answer: &Answer) {
        let opened = match answer {
            Answer::Opened(opened) => Some(opened),
            Answer::Subscribed(subscribed) => subscribed.queue.as_ref(),
            _ => None,
        };
        self.queues.extend(opened.map(|opened| (opened.handle, opened.resolved_queue)));
        if let Some(&Opened { handle, reads_ahead: true, .. }) = opened {
            self.buffers.insert(handle, Buffer { is_filled: true, ..Buffer::default() });
        }
    }

    fn close(
        &mut self,
        handle: Handle,
        options: CloseOptions,
        send: impl FnOnce() -> MqResult<Answer>,
    ) -> MqResult<Answer> {
        match self
            .buffers
            .get_mut(&handle)
            .filter(|buffer| options.contains(CloseOptions::QUIESCE) && !buffer.messages.is_empty())
        {
            Some(buffer) => {
                buffer.is_quiesced = true;
                Ok(Answer::Warning(Reason::READ_AHEAD_MSGS))
            }
            None => send().inspect(|_| drop((self.buffers.remove(&handle), self.queues.remove(&handle)))),
        }
    }
}

impl Buffer {
    fn is_lent(&self) -> bool {
        self.shaped_by.options.contains(GetOptions::SYNCPOINT)
    }

    fn fits(&self, request: &GetRequest) -> bool {
        is_plain(request) && shape(request) == shape(&self.shaped_by)
    }

    fn count_get(&mut self) {
        self.unit_gets = self.unit_gets.saturating_add(self.is_lent().into());
    }

    /// `None` if the queue manager must be asked.
    fn take(&mut self, request: &GetRequest) -> Option<MqResult<Answer>> {
        if self.messages.is_empty() {
            return self.is_quiesced.then(|| {
                Err(Reason::HOBJ_QUIESCED_NO_MSGS.because("the handle is being closed, and has no more"))
            });
        }
        if !self.fits(request) {
            return Some(Err(Reason::OPTIONS_CHANGED
                .because("messages have been read ahead with other options, and must be got first")));
        }
        let wanted = &request.selection;
        let index = self.messages.iter().position(|got| {
            let own = &got.message.descriptor;
            let ids = [
                (wanted.message_id, own.message_id),
                (wanted.correlation_id, own.correlation_id),
                (wanted.group_id, own.group_id),
            ];
            ids.iter().all(|(wanted, own)| wanted.is_none() || wanted == own)
                && wanted.sequence_number.is_none_or(|number| number == own.sequence_number)
                && wanted.offset.is_none_or(|offset| offset == own.offset)
                && wanted.token.is_none_or(|token| token == got.token)
        })?;
        let (is_too_long, accepts) = (
            self.messages[index].length > request.bytes_max,
            request.options.contains(GetOptions::ACCEPT_TRUNCATED_MSG),
        );
        let mut got = if is_too_long && !accepts {
            self.messages[index].clone()
        } else {
            self.count_get();
            self.messages.remove(index)?
        };
        if is_too_long {
            got.message.body.truncate(request.bytes_max as usize);
            got.warning =
                Some(if accepts { Reason::TRUNCATED_MSG_ACCEPTED } else { Reason::TRUNCATED_MSG_FAILED });
        }
        Some(Ok(Answer::Got { messages: vec![got], unconfirmed: false }))
    }

    /// Asks for more than one message, if they could all be handed over as they come.
    fn widen(&mut self, request: &mut GetRequest) {
        let (selection, accepts_part) =
            (&request.selection, request.options.contains(GetOptions::ACCEPT_TRUNCATED_MSG));
        let names_one = !selection.message_id.is_none() || selection.token.is_some();
        let count = match request.options.contains(GetOptions::SYNCPOINT) {
            true if is_selective(request) => return,
            // What is lent is kept from other consumers, so it is only as much as this unit is likely to take.
            true => self.last_unit_gets.saturating_sub(self.unit_gets).max(self.unit_gets / 2),
            false => GetRequest::READ_AHEAD_MAX,
        };
        if self.is_filled
            && self.messages.is_empty()
            && request.count_max == 1
            && is_plain(request)
            && !names_one
            && !accepts_part
        {
            self.shaped_by = request.clone();
            (request.count_max, request.reads_ahead) = (count.clamp(1, GetRequest::READ_AHEAD_MAX), true);
        }
    }
}

fn is_plain(request: &GetRequest) -> bool {
    (PLAIN | GetOptions::ACCEPT_TRUNCATED_MSG).contains(request.options) && !request.commits_first
}

fn is_selective(request: &GetRequest) -> bool {
    request.selection != Selection::default()
}

fn shape(request: &GetRequest) -> impl PartialEq + use<> {
    let neutral = GetOptions::NO_SYNCPOINT
        | GetOptions::SYNCPOINT_IF_PERSISTENT
        | GetOptions::FAIL_IF_QUIESCING
        | GetOptions::ACCEPT_TRUNCATED_MSG;
    (request.options - neutral, request.reader, request.has_short_descriptor)
}
