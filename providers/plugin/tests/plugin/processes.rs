//! When a process is kept, shared and replaced, and what it is given.

use std::fs;
use std::path::Path;

use planproof::Harness;
use planproof::suite::Suite;
use planproof_model::provider::{ProviderFactory, Sandbox};
use planproof_plugin::Plugin;

use crate::unruly::{ask, block_on, configure, is_running, plugin};

trials![
    an_equal_configuration_is_not_sent_again,
    a_changed_configuration_takes_effect,
    two_configurations_do_not_mix,
    a_refused_configuration_leaves_no_trace,
    clones_share_the_schema_and_idle_processes,
    each_phase_of_a_harness_has_a_new_process,
    a_new_provider_never_gets_a_used_process,
    mocks_share_one_process_which_no_real_provider_gets,
    a_temporary_file_lasts_from_one_process_to_the_next,
    a_kept_process_is_retired_before_it_grows_large,
    a_long_temporary_path_does_not_keep_a_provider_from_starting,
    a_stopped_process_is_not_used_again,
    the_environment_and_directory_can_be_set,
    a_sandbox_hides_the_environment,
];

fn an_equal_configuration_is_not_sent_again() {
    let provider = plugin().create();
    for _ in 0..2 {
        assert_eq!(configure(&provider, "old").to_string(), "Deprecated region");
        block_on(provider.end_phase());
    }
    assert_eq!(ask(&provider, "regions"), "old");
}

fn a_changed_configuration_takes_effect() {
    let provider = plugin().create_kept();
    let pids = ["north", "south", "north"].map(|region| {
        configure(&provider, region);
        assert_eq!(ask(&provider, "regions"), region);
        ask(&provider, "pid")
    });
    assert_eq!(pids[0], pids[2]);
}

fn two_configurations_do_not_mix() {
    let plugin = plugin();
    let (north, south) = (plugin.create(), plugin.create());
    configure(&north, "north");
    configure(&south, "south");
    assert_eq!([ask(&north, "regions"), ask(&south, "regions")], ["north", "south"]);
}

fn a_refused_configuration_leaves_no_trace() {
    let provider = plugin().create();
    for _ in 0..2 {
        assert_eq!(configure(&provider, "atlantis").to_string(), "No such region");
    }
    configure(&provider, "north");
    assert_eq!(ask(&provider, "regions"), "north");
}

fn clones_share_the_schema_and_idle_processes() {
    let plugin = plugin();
    let [first, second] = [(); 2].map(|()| {
        let provider = plugin.clone().create_kept();
        configure(&provider, "north");
        (ask(&provider, "pid"), block_on(provider.schema()).unwrap())
    });
    assert_eq!(first.0, second.0);
    assert!(std::sync::Arc::ptr_eq(&first.1, &second.1));
    assert_ne!(ask(&plugin.clone().env("A", "b").create_kept(), "pid"), first.0);
}

fn each_phase_of_a_harness_has_a_new_process() {
    let config = r#"
        terraform {
          required_providers {
            order = { source = "hashicorp/order" }
          }
        }
        data "order" "planned" { text = "pid" }
        resource "terraform_data" "wait" {}
        data "order" "applied" {
          text       = "pid"
          depends_on = [terraform_data.wait]
        }"#;
    let plugin = plugin();
    let is_one_process = |tf: Harness| {
        let applied = tf.provider("order", plugin.clone()).apply(config);
        applied.value("data.order.planned.text") == applied.value("data.order.applied.text")
    };
    assert!(is_one_process(Harness::new().fresh_providers(false)));
    assert!(!is_one_process(Harness::new()));
    assert!(!is_one_process(Harness::new().like_terraform()));
}

fn a_new_provider_never_gets_a_used_process() {
    let plugin = plugin();
    let kept = ask(&plugin.create_kept(), "pid");
    let [first, second] = [(); 2].map(|()| ask(&plugin.create(), "pid"));
    assert!(first != kept && second != kept && first != second);
    assert!(is_running(&kept) && !is_running(&first) && !is_running(&second));
}

