//! No process or socket outlives a test, however that ends.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Arc;

use planproof_model::provider::{Provider, ProviderFactory};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::signal::unix::{SignalKind, signal};

use crate::unruly::{ask, eventually, is_running, order, plugin};

trials![
    nothing_outlives_a_drop,
    nothing_outlives_a_panic_or_an_exit,
    nothing_outlives_ctrl_c_or_a_kill,
    a_program_that_catches_ctrl_c_still_has_its_provider,
];

/// A provider's process, a process that it has started, and the folder that its socket is in.
struct Traces([String; 3]);

impl Traces {
    fn of(provider: &Arc<dyn Provider>) -> Self {
        let traces = Self(["pid", "spawn", "env PLUGIN_UNIX_SOCKET_DIR"].map(|what| ask(provider, what)));
        assert_eq!(traces.remaining(), [true; 3]);
        traces
    }

    fn remaining(&self) -> [bool; 3] {
        let [provider, its_child, folder] = &self.0;
        [is_running(provider), is_running(its_child), Path::new(folder).exists()]
    }

    #[track_caller]
    fn vanish(&self) {
        eventually(|| self.remaining() == [false; 3]);
    }
}

pub fn play_test_that_ends_by(ending: &str) -> ExitCode {
    let provider = plugin().create();
    let traces = Traces::of(&provider);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut interrupt = signal(SignalKind::interrupt()).unwrap();
        println!("{}", traces.0.join("\n"));
        match ending {
            "panic" => panic!("an assertion failed"),
            "exit" => std::process::exit(1),
            _ => interrupt.recv().await,
        };
        if ending != "catching" {
            // As Ctrl-C does by default, which a test run in the background would ignore.
            std::process::exit(130);
        }
        assert_eq!(order(&provider, "pid").await.unwrap(), traces.0[0]);
    });
    ExitCode::SUCCESS
}

/// In a process group of its own, as a shell would start it.
fn start_test_that_ends_by(ending: &str) -> (Child, Traces) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--play", ending]).process_group(0).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut test = command.spawn().unwrap();
    let mut lines = BufReader::new(test.stdout.take().unwrap()).lines();
    (test, Traces([(); 3].map(|()| lines.next().unwrap().unwrap())))
}

fn nothing_outlives_a_drop() {
    let traces = Traces::of(&plugin().create());
    let [provider, _, folder] = traces.remaining();
    assert!(!provider && !folder);
    traces.vanish();
}

fn nothing_outlives_a_panic_or_an_exit() {
    for ending in ["panic", "exit"] {
        let (mut test, traces) = start_test_that_ends_by(ending);
        assert!(!test.wait().unwrap().success());
        traces.vanish();
    }
}

fn nothing_outlives_ctrl_c_or_a_kill() {
    for signal in [Signal::INT, Signal::KILL] {
        let (mut test, traces) = start_test_that_ends_by("signal");
        kill_process_group(Pid::from_child(&test), signal).unwrap();
        assert!(!test.wait().unwrap().success());
        traces.vanish();
    }
}

fn a_program_that_catches_ctrl_c_still_has_its_provider() {
    let (mut test, traces) = start_test_that_ends_by("catching");
    kill_process_group(Pid::from_child(&test), Signal::INT).unwrap();
    assert!(test.wait().unwrap().success());
    traces.vanish();
}
