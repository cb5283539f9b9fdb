//! Whatever asks the command to end, it cleans up first.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use planproof::State;
use planproof_plugin::Server;
use planproof_sdk::Framework;

use crate::held::Held;
use crate::project::Project;

#[test]
fn a_hang_up_or_a_quit_is_followed_by_the_clean_up_with_nowhere_to_print() {
    // Under `nohup`, a child would inherit that SIGHUP is ignored. It inherits no handler.
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGHUP, Arc::new(true.into())).unwrap();
    let runs = "run \"a\" {}\nrun \"b\" { state_key = \"b\" }";
    let project = Project::with(&[("main.tf", "resource \"gate_held\" \"a\" {}"), ("a.tftest.hcl", runs)]);
    for signals in ["kill -HUP $0; kill -HUP $0", "kill -QUIT $0"] {
        let ((tell, events), (release, held)) = (channel(), channel());
        let provider = Framework::with_client((tell, Mutex::new(held))).resource::<Held>("gate_held").build();
        let server = Server::start(provider).unwrap();
        let mut command = project.command("test --watch");
        command.env("TF_REATTACH_PROVIDERS", server.reattach_providers("gate"));
        let mut run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop((run.stdout.take(), run.stderr.take(), command));

        assert_eq!(events.recv(), Ok("create"));
        assert!(Command::new("sh").args(["-c", signals, &run.id().to_string()]).status().unwrap().success());
        drop::<Sender<()>>(release);
        assert_eq!(run.wait().unwrap().code(), Some(1), "{signals}");
        assert_eq!(events.try_iter().collect::<Vec<_>>(), ["delete"], "{signals}");
    }
}

#[test]
fn a_second_interrupt_leaves_the_states_on_disk_and_a_finished_clean_up_does_not() {
    let main = "variable \"n\" {}\nresource \"terraform_data\" \"made\" {}\n\
                resource \"gate_held\" \"a\" {\n count = var.n\n depends_on = [terraform_data.made]\n}";
    let runs = "run \"a\" {\n variables { n = 0 }\n}\nrun \"b\" {\n state_key = \"b\"\n variables { n = 1 }\n}";
    for is_impatient in [true, false] {
        let project = Project::with(&[("main.tf", main), ("a.tftest.hcl", runs)]);
        let ((tell, events), (release, held)) = (channel(), channel());
        let provider = Framework::with_client((tell, Mutex::new(held))).resource::<Held>("gate_held").build();
        let server = Server::start(provider).unwrap();
        let mut command = project.command("test");
        command.env("TF_REATTACH_PROVIDERS", server.reattach_providers("gate"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let id = run.id().to_string();
        let interrupt = || assert!(Command::new("sh").args(["-c", "kill -INT $0", &id]).status().unwrap().success());

        assert_eq!(events.recv(), Ok("create"));
        interrupt();
        let said = BufReader::new(run.stderr.take().unwrap()).lines().take(2).map(Result::unwrap);
        let named =
            |line: String| line.split_once("the state is in ").unwrap().1.split_once(": ").unwrap().0.to_owned();
        let files: Vec<_> = said.map(named).map(|file| project.0.path().join(Path::new(&file))).collect();
        if is_impatient {
            interrupt();
            assert_eq!(run.wait().unwrap().code(), None);
        }
        drop::<Sender<()>>(release);
        run.wait().unwrap();
        let saved = files.iter().filter_map(|file| State::load(file).ok()?.get("terraform_data.made.id"));
        assert_eq!(saved.count(), if is_impatient { 2 } else { 0 });
    }
}
