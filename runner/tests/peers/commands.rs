//! `planproof test` and `planproof compare`, on real provider binaries.

use std::path::Path;
use std::process::{Command, Stdio};

use planproof_fixtures::json::Json;
use planproof_fixtures::peers;
use planproof_fixtures::puppet::Puppet;
use planproof_fixtures::suite::standard_schema;
use planproof_plugin::Server;

use crate::fuzz::ZOO;
use crate::project::{Project, expect_exit};

const PET: &str = "resource \"random_pet\" \"a\" { length = 3 }";

fn binary(name: &str) -> String {
    peers::plugin(name).unwrap().display().to_string()
}

#[test]
fn a_provider_is_found_in_a_plugin_folder_or_by_name() {
    let tests = "run \"a\" {\n assert {\n condition = length(split(\"-\", random_pet.a.id)) == 3\n error_message = \
                 \"No.\"\n }\n}";
    let project = Project::with(&[("module/main.tf", PET), ("module/main.tftest.hcl", tests)]);
    expect_exit(&mut project.command(&format!("test module -plugin-dir={}", peers::plugin_folder().display())), 0);
    expect_exit(&mut project.command(&format!("test module --provider random={}", binary("random"))), 0);
}

#[test]
fn a_release_can_take_over_from_itself_but_not_from_another_provider() {
    let project = Project::with(&[("steps/1/main.tf", PET), ("steps/2/main.tf", &PET.replace('3', "4"))]);
    let (random, null) = (binary("random"), binary("null"));
    expect_exit(&mut project.command(&format!("compare {random} {random} steps")), 0);
    assert!(expect_exit(&mut project.command(&format!("compare {random} {null}")), 1).contains("random_pet"));
    expect_exit(&mut project.command(&format!("compare {random} steps/1/main.tf")), 2);
    expect_exit(&mut project.command(&format!("compare {random} {random} nowhere")), 2);
}

fn animal(kind: &str, rest: &str) -> String {
    format!("resource \"zoo_{kind}\" \"a\" {{\n name = \"a\"\n {rest}\n}}")
}

/// The zoo keeps each object in a file in its working directory.
fn objects(project: &Project) -> usize {
    project
        .0
        .path()
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|it| it.path().extension().is_some_and(|it| it == "object"))
        .count()
}

#[test]
fn what_a_provider_carries_in_memory_shows_unless_it_is_kept() {
    let files = [("main.tf", &*animal("create_kept_in_memory", "")), ("a.tftest.hcl", "run \"a\" {}\nrun \"b\" {}")];
    let (project, zoo) = (Project::with(&files), ZOO.display());
    let test = format!("test --provider zoo={zoo}");
    assert!(expect_exit(&mut project.command(&test), 1).contains("its shard is not known"));
    expect_exit(&mut project.command(&format!("{test} --keep-providers")), 0);
    assert!(expect_exit(&mut project.command(&format!("compare {zoo} {zoo} .")), 2).contains("its shard is not known"));
    assert_eq!(objects(&project), 0);
}

#[test]
fn compare_destroys_what_it_made_despite_prevent_destroy_or_a_signal() {
    let (module, zoo) = (animal("case_folded_mended", "lifecycle { prevent_destroy = true }"), ZOO.display());
    let (project, compare) = (Project::with(&[("0/main.tf", &module)]), format!("compare {zoo} {zoo} ."));
    expect_exit(&mut project.command(&compare), 0);
    assert_eq!(objects(&project), 0);

    (1..500).for_each(|step| project.write(&format!("{step}/main.tf"), &module));
    let mut run = project.command(&compare).stdout(Stdio::piped()).spawn().unwrap();
    while objects(&project) == 0 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", run.id())]).status().unwrap().success());
    let done = run.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&done.stdout).contains("Interrupted"));
    assert_eq!((done.status.code(), objects(&project)), (Some(2), 0));
}

#[test]
fn terraform_destroys_what_a_test_left_behind() {
    let thing = |name: &str| format!("resource \"puppet_thing\" \"{name}\" {{\n name = \"{name}\"\n}}\n");
    let project = Project::with(&[
        ("main.tf", &(thing("real") + &thing("mocked") + "module \"m\" { source = \"./m\" }")),
        ("m/main.tf", &(thing("inner") + "provider \"puppet\" { endpoint = \"north\" }")),
        (
            "a.tftest.hcl",
            "provider \"puppet\" { endpoint = \"north\" }\noverride_resource { target = puppet_thing.mocked }\nrun \"a\" {}",
        ),
    ]);
    let serve = |rules: &str| {
        let puppet = Puppet::new(standard_schema(), rules.parse::<Json>().unwrap().items(), 1).unwrap();
        let server = Server::start(puppet.clone()).unwrap();
        ([("TF_REATTACH_PROVIDERS", server.reattach_providers("puppet"))], puppet, server)
    };
    let rules = ["real", "inner"].map(|name| {
        format!(r#"{{"on": "delete", "name": "{name}", "error": "in use", "value": {{"name": "{name}"}}}}"#)
    });
    let (attach, _, _server) = serve(&format!("[{}]", rules.join(",")));
    let printed = expect_exit(project.command("test").envs(attach), 1);
    let (_, rest) = printed.split_once("the state is in ").unwrap_or_else(|| panic!("{printed}"));
    let folder = project.0.path().join(Path::new(rest.split_once(": ").unwrap().0).parent().unwrap());

    let (attach, puppet, _server) = serve("[]");
    let plugins = format!("-plugin-dir={}", peers::plugin_folder().display());
    for arguments in [["init", &plugins], ["destroy", "-auto-approve"]] {
        let mut terraform = Command::new(peers::program("terraform").unwrap());
        terraform.args(arguments).current_dir(&folder).env_clear().env("CHECKPOINT_DISABLE", "1").envs(attach.clone());
        expect_exit(terraform.env("HOME", &folder), 0);
    }
    let calls = puppet.take_calls();
    let sent = |call: &str, object: &str, attribute: &str| {
        let calls = calls.items().iter().filter(|it| it["call"].text() == call);
        calls.map(|it| it[object][attribute].text().to_owned()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(sent("delete", "prior", "name"), ["inner".to_owned(), "real".to_owned()].into());
    assert_eq!(sent("configure", "config", "endpoint"), ["north".to_owned()].into());
}
