//! Keeping security current: REFRESH SECURITY, renewals, and the warnings given at each start.

use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::Signal;
use weir_objects::Class;

use crate::Server;

const REVIEW_INTERVAL: Duration = Duration::from_secs(24 * 3600);

/// New connections always meet the files as they are now. This ends those that could no longer be made.
pub fn refresh(server: &Server) {
    server.accounts.forget();
    let qmgr = server.qmgr();
    server.keyring.look_after(&qmgr);
    let keys = server.keyring.current(&qmgr).ok();
    for instance in server.channels.all() {
        let peer = instance.partner.lock().as_ref().and_then(|partner| partner.link.as_ref()?.peer.clone());
        if let Some(peer) = peer.filter(|peer| keys.as_ref().is_some_and(|keys| keys.has_disowned(peer))) {
            tracing::warn!(
                "Channel {} ends its connection with {}, which is no longer trusted.",
                instance.name,
                peer.subject
            );
            instance.disowned.notify_one();
        }
    }
    for application in server.applications.lock().values() {
        if let Some(user) =
            application.password_user.as_ref().filter(|user| server.accounts.hash_of(user).is_err())
        {
            tracing::warn!("A connection of user {user:?} is ended, since that user has been removed.");
            application.task.abort();
        }
    }
}

/// On SIGHUP, which the commands that change users and keys send, and each day.
pub async fn keep_current(server: Arc<Server>, mut hangup: Signal) {
    loop {
        let _ = tokio::time::timeout(REVIEW_INTERVAL, hangup.recv()).await;
        let server = Arc::clone(&server);
        crate::blocking(move || refresh(&server)).await;
    }
}

pub fn warn_of_open_doors(server: &Server) {
    let (policy, channels) = server.hub.with(|engine| {
        (weir_admin::policy(engine), engine.objects(Class::Channel, "", None).cloned().collect::<Vec<_>>())
    });
    if let Some(setting) = policy.credulity() {
        tracing::warn!("With {setting}, a client is believed to be whom it says, with no proof.");
    }
    policy
        .rules
        .iter()
        .filter_map(|rule| policy.open_door(rule, &channels))
        .for_each(|warning| tracing::warn!("{warning}"));
}
