//! Who gets in, and what they may do. Tests name the rules of IBM MQ's that they hold Weir to.

mod admission;
mod authority;
mod clients;
mod dead_letters;
mod flood;
mod hosts;
mod partners;
mod pki;
mod topics;

use weir_client::Connector;

use crate::*;

const PASSWORD: &str = "correct hörse";

/// A queue manager with a listener, the SVRCONN channel APP, the queue Q, and a user `app` who may use that.
fn served(script: &str) -> Qmgr {
    let qmgr = site().qmgr("QM", "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN); DEFINE QLOCAL(Q)");
    qmgr.listen();
    qmgr.add_user("app", PASSWORD, &["staff"]);
    qmgr.mqsc(&format!(
        "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)
         SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
         SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT, GET, BROWSE)
         {script}"
    ));
    qmgr
}

fn as_app(qmgr: &Qmgr) -> Connector {
    qmgr.client("APP").credentials("app", PASSWORD)
}

/// The user that a client would run as, or the reason that it is refused.
fn outcome(qmgr: &Qmgr, connector: &Connector) -> Result<String, i32> {
    let session = connector.session().map_err(|error| error.reason.0)?;
    Ok(qmgr.shown(&format!("CONN({:016X})", session.connection_id()), "USERID").unwrap())
}

/// The MQSC that a refusal offers.
#[track_caller]
fn fix_in(refusal: &str) -> &str {
    let fix = refusal.rsplit_once("To allow it: ").unwrap_or_else(|| panic!("no fix in {refusal}")).1;
    fix.lines().next().unwrap().split(" (2035").next().unwrap().trim_end_matches('.')
}

fn events(qmgr: &Qmgr) -> String {
    qmgr.site.run(&["weir", "events", &qmgr.name]).ok()
}
