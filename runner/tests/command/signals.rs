//! Whatever asks the command to end, it cleans up first.

use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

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
