//! `planproof fuzz` on provider binaries, with its findings shown again in Terraform.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use planproof_fixtures::peers;
use serde_json::Value;

/// The provider in fixtures/go/zoo.
pub static ZOO: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("terraform-provider-zoo");
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/go");
    let built = Command::new("go")
        .args(["build", "-buildvcs=false", "-o"])
        .arg(&program)
        .arg("./zoo")
        .current_dir(module)
        .status();
    assert!(built.unwrap().success());
    program
});

pub fn fuzz(binary: &Path, options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planproof"));
    command.arg("fuzz").arg(binary).arg("--json").args(options.split_whitespace());
    command
}

#[track_caller]
pub fn report(command: &mut Command, status: i32) -> Value {
    let done = command.output().unwrap();
    let report: Value = serde_json::from_slice(&done.stdout).unwrap();
    assert_eq!(done.status.code(), Some(status), "{report:#}");
    report
}

#[track_caller]
pub fn finding<'a>(report: &'a Value, resource: &str, property: &str) -> &'a Value {
    let mut findings = report["findings"].as_array().unwrap().iter();
    let found = findings.find(|finding| finding["resource"] == resource && finding["property"] == property);
    found.unwrap_or_else(|| panic!("nothing breaks {property} of {resource}: {report:#}"))
}

#[track_caller]
fn expect_terraform_to_show(finding: &Value) {
    let script = Path::new(finding["folder"].as_str().unwrap()).join("reproduce.sh");
    let done = Command::new("sh").arg(script).env("TERRAFORM", peers::program("terraform").unwrap()).output().unwrap();
    let printed = String::from_utf8_lossy(&done.stdout);
    assert!(done.status.success() && printed.contains("\nReproduced: "), "{printed}");
}

/// A provider that runs some shell commands and then the zoo.
fn wrapped(folder: &Path, commands: &str) -> PathBuf {
    let script = folder.join("provider");
    std::fs::write(&script, format!("#!/bin/sh\n{commands}\nexec '{}'\n", ZOO.display())).unwrap();
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    script
}

#[test]
fn each_kind_in_go_is_found_and_its_mended_twin_is_clean() {
    for (kind, property, cases) in [
        ("case_folded", "contract", 6),
        ("computed_forces_replace", "justified-replacement", 5),
        ("create_kept_in_memory", "readable", 2),
        ("empty_becomes_null", "contract", 6),
        ("gone_is_an_error", "vanished-recreated", 2),
        ("immutable_updated_in_place", "empty-plan", 3),
        ("import_incomplete", "import-round-trip", 3),
        ("json_compared_as_text", "empty-plan", 10),
        ("list_reordered", "contract", 7),
        ("null_becomes_zero", "contract", 1),
        ("panic_on_empty_block", "no-panic", 8),
        ("read_ignores_drift", "drift-noticed", 5),
        ("stale_computed_kept", "contract", 3),
        ("unknown_left_after_apply", "contract", 1),
        ("unknown_not_decodable", "unknown-equals-known", 4),
        ("unknown_skips_replace", "contract", 4),
        ("unset_not_cleared", "empty-plan", 3),
        ("upgrader_missing", "upgrade", 2),
    ] {
        let options = |resource| format!("--resource {resource} --cases {cases} --jobs 1");
        finding(&report(&mut fuzz(&ZOO, &options(format!("zoo_{kind}"))), 1), &format!("zoo_{kind}"), property);
        report(&mut fuzz(&ZOO, &options(format!("zoo_{kind}_mended"))), 0);
    }
}

#[test]
fn findings_on_real_providers_show_in_terraform() {
    let out = tempfile::tempdir().unwrap();
    for (provider, resource, property) in [
        ("random", "random_pet", "contract"),
        ("random", "random_id", "no-panic"),
        ("time", "time_static", "import-round-trip"),
    ] {
        let mut command =
            fuzz(&peers::plugin(provider).unwrap(), &format!("--resource {resource} --cases 8 --jobs 1 --out"));
        expect_terraform_to_show(finding(&report(command.arg(out.path()), 1), resource, property));
    }
}

#[test]
fn stored_regressions_of_a_real_provider_replay_and_match() {
    let (out, stored) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/stored/0.1.0/random.json"));
    std::fs::copy(stored, out.path().join("regressions.json")).unwrap();
    let types = "--resource random_pet --resource random_id --resource random_integer";
    let mut command = fuzz(&peers::plugin("random").unwrap(), &format!("{types} --cases 1 --jobs 1 --baseline"));
    let report = report(command.arg(stored).arg("--out").arg(out.path()), 0);
    let places = report["known"].as_array().unwrap().iter().map(|it| 1 + it["also"].as_array().unwrap().len());
    assert_eq!(places.sum::<usize>(), 5, "{report:#}");
}

#[test]
fn with_fresh_processes_each_plan_and_apply_has_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let (starts, config) = (folder.path().join("starts"), folder.path().join("fuzz.toml"));
    std::fs::write(&config, "fresh_processes = true").unwrap();
    let provider = wrapped(folder.path(), &format!("echo >> '{}'", starts.display()));
    let report =
        report(fuzz(&provider, "--resource zoo_case_folded_mended --cases 2 --jobs 1 --config").arg(config), 0);
    let applied = report["resources"][0]["applied"].as_u64().unwrap();
    assert!(std::fs::metadata(starts).unwrap().len() >= 3 * applied, "{report:#}");
}

