//! Settling doubt at the start of a session.
//!
//! | Receiver's store | Receiver's count               | Outcome                                  |
//! |------------------|--------------------------------|------------------------------------------|
//! | the known one    | confirmed, up to all in doubt  | remove that prefix, and resend the rest  |
//! | the known one    | below confirmed                | stop: the receiver has gone backwards    |
//! | the known one    | beyond, or from another epoch  | stop: the sender has gone backwards      |
//! | another          | any, with nothing in doubt     | carry on from the receiver's count       |
//! | another          | any, with messages in doubt    | stop: only the old one knows their fate  |
//!
//! RESET CHANNEL, with nothing in doubt, carries on from the receiver's count in every case.

use weir_types::sequence::{Progress, SenderState, StoreId};

#[derive(Debug, PartialEq)]
pub enum Unsettled {
    PartnerChanged,
    /// The receiver lacks this many messages that it once had.
    ReceiverWentBack(u64),
    SenderWentBack,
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_of_the_table() {
        let (known, other) = (StoreId(1), StoreId(2));
        let at = |count, epoch| Progress { count, epoch, sequence_offset: 0 };
        let sender = SenderState { partner: Some(known), confirmed: at(10, 3), reset_to: None };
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
        assert_eq!(delivered(&reset, 0, known, at(7, 1)), Ok(0));
        assert_eq!(delivered(&reset, 5, known, at(13, 3)), Ok(3));
    }
}
