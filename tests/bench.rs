//! `weir bench`.

use crate::*;

fn bench(qmgr: &Qmgr, words: &[&str]) -> weir_harness::Output {
    qmgr.site.run(&[&["weir", "bench", "QM", "--seconds", "0.01"], words].concat())
}

fn has_left_queues(qmgr: &Qmgr) -> bool {
    qmgr.shown("QLOCAL(WEIR.BENCH.*)", "CURDEPTH").is_some()
}

#[test]
fn every_workload_runs_and_no_queue_is_left() {
    let qmgr = site().qmgr("QM", "");
    let report = bench(&qmgr, &["--bytes", "100"]).ok();
    let names: Vec<_> = report.lines().flat_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["W1", "W2", "W3", "W4", "W5p", "W5n"]);
    assert!(!has_left_queues(&qmgr));
}

#[test]
fn a_failed_run_says_why_and_leaves_no_queue() {
    let qmgr = site().qmgr("QM", "");
    for workload in ["w1", "W3", "W4", "W5n"] {
        let output = bench(&qmgr, &[workload, "--bytes", "5000000"]);
        assert!(output.code == 1 && output.err.contains("MAXMSGL"), "{output:?}");
    }
    assert!(!has_left_queues(&qmgr));
}

#[test]
fn it_touches_no_queue_but_its_own() {
    let (qmgr, connection) = connected("DEFINE QLOCAL(ORDERS)");
    put_all(&connection, "ORDERS", &["kept"]);
    for model in ["ORDERS", "SYSTEM.DEFAULT.MODEL.QUEUE"] {
        assert!(bench(&qmgr, &["--model", model]).err.contains("DEFTYPE(PERMDYN)"));
    }
    assert_eq!(qmgr.depth("ORDERS"), 1);
}
