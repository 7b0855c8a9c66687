//! Two homes on two hosts, which are network namespaces joined by a cable.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio_util::codec::Encoder;
use weir_client::*;
use weir_wire::{ClientHello, Codec, Connect, Greeting};

use super::*;

/// Its namespace lasts until this process's pipe to it closes.
struct Host(Child);

impl Host {
    fn new(mut unshare: Command) -> Self {
        let mut child = unshare
            .args(["sh", "-c", "echo; cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        Self(child)
    }

    fn shell(&self, script: &str) -> Vec<u8> {
        let output = enter(self.0.id())
            .args(["bash", "-ec", &format!("PATH=$PATH:/usr/sbin; {script}")])
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        output.stdout
    }

    /// A new home, whose `weir` commands run on this host.
    fn site(&self) -> Site {
        let process = self.0.id();
        site().adjusted(move |command| {
            let mut entering = enter(process);
            entering.arg(command.get_program()).args(command.get_args());
            entering.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            entering
        })
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ended = self.0.wait();
    }
}

fn enter(process: u32) -> Command {
    let mut command = Command::new("nsenter");
    command.args(["--user", "--net", "--preserve-credentials", "--target", &process.to_string()]);
    command
}

/// At 10.9.0.1 and 10.9.0.2.
fn hosts() -> [Host; 2] {
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--net"]);
    let first = Host::new(unshare);
    let mut unshare = enter(first.0.id());
    unshare.args(["unshare", "--net"]);
    let hosts = [first, Host::new(unshare)];
    hosts[0].shell(&format!("ip link add cable type veth peer name cable netns {}", hosts[1].0.id()));
    for (host, number) in hosts.iter().zip(1..) {
        host.shell(&format!(
            "ip address add 10.9.0.{number}/24 dev cable; ip link set cable up; ip link set lo up"
        ));
    }
    hosts
}

/// A running queue manager that listens on every address. The `Site` is the one that runs on its host.
fn qmgr_on(host: &Host, name: &str, script: &str) -> (Qmgr, Site) {
    let site = host.site();
    site.run(&["weir", "create", name]).ok();
    site.run(&["weir", "start", name]).ok();
    let qmgr = Qmgr { site: site.adjusted(|command| command), name: name.into() };
    qmgr.mqsc(&format!(
        "DEFINE LISTENER(L) TRPTYPE(TCP); START LISTENER(L); DEFINE QLOCAL(Q) MAXDEPTH(999999); {script}"
    ));
    (qmgr, site)
}

fn sender(from: &str, to: &str, number: u8) -> String {
    format!(
        "DEFINE QLOCAL({to}) USAGE(XMITQ) MAXDEPTH(999999); DEFINE CHANNEL({from}.{to}) CHLTYPE(SDR) XMITQ({to}) CONNAME(10.9.0.{number})"
    )
}

#[test]
fn two_homes_exchange_messages_after_invite_and_join_and_through_a_renewal() {
    let hosts = hosts();
    let (a, at_a) =
        qmgr_on(&hosts[0], "A", &format!("{}; DEFINE CHANNEL(B.A) CHLTYPE(RCVR)", sender("A", "B", 2)));
    let (b, at_b) =
        qmgr_on(&hosts[1], "B", &format!("{}; DEFINE CHANNEL(A.B) CHLTYPE(RCVR)", sender("B", "A", 1)));
    assert_contains(a.try_mqsc("PING CHANNEL(A.B)").out, "`weir invite`");
    let token = at_a.run(&["weir", "invite", "A", "--qmgr", "B"]).ok();
    at_b.run(&["weir", "join", &token]).ok();
    a.mqsc("START CHANNEL(A.B)");
    b.mqsc("START CHANNEL(B.A)");
    b.connect().put1("Q", "A", &mut text("hello"), PutOptions::empty()).unwrap();
    assert_eq!(body(&a.connect().open("Q", INPUT).unwrap().get(waiting()).unwrap()), "hello");

    let (is_done, certificates) = (AtomicBool::new(false), || at_b.run(&["weir", "cert", "list", "B"]).ok());
    let before = certificates();
    let sent = std::thread::scope(|scope| {
        let load = scope.spawn(|| {
            let queue = a
                .connect()
                .open_target(Target::queue_at("Q".parse().unwrap(), "B".parse().unwrap()), OUTPUT)
                .unwrap();
            (0..)
                .take_while(|_| !is_done.load(Relaxed))
                .inspect(|number: &u32| assert_eq!(queue.put(&mut text(&number.to_string())), Ok(None)))
                .count()
        });
        for (site, name) in [(&at_a, "A"), (&at_b, "B"), (&at_a, "A")] {
            let depth = b.depth("Q");
            site.run(&["weir", "cert", "renew", name]).ok();
            wait_until("more has come", || b.depth("Q") > depth + 20);
        }
        is_done.store(true, Relaxed);
        load.join().unwrap()
    });
    b.wait_for("QLOCAL(Q)", "CURDEPTH", &sent.to_string());
    assert!(
        drain(&b.connect().open("Q", INPUT).unwrap())
            .into_iter()
            .eq((0..sent).map(|number| number.to_string()))
    );
    assert_ne!(certificates(), before);
    assert_eq!(b.log().matches("Channel A.B is starting").count(), 1);
    a.mqsc("STOP CHANNEL(A.B); PING CHANNEL(A.B); START CHANNEL(A.B)");
    a.wait_for("CHSTATUS(A.B)", "STATUS", "RUNNING");

    assert_contains(at_a.run(&["weir", "trust", "list", "A"]).ok(), "queue manager B");
    at_a.run(&["weir", "trust", "remove", "A", "B"]).ok();
    a.wait_for("CHSTATUS(A.B)", "STATUS", "RETRYING");
    b.wait_for("CHSTATUS(B.A)", "STATUS", "RETRYING");
}

#[test]
fn a_token_works_once_for_the_one_name_and_not_late() {
    let hosts = hosts();
    let (a, at_a) =
        qmgr_on(&hosts[0], "A", "DEFINE CHANNEL(B.A) CHLTYPE(RCVR); DEFINE CHANNEL(C.A) CHLTYPE(RCVR)");
    let [(b, at_b), (rival, at_rival)] = [(); 2].map(|()| {
        let site = hosts[1].site();
        site.run(&["weir", "create", "B"]).ok();
        site.run(&["weir", "start", "B"]).ok();
        let qmgr = Qmgr { site: site.adjusted(|command| command), name: "B".into() };
        qmgr.mqsc(&sender("B", "A", 1));
        (qmgr, site)
    });
    let late = at_a.run(&["weir", "invite", "A", "--qmgr", "B", "--valid-for", "1us"]).ok();
    let token = at_a.run(&["weir", "invite", "A", "--qmgr", "B"]).ok();
    assert_contains(at_b.run(&["weir", "join", &late]).err, "used or expired");
    assert_contains(at_b.run(&["weir", "join", &token[..40]]).err, "not a whole token");
    assert_contains(hosts[1].site().run(&["weir", "join", &token]).err, "the token is for queue manager B");
    at_b.run_with(&["weir", "join", "-"], format!("{}\r\n  {}", &token[..40], &token[40..])).ok();
    assert_contains(at_rival.run(&["weir", "join", &token]).err, "used or expired");
    assert_eq!(at_rival.run(&["weir", "trust", "list", "B"]).ok().lines().count(), 1);
    b.mqsc("PING CHANNEL(B.A)");
    assert_eq!(rival.try_mqsc("PING CHANNEL(B.A)").code, 10);
    assert!(!a.log().contains(token.trim()));

    // Neither B's neighbour in its home, nor B's own key under that name, is trusted.
    at_b.run(&["weir", "create", "C"]).ok();
    at_b.run(&["weir", "start", "C"]).ok();
    let c = Qmgr { name: "C".into(), ..b.clone() };
    c.mqsc(&sender("C", "A", 1));
    for (file, refusal) in
        [("trust.json", "does not trust this end"), ("own.pem", "is not that of queue manager C")]
    {
        fs::copy(b.folder().join("ssl").join(file), c.folder().join("ssl").join(file)).unwrap();
        assert_contains(c.try_mqsc("PING CHANNEL(C.A)").out, refusal);
    }
}

#[test]
fn an_invited_client_is_its_user_and_no_other_and_none_comes_in_clear() {
    let hosts = hosts();
    let (a, at_a) = qmgr_on(
        &hosts[0],
        "A",
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN); SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app', 'other') AUTHADD(CONNECT)
         SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app', 'other') AUTHADD(PUT)",
    );
    a.add_user("other", PASSWORD, &[]);
    let client = hosts[1].site();
    let put = |flags: &[&str]| {
        client.run_with(
            &[&["weir", "put", "A", "Q", "hello", "--server", "APP/TCP/10.9.0.1"], flags].concat(),
            PASSWORD,
        )
    };
    assert_contains(put(&["--login", "other"]).err, "2393");
    client.run(&["weir", "join", &at_a.run(&["weir", "invite", "A", "--user", "app"]).ok()]).ok();
    put(&[]).ok();
    assert_contains(a.site.run(&["weir", "get", "A", "Q", "-v"]).ok(), "Put by \"app\"");
    put(&["--login", "other"]).ok();
    assert_contains(put(&["--login", "other", "--cipher", "ANY"]).err, "was invited as user \"app\"");
    assert_contains(
        client
            .run(&[
                "weir",
                "join",
                &at_a.run(&["weir", "invite", "A", "--user", "other", "--valid-for", "7d"]).ok(),
            ])
            .err,
        "trusted as user app",
    );
    at_a.run(&["weir", "trust", "remove", "A", "app"]).ok();
    assert_contains(put(&[]).err, "does not trust this end");

    a.mqsc("ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')");
    let hello = ClientHello {
        channel: "APP".parse().unwrap(),
        qmgr: Name::BLANK,
        user: "mqm".into(),
        heartbeat_seconds: 0,
        message_bytes_max: 0,
    };
    let greeting = Greeting::new(
        weir_wire::VERSION,
        &Connect { application: "in clear".into(), credentials: None, client: Some(hello) },
    );
    let mut bytes = weir_wire::CLEAR_PREAMBLE[..].into();
    Codec::<()>::default().encode(&greeting, &mut bytes).unwrap();
    let file = client.file("greeting");
    fs::write(&file, bytes).unwrap();
    // The fifth byte of the answer is 0 for a welcome.
    let answer = |host: &Host, address| {
        host.shell(&format!("exec 3<>/dev/tcp/{address}/1414; cat '{}' >&3; head -c 5 <&3", file.display()))
            [4]
    };
    assert_eq!((answer(&hosts[0], "127.0.0.1"), answer(&hosts[1], "10.9.0.1")), (0, 1));
    assert_contains(a.log(), "only on loopback");
}
