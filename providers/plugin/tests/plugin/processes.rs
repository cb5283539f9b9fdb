//! When a process is kept, shared and replaced, and what it is given.

use planproof_model::provider::{ProviderFactory, Sandbox};

use crate::unruly::{ask, block_on, configure, is_running, plugin};

trials![
    an_equal_configuration_is_not_sent_again,
    a_changed_configuration_takes_effect,
    two_configurations_do_not_mix,
    a_refused_configuration_leaves_no_trace,
    clones_share_the_schema_and_idle_processes,
    each_phase_can_have_a_fresh_process,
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
    let provider = plugin().create();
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
        let provider = plugin.clone().create();
        configure(&provider, "north");
        (ask(&provider, "pid"), block_on(provider.schema()).unwrap())
    });
    assert_eq!(first.0, second.0);
    assert!(std::sync::Arc::ptr_eq(&first.1, &second.1));
    assert_ne!(ask(&plugin.clone().env("A", "b").create(), "pid"), first.0);
}

fn each_phase_can_have_a_fresh_process() {
    let provider = plugin().fresh_process_per_phase().create();
    configure(&provider, "north");
    let first = ask(&provider, "pid");
    block_on(provider.end_phase());
    assert!(!is_running(&first));
    assert_eq!(ask(&provider, "regions"), "north");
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
