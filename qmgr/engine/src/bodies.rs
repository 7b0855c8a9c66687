//! Message contents in memory, within a budget. The oldest leave first; one that is not on disk
//! yet is staged there.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::journal::Journal;
use crate::ordered::Ordered;
use crate::{BodyId, Content, Tail, Ticket, Write};

pub(crate) struct Bodies {
    resident: Ordered<BodyId, Resident>,
    resident_bytes: usize,
    budget_bytes: usize,
    /// Evicted, but not readable from the store until their batch is synced.
    leaving: BTreeMap<BodyId, Resident>,
    staged: HashSet<BodyId>,
    shares: HashMap<BodyId, Shares>,
}

/// How many entries have a body as their tail, and how many of those are in the store. The body is
/// persisted while any is, and staged or only in memory otherwise.
#[derive(Default)]
struct Shares {
    all: u32,
    stored: u32,
}

struct Resident {
    content: Arc<Content>,
    bytes: usize,
    written_in: Option<Ticket>,
}

impl Bodies {
    pub fn new(budget_bytes: usize) -> Self {
        let (resident, leaving, staged, shares) = Default::default();
        Self { resident, resident_bytes: 0, budget_bytes, leaving, staged, shares }
    }

    pub fn get(&self, id: BodyId) -> Option<Arc<Content>> {
        self.resident.get(id).or_else(|| self.leaving.get(&id)).map(|found| Arc::clone(&found.content))
    }

    pub fn insert(&mut self, id: BodyId, content: Arc<Content>, journal: &mut Journal) {
        let bytes = size_of::<Content>() + content.message.size();
        self.resident_bytes += bytes;
        self.resident.insert(id, Resident { content, bytes, written_in: None });
        while self.resident_bytes > self.budget_bytes
            && let Some((id, mut oldest)) = self.resident.pop_first()
        {
            self.resident_bytes -= oldest.bytes;
            if oldest.written_in.is_none() {
                journal.push_unawaited(Write::Body {
                    id,
                    content: Arc::clone(&oldest.content),
                    staged: true,
                });
                oldest.written_in = Some(journal.open_ticket());
                self.staged.insert(id);
            }
            if oldest.written_in > Some(journal.synced) {
                self.leaving.insert(id, oldest);
            }
        }
    }

    /// Makes the body outlast a restart.
    pub fn persist(&mut self, id: BodyId, journal: &mut Journal) {
        if self.staged.remove(&id) {
            return journal.push(Write::Unstage(id));
        }
        let resident = self.resident.get_mut(id).expect("an uncommitted body is in memory or staged");
        journal.push(Write::Body { id, content: Arc::clone(&resident.content), staged: false });
        resident.written_in = Some(journal.open_ticket());
    }

    /// One more entry has this tail. The first must bring its content.
    pub fn share(&mut self, id: BodyId, content: Option<Arc<Content>>, journal: &mut Journal) {
        let shares = self.shares.entry(id).or_default();
        shares.all += 1;
        if shares.all == 1 {
            self.insert(id, content.expect("a tail that no entry has is new"), journal);
        }
    }

    pub fn restore_share(&mut self, id: BodyId) {
        let shares = self.shares.entry(id).or_default();
        (shares.all, shares.stored) = (shares.all + 1, shares.stored + 1);
    }

    pub fn persist_share(&mut self, id: BodyId, journal: &mut Journal) {
        let shares = self.shares.get_mut(&id).expect("an entry has it");
        shares.stored += 1;
        if shares.stored == 1 {
            self.persist(id, journal);
        }
    }

    pub fn remove_share(&mut self, Tail { body: id, length }: Tail, was_stored: bool, journal: &mut Journal) {
        let shares = self.shares.get_mut(&id).expect("an entry has it");
        (shares.all, shares.stored) = (shares.all - 1, shares.stored - u32::from(was_stored));
        if shares.all == 0 {
            self.shares.remove(&id);
            self.remove(id, length, was_stored, journal);
        } else if was_stored && shares.stored == 0 {
            journal.push(Write::Stage(id));
            self.staged.insert(id);
        }
    }

    pub fn remove(&mut self, id: BodyId, length: u32, was_persisted: bool, journal: &mut Journal) {
        if let Some(resident) = self.resident.remove(id) {
            self.resident_bytes -= resident.bytes;
        }
        if was_persisted {
            journal.push(Write::RemoveBody { id, length });
        } else if self.staged.remove(&id) {
            journal.push_unawaited(Write::Unstage(id));
            journal.push_unawaited(Write::RemoveBody { id, length });
        }
    }

    pub fn synced(&mut self, ticket: Ticket) {
        self.leaving.retain(|_, resident| resident.written_in > Some(ticket));
    }
}