fn mocks_share_one_process_which_no_real_provider_gets() {
    let folder = tempfile::tempdir().unwrap();
    let test = "mock_provider \"order\" {}\nrun \"first\" {}\nrun \"second\" {}\n";
    let files = [("main.tf", r#"data "order" "a" { text = "pid" }"#), ("a.tftest.hcl", test), ("b.tftest.hcl", test)];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let counting = Plugin::at("/bin/sh").arg("-c").arg(r#"echo >>starts; exec "$0" --play provider"#);
    let counting = counting.arg(std::env::current_exe().unwrap()).current_dir(folder.path());
    let report = Suite::in_folder(folder.path()).provider("order", counting.clone()).run().unwrap();
    assert_eq!(report.summary(), "Success! 4 passed, 0 failed.");
    assert_eq!(fs::read_to_string(folder.path().join("starts")).unwrap(), "\n");

    let real = counting.create_kept();
    configure(&real, "north");
    assert_eq!([ask(&real, "regions"), ask(&counting.create_shared(), "regions")], ["north", ""]);
}

fn a_temporary_file_lasts_from_one_process_to_the_next() {
    let plugin = plugin();
    let planning = plugin.create();
    let file = Path::new(&ask(&planning, "env TMPDIR")).join("archive.zip");
    fs::write(&file, "").unwrap();
    drop(planning);
    assert_eq!(Path::new(&ask(&plugin.create(), "env TMPDIR")).join("archive.zip"), file);
    assert!(file.exists());
    drop(plugin);
    assert!(!file.exists());
}

fn a_kept_process_is_retired_before_it_grows_large() {
    let plugin = plugin();
    let first = ask(&plugin.create_kept(), "pid");
    let tests = (0..30).map(|_| {
        let provider = plugin.create_kept();
        (0..100).map(move |_| ask(&provider, "pid"))
    });
    let changes_at = tests.flatten().position(|pid| pid != first).unwrap();
    assert!(changes_at > 1000 && changes_at % 100 == 0, "it changed at call {changes_at}");
    assert!(!is_running(&first));
}

pub fn play_test_that_starts_a_provider() -> std::process::ExitCode {
    assert_eq!(ask(&plugin().create(), "regions"), "");
    planproof_plugin::Server::start(crate::unruly::Unruly::default()).unwrap();
    std::process::ExitCode::SUCCESS
}

fn a_long_temporary_path_does_not_keep_a_provider_from_starting() {
    let long = tempfile::TempDir::with_prefix("long".repeat(40)).unwrap();
    let mut test = std::process::Command::new(std::env::current_exe().unwrap());
    assert!(test.args(["--play", "start"]).env("TMPDIR", long.path()).status().unwrap().success());
}

fn a_stopped_process_is_not_used_again() {
    let provider = plugin().create();
    let first = ask(&provider, "pid");
    block_on(provider.stop());
    assert_ne!(ask(&provider, "pid"), first);
}

fn the_environment_and_directory_can_be_set() {
    let path = std::env::var("PATH").unwrap();
    assert_eq!(ask(&plugin().create(), "env PATH"), path);
    assert_eq!(ask(&plugin().env_clear().create(), "env PATH"), "unset");

    let provider = plugin().env("TOKEN", "a b").env_clear().pass_env("PATH").current_dir("/").create();
    assert_eq!(["env TOKEN", "env PATH", "cwd"].map(|what| ask(&provider, what)), ["a b", &path, "/"]);
}

fn a_sandbox_hides_the_environment() {
    let sandbox = Sandbox::default().directory("/").environment(vec![("REGION".into(), "north".into())]);
    let provider = plugin().env("TOKEN", "given").confined(&sandbox).unwrap().create();
    let seen = ["env PATH", "env REGION", "env TOKEN", "cwd"].map(|what| ask(&provider, what));
    assert_eq!(seen, ["unset", "north", "given", "/"]);
}
