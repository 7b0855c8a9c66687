//! What a machine can check of the project itself.

use std::fs;
use std::path::PathBuf;

/// A crate may depend only on those after it.
const LAYERS: &[(&str, &str)] = &[
    ("cli", "weir"),
    ("fuzz", "weir-fuzz"),
    ("simulator", "weir-simulator"),
    ("qmgr/server", "weir-server"),
    ("qmgr/admin", "weir-admin"),
    ("qmgr/store", "weir-store"),
    ("qmgr/engine", "weir-engine"),
    ("trigger-monitor", "weir-trigger-monitor"),
    ("dlq-handler", "weir-dlq-handler"),
    ("channel", "weir-channel"),
    ("security", "weir-security"),
    ("mqsc", "weir-mqsc"),
    ("objects", "weir-objects"),
    ("workloads", "weir-workloads"),
    ("tests/harness", "weir-harness"),
    ("mqi/c", "weir-c"),
    ("mqi/abi", "weir-abi"),
    ("mqi/client", "weir-client"),
    ("mqi/wire", "weir-wire"),
    ("mqi/tls", "weir-tls"),
    ("mqi/selector", "weir-selector"),
    ("mqi/types", "weir-types"),
];

pub fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn dependencies_point_one_way_and_only_the_store_has_rocksdb() {
    for (index, (folder, _)) in LAYERS.iter().enumerate() {
        let manifest = fs::read_to_string(root().join(folder).join("Cargo.toml")).unwrap();
        let uses = |name: &str| manifest.contains(&format!("\n{name}."));
        assert_eq!(LAYERS[..index].iter().find(|(_, above)| uses(above)), None, "{folder}");
        assert_eq!(uses("rocksdb"), *folder == "qmgr/store", "{folder}");
    }
}

#[test]
fn every_rule_of_the_mqi_of_publish_subscribe_and_of_channels_has_a_test() {
    let folders = ["tests", "tests/mqi", "tests/topics", "tests/channels", "channel/src/tests"]
        .map(|folder| fs::read_dir(root().join(folder)).unwrap());
    let sources: String = folders
        .into_iter()
        .flatten()
        .filter_map(|file| fs::read_to_string(file.unwrap().path()).ok())
        .collect();
    let names = sources.split(|character: char| !character.is_alphanumeric() && character != '_');
    let is_rule = |part: &&str| {
        part.strip_prefix(['c', 'e', 'm', 'n', 't', 'u']).is_some_and(|number| number.parse::<u8>().is_ok())
    };
    let named: Vec<_> =
        names.filter(|name| name.len() > 12).flat_map(|name| name.split('_').take_while(is_rule)).collect();
    let rules = [('m', 1..=55), ('u', 1..=14), ('c', 1..=34), ('t', 30..=32)]
        .into_iter()
        .flat_map(|(letter, numbers)| numbers.map(move |number| format!("{letter}{number}")));
    assert_eq!(rules.filter(|rule| !named.contains(&rule.as_str())).collect::<Vec<_>>(), [""; 0]);
}
