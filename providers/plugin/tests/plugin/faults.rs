//! Providers that crash or hang, and files that are no providers.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join;
use planproof_model::provider::ProviderFactory;
use planproof_plugin::Plugin;

use crate::unruly::{ask, assert_has, block_on, configure, eventually, is_running, order, plugin, refusal};

trials![
    a_crash_names_the_call_and_shows_the_trace_but_no_log,
    after_a_crash_a_new_process_is_configured_as_before,
    a_panic_in_a_served_provider_fails_one_call,
    a_hang_ends_at_the_timeout,
    a_process_whose_call_was_dropped_is_killed,
    a_call_under_way_outlasts_one_that_was_dropped,
    a_process_that_takes_too_much_memory_is_killed,
    a_talkative_provider_is_not_blocked,
    a_value_of_the_wrong_type_is_named,
    a_file_that_is_no_provider_is_refused_by_name,
    a_program_that_is_no_provider_is_refused_with_its_words,
    a_provider_without_tls_is_refused_as_by_terraform,
];

fn a_crash_names_the_call_and_shows_the_trace_but_no_log() {
    let error = refusal(&plugin().create(), "crash");
    assert_eq!(error.summary, "Plugin did not respond");
    assert_has(&error.detail, "the ReadDataSource call");
    let trace =
        "panic: assignment to entry in nil map\n\ngoroutine 7 [running]:\nmain.(*order).Read()\n\t/src/order.go:42";
    assert!(error.detail.ends_with(&format!("ended (exit status: 2), saying:\n\n{trace}")), "{error}");
}

fn after_a_crash_a_new_process_is_configured_as_before() {
    let provider = plugin().create();
    configure(&provider, "north");
    refusal(&provider, "crash");
    assert_eq!(ask(&provider, "regions"), "north");
}

fn a_panic_in_a_served_provider_fails_one_call() {
    let provider = plugin().create();
    let pid = ask(&provider, "pid");
    let error = refusal(&provider, "panic");
    assert_eq!(error.summary, "Plugin did not respond");
    assert_has(&error.detail, "panic: index out of range");
    assert_eq!(ask(&provider, "pid"), pid);
}

fn a_hang_ends_at_the_timeout() {
    let provider = plugin().call_timeout(Duration::from_secs(2)).create();
    let pid = ask(&provider, "pid");
    let error = refusal(&provider, "hang");
    assert_eq!(error.summary, "Provider call timed out");
    assert_has(&error.detail, "did not answer the ReadDataSource call within 2s");
    eventually(|| !is_running(&pid));
    assert_ne!(ask(&provider, "pid"), pid);
}

fn a_process_whose_call_was_dropped_is_killed() {
    let plugin = plugin();
    let provider = plugin.create();
    let pid = ask(&provider, "pid");
    assert!(order(&provider, "hang").now_or_never().is_none());
    drop(provider);
    assert!(!is_running(&pid));
}

fn a_call_under_way_outlasts_one_that_was_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("go");
    let provider = plugin().create();
    let pid = ask(&provider, "pid");
    let meanwhile = async {
        assert!(order(&provider, "hang").now_or_never().is_none());
        assert_ne!(order(&provider, "pid").await.unwrap(), pid);
        std::fs::write(&file, "").unwrap();
    };
    let (answer, ()) = block_on(join(order(&provider, &format!("await {}", file.display())), meanwhile));
    assert_eq!(answer.unwrap(), "found");
    assert!(!is_running(&pid));
}

fn a_process_that_takes_too_much_memory_is_killed() {
    let provider = plugin().memory_limit(32 << 20).create();
    assert_eq!(ask(&provider, "allocate 1000000"), "1000000");
    if cfg!(target_os = "linux") {
        // The limit may be noticed only after the call that passed it.
        let error = block_on(order(&provider, "allocate 50000000")).err().unwrap_or_else(|| refusal(&provider, "hang"));
        assert_has(&error.detail, "ran out of memory, and was killed at its limit of 32 MiB");
    }
}

fn a_talkative_provider_is_not_blocked() {
    assert_eq!(ask(&plugin().create(), "chatter"), "done");
}

fn a_value_of_the_wrong_type_is_named() {
    let error = refusal(&plugin().create(), "lie");
    assert_has(&error.detail, ".text: string is required");
    assert_eq!(error.path, Some("text".into()));
}

#[track_caller]
fn failure_to_start(plugin: &Plugin) -> String {
    let errors = block_on(plugin.create().schema()).unwrap_err();
    assert_eq!(errors[0].summary, "Failed to start the provider");
    errors[0].detail.clone()
}

fn a_file_that_is_no_provider_is_refused_by_name() {
    for (file, reason) in
        [("nowhere", "No such file"), ("Cargo.toml", "Permission denied"), ("src", "Permission denied")]
    {
        assert_has(&failure_to_start(&Plugin::at(file)), &format!("/{file}: it cannot be run: {reason}"));
    }
    assert_has(&failure_to_start(&plugin().current_dir("nowhere")), "nowhere, does not exist");
}

fn a_program_that_is_no_provider_is_refused_with_its_words() {
    let script = |text: &str| Plugin::at("/bin/sh").arg("-c").arg(text);
    for (text, reason) in [
        (
            "echo 'Usage: tool'",
            "Cannot use /bin/sh: it is not a Terraform provider: in place of the handshake it printed `Usage: tool`",
        ),
        ("echo 'no such option' >&2; exit 3", "ended (exit status: 3), saying:\n\nno such option"),
        ("while :; do printf endless; done", "it printed `endlessendless"),
        ("echo \"1|6|unix|$TMPDIR/absent|grpc|\"", "connecting to it failed"),
    ] {
        assert_has(&failure_to_start(&script(text)), reason);
    }
    let silent = script("sleep 600").start_timeout(Duration::from_millis(50));
    assert_has(&failure_to_start(&silent), "no handshake within 50ms");
}

fn a_provider_without_tls_is_refused_as_by_terraform() {
    // Under another name, its socket does not tell which library serves it.
    const RENAMING: &str = r#""$0" --play provider | {
        IFS='|' read -r core version network socket rest
        ln -s "$socket" "$PLUGIN_UNIX_SOCKET_DIR/other"
        echo "$core|$version|$network|$PLUGIN_UNIX_SOCKET_DIR/other|$rest"
    }"#;
    let after = |first: &str| {
        Plugin::at("/bin/sh").arg("-c").arg(format!("{first}; {RENAMING}")).arg(std::env::current_exe().unwrap())
    };
    assert_eq!(ask(&after("true").create(), "env PLUGIN_CLIENT_CERT"), "unset");
    assert_has(&failure_to_start(&after("unset PLUGIN_CLIENT_CERT")), "no certificate when it is asked for TLS");
}
