//! The C library, through the real C programs in `c`, built against the generated headers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use weir_c::abi::{OFFSETS, SIZES};
use weir_harness::Qmgr;

use crate::project::root;
use crate::{assert_contains, site};

/// Holds the headers, the library under two of its names, and the cases linked with each.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-library");
    let _absent = fs::remove_dir_all(&folder);
    weir_abi::write_headers(&folder).unwrap();
    let library = std::env::current_exe().unwrap().with_file_name("libweir_c.so");
    for (name, program) in [("mqm", "cases"), ("mqic", "client-cases")] {
        symlink(&library, folder.join(format!("lib{name}.so"))).unwrap();
        let mut compiler = compiler("cc", &folder);
        compiler.args(["-D_GNU_SOURCE", "-rdynamic", "-o", program]).args(sources());
        succeed(compiler.args(["-L.", &format!("-l{name}"), "-Wl,-rpath,$ORIGIN", "-pthread", "-ldl"]));
    }
    folder
});

fn sources() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(root().join("tests/c")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "c"))
}

fn compiler(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(name);
    command.current_dir(folder).args(["-Wall", "-Wextra", "-Werror", "-I."]);
    command
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let errors = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{status}\n{}{errors}", String::from_utf8_lossy(&stdout));
    errors
}

fn case(program: &str, name: &str, qmgr: &Qmgr) -> Command {
    let mut command = Command::new(BUILT.join(program));
    command.arg(name).env("WEIR", env!("CARGO_BIN_EXE_weir")).env("WEIR_HOME", qmgr.site.home().path());
    command.env("WEIR_LOG", "debug");
    command
}

fn new_qmgr() -> Qmgr {
    site().qmgr("QM", "DEFINE QLOCAL(Q)")
}

macro_rules! cases {
    ($($name:ident)*) => {
        const CASES: &[&str] = &[$(stringify!($name)),*];
        $(#[test]
        fn $name() {
            succeed(&mut case("cases", stringify!($name), &new_qmgr()));
        })*
    };
}

cases! {
    null_pointers_give_their_reasons
    negative_lengths_give_their_reasons
    a_wrong_struc_id_or_version_is_refused
    stale_handles_find_nothing
    nothing_past_a_versions_last_field_is_touched
    items_are_found_by_selector_and_index
    a_bag_crosses_a_queue_and_a_buffer
    mqexecute_runs_commands_and_nests_their_replies
    a_consumer_hears_of_each_stage_of_its_life
    a_started_connection_takes_other_calls_only_while_suspended
    a_busy_queue_starves_no_other
    a_consumer_hears_of_an_empty_queue_and_is_suspended_by_a_long_message
    an_inhibited_consumer_recovers_and_the_event_handler_hears_of_the_end
    an_unshared_connection_is_its_threads_alone
    a_thread_that_ends_backs_out_its_connection
    threads_take_turns_at_a_blocking_connection
    a_busy_connection_that_does_not_block_says_so
    a_forked_child_cannot_commit_its_parents_work
    mqbegin_has_no_other_participants_and_mqdisc_commits
    a_broken_connection_can_be_replaced
    m48_a_get_converts_only_what_differs
    m48_the_default_ccsid_is_the_queue_managers_both_ways
    m49_what_is_not_converted_is_consumed_and_rightly_described
    m50_data_that_outgrows_the_buffer_comes_unconverted
    m51_built_in_formats_convert_and_unknown_ccsids_warn
    mqxcnvc_converts_pads_and_cuts_between_characters
    m20_a_get_matches_the_ids_that_it_last_wrote
    m21_a_token_picks_the_browsed_message
    m24_a_message_that_does_not_fit_stays
    m25_an_accepted_truncation_removes_the_message
    m37_a_group_waits_until_whole_and_an_old_mqmd_gets_an_mqmde
    a_put_gives_back_ids_and_context_and_leaves_defaults_alone
    a_message_of_100_mb_goes_through
    a_model_gives_its_new_queues_name
    mqinq_pads_text_and_mqset_changes_a_queue
    mqstat_counts_asynchronous_puts
    an_asynchronous_put_needs_no_later_call
    a_buffer_is_free_once_an_asynchronous_put_returns
    a_distribution_list_has_an_outcome_for_each_queue
    a_subscription_resumes_and_asks_for_what_is_retained
    m52_a_handle_takes_the_properties_unless_propctl_is_force
    m53_without_a_handle_propctl_decides
    m54_get_options_override_the_queue
    m55_an_mqrfh2_that_is_put_becomes_properties
    all_ten_types_cross_a_queue_in_order
    the_cursor_survives_a_short_buffer_and_a_deletion
    a_reply_is_made_from_the_requests_handle
    properties_go_to_a_buffer_and_back
}

