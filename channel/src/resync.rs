//! Settling doubt at the start of a session.
//!
//! | Receiver's store | Receiver's count               | Outcome                                  |
//! |------------------|--------------------------------|------------------------------------------|
//! | the known one    | confirmed, up to all in doubt  | remove that prefix, and resend the rest  |
//! | the known one    | below confirmed                | stop: the receiver has gone backwards    |
//! | the known one    | beyond, or from another epoch  | stop: the sender has gone backwards      |
//! | another          | any, with nothing in doubt     | carry on from the receiver's count       |
//! | another          | any, with messages in doubt    | stop: only the old one knows their fate  |
//! | another          | above 0, after a restore here  | stop: the sender has forgotten that one  |
//!
//! RESET CHANNEL, with nothing in doubt, carries on from the receiver's count in every case.

use weir_types::Id;
use weir_types::sequence::{Progress, SenderState, StoreId};

use crate::frame::Welcome;

#[derive(Debug, PartialEq)]
pub enum Unsettled {
    PartnerChanged,
    /// The receiver lacks this many messages that it once had.
    ReceiverWentBack(u64),
    SenderWentBack,
    PartnerForgotten,
}

impl Unsettled {
    /// Says which messages are in question, given how many are in doubt and the first of their MsgIds.
    pub fn explain(self, ours: Progress, welcome: &Welcome, (in_doubt, ids): (u64, &[Id])) -> String {
        let number = |count| Progress { count, ..ours }.sequence_number(welcome.terms.sequence_wrap);
        let theirs = welcome.committed;
        let mut text = match self {
            Self::PartnerChanged => {
                "the partner is not the queue manager that the messages in doubt were sent to.".into()
            }
            Self::PartnerForgotten => format!(
                "this queue manager has gone back in time, to before it met this partner. The partner already has \
                 {} of its messages, which may be on the transmission queue again.",
                theirs.count
            ),
            Self::ReceiverWentBack(count) => format!(
                "the partner has gone back in time, as after a restore. It lacks {count} messages that it had \
                 confirmed, with sequence numbers {} to {}.",
                number(theirs.count + 1),
                number(ours.count)
            ),
            Self::SenderWentBack => format!(
                "this queue manager has gone back in time, as after a restore. The partner already has sequence \
                 numbers {} to {}, which may be on the transmission queue again.",
                number(ours.count + 1),
                number(theirs.count)
            ),
        };
        if in_doubt > 0 {
            text += &format!(
                " {in_doubt} messages are in doubt, with sequence numbers {} to {} and starting with MsgIds {ids:?}: \
                 settle them with RESOLVE CHANNEL.",
                number(ours.count + 1),
                number(ours.count + in_doubt)
            );
        }
        text + " RESET CHANNEL and START CHANNEL then carry on."
    }
}

/// How many of the messages in doubt the receiver has.
pub fn delivered(
    sender: &SenderState,
    in_doubt: u64,
    partner: StoreId,
    committed: Progress,
) -> Result<u64, Unsettled> {
    // A sender that has never had a partner cannot have sent this one anything.
    let is_known = sender.partner.is_none_or(|known| known == partner);
    if sender.is_restored && !is_known && committed.count > 0 && sender.reset_to.is_none() {
        return Err(Unsettled::PartnerForgotten);
    }
    if in_doubt == 0 && (!is_known || sender.reset_to.is_some()) {
        return Ok(0);
    }
    if !is_known {
        return Err(Unsettled::PartnerChanged);
    }
    match committed.count.checked_sub(sender.confirmed.count) {
        None => Err(Unsettled::ReceiverWentBack(sender.confirmed.count - committed.count)),
        Some(0) => Ok(0),
        Some(count) if count <= in_doubt && committed.epoch == sender.confirmed.epoch => Ok(count),
        Some(_) => Err(Unsettled::SenderWentBack),
    }
}

/// The sender's state for the new session.
pub fn next_state(sender: &SenderState, partner: StoreId, committed: Progress, epoch: u64) -> SenderState {
    let sequence_offset = match sender.reset_to {
        Some(next) => (i64::from(next) - 1).wrapping_sub(committed.count as i64),
        None if sender.partner == Some(partner) => sender.confirmed.sequence_offset,
        None => committed.sequence_offset,
    };
    SenderState {
        partner: Some(partner),
        confirmed: Progress { count: committed.count, epoch, sequence_offset },
        reset_to: None,
        retries_used: sender.retries_used,
        is_restored: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn c11_c15_each_row_of_the_table() {
        let (known, other) = (StoreId(1), StoreId(2));
        let at = |count, epoch| Progress { count, epoch, sequence_offset: 0 };
        let sender = SenderState { partner: Some(known), confirmed: at(10, 3), ..SenderState::default() };
        let reset = SenderState { reset_to: Some(1), ..sender.clone() };

        assert_eq!(delivered(&sender, 5, known, at(10, 2)), Ok(0));
        assert_eq!(delivered(&sender, 5, known, at(13, 3)), Ok(3));
        assert_eq!(delivered(&sender, 5, known, at(15, 3)), Ok(5));
        assert_eq!(delivered(&sender, 5, known, at(7, 1)), Err(Unsettled::ReceiverWentBack(3)));
        assert_eq!(delivered(&sender, 5, known, at(16, 3)), Err(Unsettled::SenderWentBack));
        assert_eq!(delivered(&sender, 5, known, at(13, 4)), Err(Unsettled::SenderWentBack));
        assert_eq!(delivered(&SenderState::default(), 0, known, at(4, 1)), Err(Unsettled::SenderWentBack));
        assert_eq!(delivered(&sender, 0, other, at(0, 0)), Ok(0));
        assert_eq!(delivered(&sender, 1, other, at(0, 0)), Err(Unsettled::PartnerChanged));
        let restored = SenderState { is_restored: true, ..sender.clone() };
        assert_eq!(delivered(&restored, 0, other, at(0, 0)), Ok(0));
        assert_eq!(delivered(&restored, 0, other, at(2, 1)), Err(Unsettled::PartnerForgotten));
        assert_eq!(delivered(&reset, 0, known, at(7, 1)), Ok(0));
        assert_eq!(delivered(&reset, 5, known, at(13, 3)), Ok(3));
    }
}
