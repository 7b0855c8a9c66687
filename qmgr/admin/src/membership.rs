//! The clusters that this queue manager's own CLUSRCVR channels name, and whether it is suspended from each.

use std::collections::BTreeSet;

use weir_engine::Engine;
use weir_objects::{
    Attr, Class, Command, Key, Kind, MessageId, Notice, Object, Parameter, Reply, Value, Verb,
};

/// One for each cluster of each CLUSRCVR.
pub(crate) fn memberships(engine: &Engine) -> Vec<Object> {
    let qmgr = engine.qmgr_object();
    let repositories = clusters(engine, qmgr.text(Attr::REPOS), qmgr.text(Attr::REPOSNL));
    let suspended = qmgr.shown(Attr::SUSPFROM);
    let membership = |channel: &Object, cluster: String| {
        qmgr.as_status(Kind::ClusQmgr)
            .renamed(qmgr.name())
            .with(Attr::CHANNEL, channel.name())
            .with(Attr::CONNAME, channel.text(Attr::CONNAME))
            .with_word(Attr::QMTYPE, if repositories.contains(&cluster) { "REPOS" } else { "NORMAL" })
            .with_word(Attr::SUSPEND, if suspended.contains(&cluster) { "YES" } else { "NO" })
            .with(Attr::CLUSTER, cluster)
    };
    let receivers =
        engine.objects(Class::Channel, "", None).filter(|channel| channel.kind() == Kind::Clusrcvr);
    receivers
        .flat_map(|channel| {
            let named = clusters(engine, channel.text(Attr::CLUSTER), channel.text(Attr::CLUSNL));
            named.into_iter().map(move |cluster| membership(channel, cluster))
        })
        .collect()
}

pub(crate) fn suspend_or_resume(engine: &mut Engine, command: &Command) -> Result<Reply, Notice> {
    let (cluster, list) = named_by(command)?;
    if !list.is_empty() && engine.object(&Key::new(Class::Namelist, &list)).is_none() {
        return Err(MessageId::NotFound.with(format!("There is no namelist {list}.")));
    }
    let (named, mut qmgr) = (clusters(engine, &cluster, &list), Object::clone(engine.qmgr_object()));
    let before = BTreeSet::from_iter(qmgr.shown(Attr::SUSPFROM));
    let (after, said) = match command.verb {
        Verb::Suspend => (&before | &named, MessageId::QmgrSuspended),
        _ => (&before - &named, MessageId::QmgrResumed),
    };
    qmgr.unset(Attr::SUSPFROM);
    if !after.is_empty() {
        qmgr.set(Attr::SUSPFROM, Value::Texts(after.into_iter().collect()));
    }
    engine.define(qmgr);
    Ok(said.into())
}

/// A cluster and a namelist, of which one is blank.
pub(crate) fn named_by(command: &Command) -> Result<(String, String), Notice> {
    let [cluster, list] =
        [Parameter::Cluster, Parameter::ClusterList].map(|it| command.word(it).unwrap_or_default());
    match (cluster.is_empty(), list.is_empty()) {
        (true, true) => {
            Err(MessageId::MissingParameter.with(format!("{} QMGR needs CLUSTER or CLUSNL.", command.verb)))
        }
        (false, false) => Err(MessageId::ClusterConflict.with("Give CLUSTER or CLUSNL, not both.")),
        _ => Ok((cluster, list)),
    }
}

fn clusters(engine: &Engine, cluster: &str, list: &str) -> BTreeSet<String> {
    let listed = engine.object(&Key::new(Class::Namelist, list)).map(|namelist| namelist.shown(Attr::NAMES));
    listed.into_iter().flatten().chain([cluster.into()]).filter(|name| !name.is_empty()).collect()
}
