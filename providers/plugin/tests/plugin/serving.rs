//! A served provider as a command, and attaching to one that runs.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use planproof_model::provider::ProviderFactory;
use planproof_plugin::{Plugin, Server};
use rustix::process::{Pid, Signal, kill_process};

use crate::unruly::{Unruly, ask, assert_has, configure, refusal};

trials![
    run_by_hand_it_says_what_it_is,
    with_debug_it_can_be_attached_to_until_ctrl_c,
    an_attached_provider_takes_one_configuration_at_a_time,
    a_dropped_server_answers_no_more,
    a_provider_that_is_not_listed_is_named,
];

fn provider_command() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--play", "provider"]);
    command
}

fn run_by_hand_it_says_what_it_is() {
    let output = provider_command().output().unwrap();
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), "This binary is a Terraform provider");
}

fn with_debug_it_can_be_attached_to_until_ctrl_c() {
    let mut child = provider_command().arg("--debug=acme/unruly").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.find(|line| line.contains("TF_REATTACH_PROVIDERS=")).unwrap();
    let providers = line.split('\'').nth(1).unwrap();
    let pids = ["acme/unruly", "registry.opentofu.org/acme/unruly"]
        .map(|source| ask(&Plugin::attach_with(providers, source).unwrap().create(), "pid"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(pids, [child.id().to_string(), child.id().to_string()]);
}

fn attach(server: &Server) -> Plugin {
    Plugin::attach_with(&server.reattach_providers("unruly"), "unruly").unwrap()
}

fn an_attached_provider_takes_one_configuration_at_a_time() {
    let server = Server::start(Unruly::default()).unwrap();
    let plugin = attach(&server);
    let (first, second) = (plugin.create(), plugin.create());
    assert!(configure(&first, "north").is_empty() && configure(&first, "south").is_empty());
    assert_eq!(configure(&second, "west")[0].summary, "Conflicting provider configurations");
    drop(first);
    assert!(configure(&second, "west").is_empty());
    assert_eq!(ask(&second, "regions"), "north south west");
}

fn a_dropped_server_answers_no_more() {
    let server = Server::start(Unruly::default()).unwrap();
    let provider = attach(&server).create();
    ask(&provider, "pid");
    drop(server);
    assert_has(&refusal(&provider, "pid").detail, "registry.terraform.io/hashicorp/unruly");
}

fn a_provider_that_is_not_listed_is_named() {
    let providers = Server::start(Unruly::default()).unwrap().reattach_providers("example.com/acme/unruly");
    let error = Plugin::attach_with(&providers, "other").unwrap_err();
    assert_eq!(error.detail, r#"Cannot find "other": TF_REATTACH_PROVIDERS lists only ["example.com/acme/unruly"]."#);
}
