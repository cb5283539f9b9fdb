//! The Go acceptance tests in `fixtures/go/acceptance`, unchanged, under Terraform and under planproof.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use planproof_fixtures::peers;

use crate::project::{Project, expect_exit};

/// Each test's verdict, and what it logged.
type Verdicts = BTreeMap<String, (String, String)>;

fn go(arguments: &str, package: &str, name: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut command = Command::new("go");
    command.args(arguments.split(' ')).args(["-buildvcs=false", "-o"]).arg(&program).arg(package);
    expect_exit(command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/go")), 0);
    program
}

fn run(tests: &Path, cli: &Path, project: &Project) -> Verdicts {
    let folder = project.0.path();
    let done = Command::new(tests)
        .args(["-test.v", "-test.timeout=20m"])
        .current_dir(folder)
        .env_clear()
        .envs([("TF_ACC", "1"), ("CHECKPOINT_DISABLE", "1")])
        .env("HOME", folder)
        .env("TF_ACC_TERRAFORM_PATH", cli)
        .env("TF_CLI_CONFIG_FILE", folder.join("mirror.tfrc"))
        .env("PLANPROOF_LEGACY", folder.join("legacy.jsonl"))
        .env("PLANPROOF_RECORD", folder.join("recorded"))
        .output()
        .unwrap();
    let printed = String::from_utf8(done.stdout).unwrap();
    let verdicts = printed.split("=== RUN   ").skip(1).map(|part| {
        let (name, rest) = part.split_once('\n').unwrap();
        let ended = rest.rsplit_once("--- ");
        let (log, verdict) =
            ended.unwrap_or_else(|| panic!("{name} crashed:\n{}", String::from_utf8_lossy(&done.stderr)));
        (name.to_owned(), (verdict[..4].to_owned(), log.to_owned()))
    });
    verdicts.collect()
}

/// Returns the folder that holds what planproof collected.
fn expect_the_same_verdicts(package: &str) -> Project {
    let tests = go("test -c -vet=off", &format!("./acceptance/{package}"), &format!("{package}.test"));
    let mirror =
        format!("provider_installation {{\n filesystem_mirror {{\n path = {:?}\n }}\n}}\n", peers::plugin_folder());
    let project = Project::with(&[("mirror.tfrc", &mirror)]);
    let theirs = run(&tests, &peers::program("terraform").unwrap(), &project);
    let ours = run(&tests, env!("CARGO_BIN_EXE_planproof").as_ref(), &project);
    assert!(theirs.keys().eq(ours.keys()));
    for ((name, (verdict, log)), (our_verdict, our_log)) in theirs.iter().zip(ours.values()) {
        assert_eq!(verdict, if name.starts_with("TestFails") { "FAIL" } else { "PASS" }, "{name} on Terraform:\n{log}");
        assert_eq!(our_verdict, verdict, "{name} on planproof:\n{our_log}");
        // Our explanation may follow an error. The text of a plan is our own, so only the reason before it counts.
        let shared = if log.contains(" Error: ") { log } else { log.lines().next().unwrap_or_default() };
        assert!(our_log.starts_with(shared), "{name} on Terraform:\n{log}\non planproof:\n{our_log}");
    }
    for expected in ["PASS", "FAIL"] {
        assert!(theirs.values().any(|(verdict, _)| verdict == expected), "no {expected} in {theirs:#?}");
    }
    assert!(theirs.values().any(|(_, log)| log.contains(" Error: ")));
    project
}

/// Every secret in the tests starts with `hush`.
fn expect_examples(project: &Project, twin: &str, argument: &str) {
    let files = walkdir::WalkDir::new(project.0.path().join("recorded")).into_iter().map(Result::unwrap);
    let text: String =
        files.filter(|it| it.path().is_file()).map(|it| fs::read_to_string(it.path()).unwrap()).collect();
    assert!(text.contains("resource \"twin_plain\"") && text.contains(argument), "{text}");
    assert!(!["hush", "provider", "mood"].iter().any(|word| text.contains(word)), "{text}");

    let provider = go("build", ".", &format!("terraform-provider-twin_{twin}"));
    project.write("fuzz.toml", &format!("examples = [\"recorded\"]\nenv = {{ TWIN = \"{twin}\" }}\n"));
    let fuzz = || {
        let mut command = project.command("fuzz --resource twin_plain --cases 4 --jobs 1 --config fuzz.toml");
        command.arg(&provider).output().unwrap()
    };
    // The twins have faults, so findings are no failure.
    let done = fuzz();
    assert!(matches!(done.status.code(), Some(0 | 1)), "{done:?}");
    project.write("recorded/twin_plain/broken.tf", "resource {");
    assert_eq!(fuzz().status.code(), Some(2), "the examples are not read");
}

#[test]
fn terraform_plugin_testing_gives_the_same_verdicts() {
    let project = expect_the_same_verdicts("plugintesting");
    expect_exit(&mut project.command("legacy legacy.jsonl"), 0);
    expect_examples(&project, "framework", "region = \"four\"");
}

#[test]
fn the_sdkv2_driver_gives_the_same_verdicts() {
    let project = expect_the_same_verdicts("sdkv2");
    let report = expect_exit(&mut project.command("legacy legacy.jsonl"), 1);
    // A `StateFunc`, and defaults of attributes that are not computed.
    for attribute in ["examplecloud_thing.word", "twin_plain.word", "twin_plain.tier", "twin_nested.rule.action"] {
        assert_eq!(report.lines().filter(|line| *line == attribute).count(), 1, "{attribute} in:\n{report}");
    }
    assert!(!report.contains("twin_plain.name\n") && !report.contains("hush"), "{report}");
    expect_examples(&project, "legacy", "word = \"hello\"");
}
