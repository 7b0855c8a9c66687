//! The one body that a publication's copies share.

use std::collections::VecDeque;
use std::fs;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

#[test]
fn a_publications_body_is_stored_once() {
    let definitions = (0..100).map(|number| format!("DEF SUB(S{number}) TOPICSTR('t') DEST(Q)\n"));
    let (qmgr, connection) = connected(&format!("DEF QL(Q)\n{}", definitions.collect::<String>()));
    let stored = || -> u64 {
        let files = fs::read_dir(qmgr.folder().join("store/db")).unwrap();
        files.filter_map(|file| file.ok()?.metadata().ok()).map(|metadata| metadata.len()).sum()
    };
    let (before, data): (_, Vec<u8>) =
        (stored(), StdRng::seed_from_u64(2).random_iter().take(2 << 20).collect());
    publish(&connection, "t", Message::new(data.clone())).unwrap();
    let added = stored() - before;
    assert!((2 << 20..4 << 20).contains(&added), "{added}");
    qmgr.kill();
    qmgr.start();
    let queue = qmgr.connect().open("Q", INPUT).unwrap();
    (0..100).for_each(|_| assert!(queue.get(now()).unwrap().message.body == data));
    assert_eq!(qmgr.depth("Q"), 0);
}

/// Against a model, with copies that are stored and copies that are not, in memory and out of it.
#[test]
fn a_shared_body_lasts_exactly_as_long_as_its_copies() {
    for memory in ["0", "64"] {
        let script = "DEF QL(A); DEF QL(B) NPMCLASS(HIGH); DEF SUB(A) TOPICSTR('t') DEST(A); DEF SUB(B) TOPICSTR('t') DEST(B)";
        let qmgr = site().with_variables(&[("WEIR_MEMORY_MIB", memory)]).qmgr("QM", script);
        let (mut random, mut retained) = (StdRng::seed_from_u64(4), None);
        let mut expected: [VecDeque<(String, bool)>; 3] = Default::default();
        for life in 0..6 {
            let connection = qmgr.connect();
            let passing = connection.subscribe(Subscribe::managed("t")).unwrap();
            let [a, b] = ["A", "B"].map(|name| connection.open(name, INPUT).unwrap());
            expected[2] = retained.iter().cloned().collect();
            for step in 0..120 {
                let (which, commits) = (random.random_range(0..4), random.random_bool(0.8));
                if let Some(queue) = [&a, &b, passing.queue().unwrap()].get(which) {
                    let got = queue.get(in_syncpoint()).map(|got| body(&got)).map_err(|error| error.reason.0);
                    assert_eq!(got, expected[which].front().map(|(body, _)| body.clone()).ok_or(2033));
                    expected[which].pop_front_if(|_| commits);
                } else {
                    let (publication, retains) =
                        ((format!("{life}.{step}"), random.random()), random.random());
                    let options = if retains { PutOptions::RETAIN } else { PutOptions::empty() };
                    let mut message = text(&publication.0).persistent(publication.1);
                    connection.publish("t", &mut message, options | PutOptions::SYNCPOINT).unwrap();
                    expected
                        .iter_mut()
                        .filter(|_| commits)
                        .for_each(|copies| copies.push_back(publication.clone()));
                    retained = Some(publication).filter(|_| commits && retains).or(retained);
                }
                if commits { connection.commit() } else { connection.backout() }.unwrap();
            }
            // NPMCLASS(HIGH) keeps the rest over a stop, so B is emptied of those before a kill.
            if life % 2 == 0 {
                qmgr.stop();
            } else {
                assert_eq!(drain(&b), expected[1].drain(..).map(|(body, _)| body).collect::<Vec<_>>());
                qmgr.kill();
            }
            qmgr.start();
            expected[0].retain(|(_, persistent)| *persistent);
            retained.take_if(|(_, persistent)| !*persistent);
        }
    }
}
