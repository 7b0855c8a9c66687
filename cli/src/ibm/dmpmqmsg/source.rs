//! Where messages come from: a queue, a file or a series of files.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anyhow::Context;
use weir_client::{
    Connection, GetOptions, GetRequest, Got, Message, MqResult, Name, Object, OpenOptions, Reason, Target,
};

use super::file_name::FileName;
use super::reader::Reader;
use super::selection::Selection;

const MESSAGES_PER_GET_MAX: u64 = 1000;
/// Properties travel in the data, whatever PROPCTL would do with them.
const WHOLE: GetOptions = GetOptions::PROPERTIES_FORCE_MQRFH2.union(GetOptions::FAIL_IF_QUIESCING);
const TAKE: GetOptions = GetOptions::SYNCPOINT.union(WHOLE);
const BROWSE: GetOptions = GetOptions::BROWSE_NEXT.union(WHOLE);

pub enum Source {
    Queue(Box<Queue>),
    Files(Box<Files>),
}

pub struct Candidate {
    pub message: Message,
    /// Set if the message was only browsed, and must be taken if it is selected.
    token: Option<u128>,
}

impl Source {
    /// Gives none at the end. Any that it took from a queue are in the unit of work.
    pub fn fetch(&mut self, count_max: u64, wait: Duration) -> anyhow::Result<Vec<Candidate>> {
        Ok(match self {
            Self::Queue(queue) => {
                let request = queue.request.clone().wait(wait);
                let got = queue.object.get_many(request, count_max.min(MESSAGES_PER_GET_MAX) as u32);
                let candidate = |got: Got| Candidate {
                    message: got.message,
                    token: queue.takes_later.then_some(got.token),
                };
                available(got)?.into_iter().flatten().map(candidate).collect()
            }
            Self::Files(files) => {
                files.next_message()?.map(|message| Candidate { message, token: None }).into_iter().collect()
            }
        })
    }

    /// Gives nothing if another program has got the message since it was browsed.
    pub fn claim(&self, candidate: Candidate) -> MqResult<Option<Message>> {
        let (Self::Queue(queue), Some(token)) = (self, candidate.token) else {
            return Ok(Some(candidate.message));
        };
        let mut request = GetRequest::new(TAKE);
        request.selection.token = Some(token);
        Ok(available(queue.object.get(request))?.map(|got| got.message))
    }
}

fn available<T>(got: MqResult<T>) -> MqResult<Option<T>> {
    match got {
        Err(error) if error.reason == Reason::NO_MSG_AVAILABLE => Ok(None),
        got => got.map(Some),
    }
}

pub struct Queue {
    pub object: Object,
    request: GetRequest,
    takes_later: bool,
}

impl Queue {
    pub fn open(
        connection: &Connection,
        name: Name,
        removes: bool,
        selection: &Selection,
    ) -> MqResult<Box<Self>> {
        let browses = !removes || !selection.accepts_all();
        let mut options = OpenOptions::FAIL_IF_QUIESCING | OpenOptions::RESOLVE_LOCAL_Q;
        options.set(OpenOptions::INPUT_SHARED, removes);
        options.set(OpenOptions::BROWSE, browses);
        Ok(Box::new(Self {
            object: connection.open_target(Target::queue(name), options)?,
            request: selection.narrow(GetRequest::new(if browses { BROWSE } else { TAKE })),
            takes_later: removes && browses,
        }))
    }
}

/// A device and an inode.
pub type FileId = (u64, u64);

pub fn file_id(metadata: &Metadata) -> FileId {
    (metadata.dev(), metadata.ino())
}

pub struct Files {
    name: FileName,
    count: u64,
    pub ids: HashSet<FileId>,
    pub opened: u64,
    reader: Option<Reader>,
}

impl Files {
    /// Reads as far as message `last_index` first, so that a bad file loads nothing and can be
    /// mended and loaded again. A pipe can be read only once, and is not checked.
    pub fn open(name: FileName, last_index: u64) -> anyhow::Result<Box<Self>> {
        let mut files = Self { name, count: 0, ids: HashSet::new(), opened: 0, reader: None };
        let mut can_reread = true;
        while files.count == 0 || files.name.is_series() {
            let path = files.name.nth(files.count + 1);
            let metadata = match fs::metadata(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && files.count > 0 => break,
                found => found.with_context(|| format!("cannot open {path}"))?,
            };
            can_reread &= metadata.is_file();
            files.ids.insert(file_id(&metadata));
            files.count += 1;
        }
        if can_reread {
            let mut checked = 0;
            while checked < last_index && files.next_message().context("nothing was loaded")?.is_some() {
                checked += 1;
            }
            (files.opened, files.reader) = (0, None);
        }
        Ok(Box::new(files))
    }

    fn next_message(&mut self) -> anyhow::Result<Option<Message>> {
        loop {
            if let Some(reader) = &mut self.reader
                && let Some(message) = reader.next_message()?
            {
                return Ok(Some(message));
            }
            if self.opened == self.count {
                return Ok(None);
            }
            self.opened += 1;
            self.reader = Some(Reader::open(self.name.nth(self.opened))?);
        }
    }
}
