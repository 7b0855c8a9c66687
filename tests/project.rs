//! What a machine can check of the project itself.

use std::fs;
use std::path::PathBuf;

/// A crate may depend only on those after it.
const LAYERS: &[(&str, &str)] = &[
    ("cli", "weir"),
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