/// Returns the depth that the case leaves.
fn client_case(name: &str) -> u32 {
    let qmgr = new_qmgr();
    let (host, port) = qmgr.listen();
    let password = qmgr.site.file("password");
    fs::write(&password, "a long password").unwrap();
    qmgr.site.run(&["weir", "user", "add", "QM", "app", "--password-file", password.to_str().unwrap()]).ok();
    qmgr.mqsc(
        "DEFINE CHANNEL(OPEN) CHLTYPE(SVRCONN); DEFINE CHANNEL(GUARDED) CHLTYPE(SVRCONN)
         SET CHLAUTH(OPEN) TYPE(ADDRESSMAP) ADDRESS('127.*') MCAUSER('app')
         SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
         SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(ALLMQI)",
    );
    let mut case = case("client-cases", name, &qmgr);
    succeed(
        case.env("MQSERVER", format!("OPEN/TCP/{host}({port})")).env("ADDRESS", format!("{host}({port})")),
    );
    qmgr.depth("Q")
}

#[test]
fn libmqic_connects_by_mqserver_or_an_mqcd_and_never_locally() {
    assert_eq!(client_case("client_connects"), 2);
}

#[test]
fn an_event_handler_hears_of_a_reconnection() {
    assert_eq!(client_case("client_reconnects"), 1);
}

#[test]
fn every_case_in_c_is_run() {
    let text: String = sources().map(|path| fs::read_to_string(path).unwrap()).collect();
    let written = text.lines().filter_map(|line| line.strip_prefix("CASE(")?.strip_suffix(')'));
    let unlisted: Vec<_> =
        written.filter(|name| !CASES.contains(name) && !name.starts_with("client_")).collect();
    assert!(unlisted.is_empty(), "{unlisted:?}");
}

#[test]
fn the_log_gives_causes_only_when_asked() {
    let (qmgr, name) = (new_qmgr(), "a_wrong_struc_id_or_version_is_refused");
    let log = succeed(&mut case("cases", name, &qmgr));
    assert_contains(log, "weir: MQOPEN failed: an MQOD has no version 5 (2044 MQRC_OD_ERROR)\n");
    assert_eq!(succeed(case("cases", name, &qmgr).env_remove("WEIR_LOG")), "");
}

#[test]
fn c_and_cpp_lay_out_every_structure_as_rust_does() {
    let headers = ["cmqc.h", "cmqxc.h", "cmqcfc.h", "cmqbc.h", "cmqpsc.h", "cmqstrc.h"];
    let mut program: String = headers.iter().map(|header| format!("#include <{header}>\n")).collect();
    let mut facts: Vec<_> =
        OFFSETS.iter().map(|(name, field, at)| format!("offsetof({name}, {field}) == {at}")).collect();
    for (name, size, ends) in SIZES {
        program += &format!("{name} default_{name} = {{{name}_DEFAULT}};\n");
        facts.push(format!("sizeof({name}) == {size}"));
        // The MQI's own lengths are the ends of the versions, with padding.
        for (version, end) in (1..).zip(*ends) {
            let length = format!("{name}_LENGTH_{version}");
            facts.push(format!(
                "\n#ifdef {length}\n{length} >= {end} && {length} <= {}\n#else\n1\n#endif\n",
                end.next_multiple_of(8)
            ));
        }
    }
    program.extend(
        facts
            .iter()
            .enumerate()
            .map(|(index, fact)| format!("typedef char fact{index}[({fact}) ? 1 : -1];\n")),
    );
    fs::write(BUILT.join("layout.c"), program).unwrap();
    succeed(compiler("cc", &BUILT).args(["-std=c89", "-pedantic", "-fsyntax-only", "layout.c"]));
    succeed(compiler("c++", &BUILT).args(["-fsyntax-only", "-xc++", "layout.c"]));
}