#[test]
fn a_binary_sees_a_scratch_folder_and_only_the_variables_that_are_passed() {
    let folder = tempfile::tempdir().unwrap();
    let (seen, config) = (folder.path().join("seen"), folder.path().join("fuzz.toml"));
    std::fs::write(&config, "pass_env = ['PASSED']").unwrap();
    let provider = wrapped(folder.path(), &format!("env > '{}'", seen.display()));
    let mut command = fuzz(&provider, "--resource zoo_case_folded_mended --cases 1 --config");
    report(command.arg(config).env("PASSED", "yes").env("WITHHELD", "yes").current_dir(folder.path()), 0);

    let seen = std::fs::read_to_string(seen).unwrap();
    assert!(seen.contains("PASSED=yes") && seen.contains("AWS_EC2_METADATA_DISABLED=true"), "{seen}");
    assert!(!seen.contains("WITHHELD") && !seen.contains("HOME="), "{seen}");
    let scratch = seen.lines().find_map(|line| line.strip_prefix("PWD=")).unwrap();
    assert!(scratch.contains("planproof-fuzz-") && !Path::new(scratch).exists(), "{scratch}");
}

fn objects_in(folder: &Path) -> usize {
    folder.read_dir().unwrap().flatten().filter(|it| it.file_name() != "provider").count()
}

fn signal(name: &str, run: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", run.id())]).status().unwrap().success());
}

#[test]
fn a_sweep_removes_what_a_killed_run_has_left() {
    let (folder, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let provider = wrapped(folder.path(), &format!("cd '{}'", folder.path().display()));
    let mut command = fuzz(&provider, "--resource zoo_case_folded_mended --seconds 600 --jobs 1 --out");
    let mut run = command.arg(out.path()).spawn().unwrap();
    // It is held still until it is seen to have an object, and no call under way.
    loop {
        signal("STOP", &run);
        std::thread::sleep(Duration::from_millis(100));
        if objects_in(folder.path()) > 0 {
            break;
        }
        signal("CONT", &run);
        assert_eq!(run.try_wait().unwrap(), None);
    }
    run.kill().and_then(|()| run.wait()).unwrap();

    let swept = Command::new(env!("CARGO_BIN_EXE_planproof")).arg("sweep").arg(out.path()).output().unwrap();
    let printed = String::from_utf8(swept.stdout).unwrap();
    // The server chooses these ids, so an object whose create was cut short can only be named.
    assert!(objects_in(folder.path()) == 0 || printed.contains("may be left: zoo_case_folded_mended"), "{printed}");
    assert!(printed.contains("zoo_case_folded_mended"), "{printed}");
}

#[test]
fn a_finding_replays_and_its_go_test_fails_until_the_bug_is_mended() {
    let (out, module) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/go"));
    let kinds = ["case_folded", "gone_is_an_error", "import_incomplete", "read_ignores_drift", "unset_not_cleared"];
    let resources = kinds.map(|kind| format!("--resource zoo_{kind} ")).concat();
    let found = report(fuzz(&ZOO, &format!("{resources} --cases 6 --out")).arg(out.path()), 1);
    let folders = found["findings"].as_array().unwrap().iter().map(|it| Path::new(it["folder"].as_str().unwrap()));
    let mut files = serde_json::Map::new();
    for (at, folder) in folders.enumerate() {
        if at == 0 {
            assert_eq!(report(fuzz(&ZOO, "--replay").arg(folder), 1)["findings"].as_array().unwrap().len(), 1);
        }
        let test = std::fs::read_to_string(folder.join("finding_test.go"))
            .unwrap()
            .replace("package provider", "package main");
        let mended = kinds.iter().fold(test.replace("func TestAcc", "func TestMended"), |test, kind| {
            test.replace(&format!("zoo_{kind}"), &format!("zoo_{kind}_mended"))
        });
        for (name, code) in [(format!("bug{at}_test.go"), test), (format!("mended{at}_test.go"), mended)] {
            std::fs::write(out.path().join(&name), code).unwrap();
            files.insert(format!("zoo/{name}"), serde_json::json!(out.path().join(name)));
        }
    }
    let (count, overlay) = (files.len() / 2, out.path().join("overlay.json"));
    std::fs::write(&overlay, serde_json::json!({ "Replace": files }).to_string()).unwrap();
    let mut command = Command::new("go");
    command.args(["test", "-v", "-vet=off", "-count=1", "-buildvcs=false", "-overlay"]).arg(overlay).arg("./zoo");
    command.current_dir(module).env("TF_ACC", "1").env("TF_ACC_TERRAFORM_PATH", env!("CARGO_BIN_EXE_planproof"));
    let done = command.output().unwrap();
    let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
    let verdicts = ["--- FAIL: TestAcc", "--- PASS: TestMended"].map(|verdict| printed.matches(verdict).count());
    assert!(count >= kinds.len() && verdicts == [count; 2], "{printed}");
}

#[test]
fn everything_is_destroyed_after_ctrl_c() {
    let folder = tempfile::tempdir().unwrap();
    let objects = || objects_in(folder.path());
    let provider = wrapped(folder.path(), &format!("cd '{}'", folder.path().display()));
    let mut command = fuzz(&provider, "--resource zoo_case_folded_mended --seconds 600");
    let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
    while objects() == 0 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    signal("INT", &run);

    let done = run.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&done.stdout).unwrap();
    assert_eq!((done.status.code(), &report["interrupted"], objects()), (Some(2), &Value::Bool(true), 0));
}
