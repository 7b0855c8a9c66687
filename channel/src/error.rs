//! Why a session ended before its time.

use weir_types::MqError;
use weir_wire::FrameError;

#[derive(Debug, thiserror::Error)]
pub enum ChannelError {
    #[error("the link failed: {0}")]
    Link(FrameError),
    #[error("the partner closed the connection")]
    Disconnected,
    #[error("nothing came from the partner for {0} seconds")]
    Silent(u64),
    #[error("the partner did not answer within BATCHHB({0}), so the batch was backed out")]
    Unanswered(u128),
    #[error("the partner has stopped")]
    PartnerStopped,
    /// The partner's own words, escaped.
    #[error("the partner ended the channel: {0}")]
    Refused(String),
    #[error("the partner broke the protocol: {0}")]
    Protocol(&'static str),
    #[error("{0}")]
    Definition(String),
    #[error("{0}")]
    Queue(#[from] MqError),
    /// Going on could lose or double messages, so trying again is of no use.
    #[error("{0}")]
    NeedsOperator(String),
}

impl From<std::io::Error> for ChannelError {
    fn from(error: std::io::Error) -> Self {
        FrameError::from(error).into()
    }
}

impl From<FrameError> for ChannelError {
    fn from(error: FrameError) -> Self {
        match error {
            FrameError::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Self::Disconnected,
            FrameError::Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                Self::Link(std::io::Error::other(weir_tls::explain(&error)).into())
            }
            error => Self::Link(error),
        }
    }
}
