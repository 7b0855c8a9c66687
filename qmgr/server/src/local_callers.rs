//! Local applications, on the Unix socket. The kernel says who each one is.

use std::sync::Arc;

use tokio::net::{UnixListener, UnixStream};
use weir_engine::{Caller, Origin};
use weir_objects::Attr;
use weir_security::admission::{Admission, Password};
use weir_security::users;

use crate::admitting::{Applicant, bare_refusal};
use crate::applications::{self, Limits};
use crate::local_stream::LocalStream;
use crate::{Server, descriptors, log};

pub async fn accept(server: Arc<Server>, listener: UnixListener) {
    loop {
        match listener.accept().await.and_then(descriptors::admit) {
            Ok((stream, _)) => drop(tokio::spawn(serve(Arc::clone(&server), stream))),
            Err(error) => descriptors::note_unaccepted("An application", error).await,
        }
    }
}

async fn serve(server: Arc<Server>, stream: UnixStream) -> Option<()> {
    let (peer, stream) = (stream.peer_cred().ok()?, LocalStream::new(stream).ok()?);
    let stranger = server.strangers.enter(format!("user id {}", peer.uid()));
    let mut applicant = Applicant::hear(Arc::clone(&server), stream, stranger).await?;
    let (password, policy) = (applicant.password(Attr::CHCKLOCL).await?, Arc::clone(&applicant.policy));
    let (own, admitted, password) = crate::blocking(move || {
        let own = users::name_of(peer.uid());
        let has_namesake = server.accounts.has_namesake(&own);
        let admitted = Admission::new(&policy)
            .local((&own, has_namesake), &password, |user| server.accounts.look_up(user).is_administrator);
        (own, admitted, password)
    })
    .await;
    let application = applicant.application();
    match admitted {
        Ok(user) => {
            let (origin, process_id) = (Origin::User(user.into()), peer.pid().unwrap_or(0) as u32);
            let caller = Caller { origin, application, process_id, channel: None, is_application: true };
            applications::serve(applicant, caller, password, Limits::NONE, None).await;
        }
        Err(refusal) => {
            log::refusal(format_args!(
                "AMQ5534E: A connection by {application:?}, run by user {own:?}, was refused: {}.",
                refusal.cause
            ));
            applicant.raise_refusal(&refusal, &own);
            let error = if let Password::Wrong(..) = password {
                bare_refusal()
            } else {
                refusal.reason.because(refusal.cause)
            };
            applicant.refuse(error, &password).await;
        }
    }
    Some(())
}
