//! Authority over topics, and over what subscriptions deliver.

use weir_client::*;

use super::*;

const TOPICS: &str = "DEFINE TOPIC(NEWS) TOPICSTR('news'); DEFINE TOPIC(SPORT) TOPICSTR('news/sport')";

fn grant(qmgr: &Qmgr, topic: &str, authorities: &str) {
    qmgr.mqsc(&format!(
        "SET AUTHREC PROFILE({topic}) OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD({authorities})"
    ));
}

#[test]
fn authority_over_a_topic_object_holds_for_all_below_it() {
    let qmgr = served(&format!(
        "{TOPICS}; DEFINE QALIAS(A) TARGET(NEWS) TARGTYPE(TOPIC); SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)"
    ));
    let app = as_app(&qmgr).connect().unwrap();
    let publish = |topic| app.publish(topic, &mut text(topic), PutOptions::empty());
    assert_eq!(reason(put1(&app, "A", text(""))), 2035);
    qmgr.mqsc(fix_in(&publish("news/weather").unwrap_err().to_string()));
    assert_eq!(reason(app.subscribe(Subscribe::managed("news/sport/#"))), 2035);
    grant(&qmgr, "SPORT", "SUB");
    let subscription = app.subscribe(Subscribe::managed("news/sport/#")).unwrap();
    assert_eq!(["news/#", "#"].map(|topic| reason(app.subscribe(Subscribe::managed(topic)))), [2035; 2]);
    publish("news/sport/golf").unwrap();
    put1(&app, "A", text("")).unwrap();
    assert_eq!(
        (body(&subscription.get(now()).unwrap()).as_str(), reason(publish("other"))),
        ("news/sport/golf", 2035)
    );
    let as_owner = Topic { alternate_user: Some("mqm".into()), .."other".into() };
    assert_eq!(reason(app.subscribe(Subscribe::managed(as_owner))), 2035);
    assert_eq!(reason(app.open("Q", OUTPUT | OpenOptions::PASS_ALL_CONTEXT)), 2035);
}

#[test]
fn another_users_subscription_needs_resume_and_varuser_any() {
    let qmgr = served(&format!("{TOPICS}; DEFINE SUB(ANY) TOPICOBJ(NEWS) DESTCLAS(MANAGED)"));
    qmgr.connect().subscribe(Subscribe::managed("news").durable("FIXED")).unwrap();
    let app = as_app(&qmgr).connect().unwrap();
    let reach =
        |name: &str, options| app.subscribe(Subscribe { name: name.into(), ..Subscribe::new("", options) });
    assert_eq!(reason(reach("ANY", SubscribeOptions::RESUME)), 2035);
    grant(&qmgr, "NEWS", "RESUME");
    assert_eq!(
        (reason(reach("FIXED", SubscribeOptions::RESUME)), reason(reach("ANY", SubscribeOptions::ALTER))),
        (2434, 2035)
    );
    reach("ANY", SubscribeOptions::RESUME).unwrap();
}

#[test]
fn a_copy_goes_only_where_its_subscriber_may_put() {
    let qmgr = served(&format!(
        "{TOPICS}; DEFINE QLOCAL(READ); SET AUTHREC PROFILE(READ) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(GET)"
    ));
    grant(&qmgr, "NEWS", "SUB");
    let app = as_app(&qmgr).connect().unwrap();
    let subscribe = |name| {
        let queue = app.open(name, INPUT).unwrap();
        let request = Subscribe::new("news", SubscribeOptions::CREATE).durable(name);
        app.subscribe(Subscribe { destination: Some(queue.opened().handle), ..request }).map(drop)
    };
    assert_eq!((reason(subscribe("READ")), subscribe("Q")), (2035, Ok(())));
    let publish = || qmgr.connect().publish("news", &mut text(""), PutOptions::empty()).unwrap();
    publish();
    qmgr.mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(PUT)");
    qmgr.kill();
    qmgr.start();
    publish();
    assert_eq!(["Q", "SYSTEM.DEAD.LETTER.QUEUE"].map(|queue| qmgr.depth(queue)), [1, 1]);
}

#[test]
fn topic_status_and_clearing_need_authority_over_the_topic() {
    let qmgr = served(TOPICS);
    for topic in ["news", "news/sport"] {
        qmgr.connect().publish(topic, &mut text(""), PutOptions::RETAIN).unwrap();
    }
    grant(&qmgr, "SPORT", "DSP, CLR");
    let run = |script| super::authority::mqsc_as_app(&qmgr, script);
    assert_eq!(run("DISPLAY TPSTATUS('#')").ok().matches("TOPICSTR(").count(), 1);
    assert_contains(run("CLEAR TOPICSTR('news') CLTRTYPE(RETAINED)").out, "lacks CLR");
    run("CLEAR TOPICSTR('news*') CLTRTYPE(RETAINED)").ok();
    assert_eq!(
        ["news", "news/sport"].map(|topic| qmgr.shown(&format!("TPSTATUS('{topic}')"), "RETAINED").unwrap()),
        ["YES", "NO"]
    );
}
