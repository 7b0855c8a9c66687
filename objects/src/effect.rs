//! Settings that do less than they say, or undo a safe default. Commands warn of them, and the
//! manual's list is made from here.

use crate::Attr::{self, *};
use crate::{Class, Command, Kind, MessageId, Notice, Object, Verb};

/// Classes that are stored, displayed and dumped, and do nothing else.
pub const INERT_CLASSES: &[(Class, &str)] = &[(Class::Comminfo, "Weir has no multicast")];

/// Kinds of object that are only stored.
pub const INERT_KINDS: &[(Kind, &str)] = &[
    (Kind::Ocsp, "Weir takes revocation from lists in files"),
    (Kind::CrlLdap, "Weir takes revocation from lists in files"),
    (Kind::Amqp, "Weir does not speak AMQP"),
    (Kind::Clussdr, "Weir has no clusters"),
    (Kind::Clusrcvr, "Weir has no clusters"),
];

/// Accepted so that a dump from Windows replays.
pub(crate) const WINDOWS_LISTENER_ATTRIBUTES: &[Attr] =
    &[ADAPTER, COMMANDS, LOCLNAME, NTBNAMES, SESSIONS, SOCKET, TPNAME];

pub const INERT_ATTRIBUTES: &[(&str, &[Attr])] = &[
    ("Weir has only TCP", WINDOWS_LISTENER_ATTRIBUTES),
    (
        "Weir has no clusters",
        &[
            CLUSTER, CLUSNL, CLCHNAME, CLWLDATA, CLWLEXIT, CLWLLEN, CLWLMRUC, CLWLPRTY, CLWLRANK, CLWLUSEQ,
            DEFBIND, DEFCLXQ, MONACLS, REPOS, REPOSNL, STATACLS,
        ],
    ),
    (
        "a publication goes only to this queue manager's own subscriptions",
        &[CLROUTE, PARENT, PROXYSUB, PSCLUS, PUBSCOPE, SUBSCOPE],
    ),
    ("Weir has no queued publish/subscribe interface", &[PSNPMSG, PSNPRES, PSRTYCNT, PSSYNCPT]),
    ("Weir has no multicast", &[COMMINFO, MCAST]),
    ("a node leaves the topic tree as soon as it is unused", &[TREELIFE]),
    (
        "Weir has no accounting or tracing",
        &[
            ACCTCONO, ACCTINT, ACCTMQI, ACCTQ, ACTIVREC, ACTVCONO, ACTVTRC, AUTHEVSC, OTELPCTL, OTELTRAC,
            ROUTEREC,
        ],
    ),
    (
        "Weir has no log extents or queue files",
        &[IMGINTVL, IMGLOGLN, IMGRCOVO, IMGRCOVQ, IMGSCHED, LOGGEREV, MAXFSIZE],
    ),
    ("Weir runs no exits, and defines no channel automatically while one is named", &[CHADEXIT]),
    ("a channel compresses only the data of its messages", &[COMPHDR]),
    ("a channel is one task on one TCP connection", &[KAINT, MCANAME, MCATYPE, MODENAME, PASSWORD, USERID]),
    ("keys are PEM files, and TLS manages its own", &[CERTVPOL, INITKEY, KEYRPWD, SSLCRYP, SSLRKEYC]),
    ("passwords are checked against the queue manager's own users", &[AUTHENMD]),
    ("each client has a TCP connection of its own", &[SHARECNV]),
    ("applications can inquire it, and the queue manager does not act on it", &[CUSTOM, DISTL, SCOPE]),
    ("each connection draws its own channel from the table", &[AFFINITY]),
];

impl Command {
    pub fn warnings(&self) -> Vec<Notice> {
        let Some(kind) = self.kind.filter(|_| matches!(self.verb, Verb::Define | Verb::Alter | Verb::Set))
        else {
            return Vec::new();
        };
        let inert_class = INERT_CLASSES.iter().find(|(class, _)| *class == self.class).map(|&(_, why)| why);
        if let Some(why) =
            inert_class.or(INERT_KINDS.iter().find(|(own, _)| *own == kind).map(|&(_, why)| why))
        {
            let is_own_object = !self.name.starts_with("SYSTEM.");
            return is_own_object
                .then(|| MessageId::NoEffect.with(format!("{kind}: {why}.")))
                .into_iter()
                .collect();
        }
        let object = self.applied_to(Object::new(kind, &self.name));
        let warning = |&(attr, _): &(Attr, _)| {
            if let Some(lack) = object.lacking_protection(attr) {
                return Some(
                    MessageId::WillRefuse.with(format!("{attr} keeps channels from running: {lack}.")),
                );
            }
            let (why, _) = INERT_ATTRIBUTES
                .iter()
                .find(|(_, attrs)| !object.is_default(attr) && attrs.contains(&attr))?;
            Some(MessageId::NoEffect.with(format!("{attr}: {why}.")))
        };
        self.settings.iter().filter_map(warning).collect()
    }

    /// Where the command goes back from one of Weir's safe defaults to IBM MQ's.
    pub fn undone_defaults(&self) -> Vec<Notice> {
        let consequence = |(attr, value): &(Attr, crate::Value)| {
            let word = self.row(*attr).filter(|_| self.verb != Verb::Display)?.syntax.show(value).concat();
            let is_builtin =
                self.name.starts_with("SYSTEM.") && self.kind.and_then(Kind::template) != Some(&self.name);
            let consequence = match (attr, word.as_str()) {
                (DEFPSIST, "NO") if !is_builtin && self.kind != Some(Kind::QModel) => {
                    "messages put with the default are lost at a restart"
                }
                (DEADQ, "") | (USEDLQ, "NO") => "one undeliverable message blocks its channel",
                (MRRTY, retries) if retries != "999999999" => {
                    "a queue that stays full sends messages to the dead-letter queue"
                }
                (CHLAUTH, "DISABLED") => "no rule is applied, and a client is believed to be whom it says",
                (CONNAUTH, "") | (CHCKCLNT, "NONE") => "a client is believed to be whom it says",
                _ => return None,
            };
            Some(MessageId::LessSafe.with(format!("With {attr}({word}), {consequence}.")))
        };
        self.settings.iter().filter_map(consequence).collect()
    }
}
