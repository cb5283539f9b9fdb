//! `planproof fuzz --intercept`, and fuzzing a checkout, on the provider in fixtures/go/depot.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use planproof_fixtures::depot::{self, Depot};
use planproof_fixtures::peers;
use serde_json::Value;
use tempfile::TempDir;

use crate::fuzz::{finding, fuzz, report};

static DEPOT: LazyLock<PathBuf> = LazyLock::new(|| depot::build(env!("CARGO_TARGET_TMPDIR").as_ref()).unwrap());

/// The bugs that only traffic or faults can show.
const BUGS: [(&str, &str); 13] = [
    ("depot_alert", "failed-update-keeps"),
    ("depot_bucket", "contract"),
    ("depot_credential", "no-secret-leak"),
    ("depot_database", "nothing-left"),
    ("depot_domain", "reads-do-not-write"),
    ("depot_queue", "failed-read-keeps"),
    ("depot_route", "contract"),
    ("depot_snapshot", "destroy-deletes"),
    ("depot_team", "failed-read-keeps"),
    ("depot_ticket", "retry-makes-one"),
    ("depot_user", "no-secret-leak"),
    ("depot_volume", "failed-delete-keeps"),
    ("depot_webhook", "reads-do-not-write"),
];

struct World {
    api: Depot,
    folder: TempDir,
}

impl World {
    fn new() -> Self {
        Self { api: Depot::serve(&DEPOT).unwrap(), folder: tempfile::tempdir().unwrap() }
    }

    /// `$NAME` in the configuration stands for one of the API's variables.
    fn fuzz(&self, provider: &Path, config: &str, options: &str) -> Command {
        let filled =
            self.api.variables.iter().fold(config.to_owned(), |text, (name, it)| text.replace(&format!("${name}"), it));
        std::fs::write(self.folder.path().join("fuzz.toml"), filled).unwrap();
        let mut command = fuzz(provider, &format!("{options} --config fuzz.toml"));
        command.current_dir(&self.folder).envs(&self.api.variables);
        command
    }
}

fn config(is_mended: bool) -> String {
    format!(
        "pass_env = ['DEPOT_TOKEN']\nhcl = '''provider \"depot\" {{\nendpoint = \"$DEPOT_ENDPOINT\"\nmended = {is_mended}\n}}'''\n"
    )
}

fn all_types(cases: usize, seed: u64) -> String {
    format!(
        "--intercept --cases {cases} --seed {seed} {}",
        BUGS.map(|(resource, _)| format!("--resource {resource} ")).concat()
    )
}

#[track_caller]
fn expect_each_bug(found: &Value) {
    BUGS.iter().for_each(|(resource, property)| _ = finding(found, resource, property));
    assert_eq!(found["findings"].as_array().unwrap().len(), BUGS.len(), "{found:#}");
}

#[track_caller]
fn expect_the_twin_to_be_clean(cases: usize, seed: u64) {
    let world = World::new();
    let clean = report(&mut world.fuzz(&DEPOT, &config(true), &all_types(cases, seed)), 0);
    assert_eq!(world.api.objects().unwrap(), [""; 0], "{clean:#}");
}

#[test]
fn each_bug_in_the_traffic_is_found_and_shows_in_terraform() {
    let world = World::new();
    let found = report(&mut world.fuzz(&DEPOT, &config(false), &(all_types(17, 0) + "--out out")), 1);
    expect_each_bug(&found);
    let (text, token) = (found.to_string(), &world.api.variables["DEPOT_TOKEN"]);
    let requests = &finding(&found, "depot_user", "no-secret-leak")["requests"];
    assert!(
        requests[0]["sent"].as_str().unwrap().contains("\"password\":\"…\"") && !text.contains(token),
        "{requests:#}"
    );

    for resource in ["depot_credential", "depot_domain", "depot_team", "depot_ticket"] {
        let (_, property) = BUGS.iter().find(|it| it.0 == resource).unwrap();
        let script = world
            .folder
            .path()
            .join(finding(&found, resource, property)["folder"].as_str().unwrap())
            .join("reproduce.sh");
        let mut command = Command::new("sh");
        let done = command
            .arg(script)
            .envs(&world.api.variables)
            .env("TERRAFORM", peers::program("terraform").unwrap())
            .output()
            .unwrap();
        let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
        assert!(done.status.success() && printed.contains("\nReproduced: "), "{printed}");
    }
}

#[test]
fn the_mended_twin_is_clean_and_nothing_is_left() {
    expect_the_twin_to_be_clean(17, 0);
}

#[test]
#[ignore = "takes minutes; run it in a release build"]
fn ten_seeds_find_each_bug_and_none_in_the_twin() {
    for seed in 0..10 {
        expect_each_bug(&report(&mut World::new().fuzz(&DEPOT, &config(false), &all_types(150, seed)), 1));
        expect_the_twin_to_be_clean(150, seed);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_built_in_host_is_reached_only_once_it_is_named() {
    let world = World::new();
    // The wrapper keeps the URL out of what the fuzzer passes on.
    let script = world.folder.path().join("terraform-provider-depot");
    let address = world.api.variables["DEPOT_HTTPS_ENDPOINT"].replace("https://", "");
    std::fs::write(&script, format!("#!/bin/sh\nDEPOT_ENDPOINT=https://{address} exec '{}'\n", DEPOT.display()))
        .unwrap();
    std::fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let config = "pass_env = ['DEPOT_TOKEN']\n[intercept]\ntrust = '$DEPOT_CERT_FILE'\n";

    let refused = report(&mut world.fuzz(&script, config, "--resource depot_queue --cases 1"), 2);
    assert!(refused["stopped"].as_str().unwrap().contains(&format!("refused {address}")), "{refused:#}");
    let options = format!("--resource depot_queue --cases 6 --jobs 1 --allow-host {address}");
    finding(&report(&mut world.fuzz(&script, config, &options), 1), "depot_queue", "failed-read-keeps");
}

#[test]
fn a_checkout_is_built_and_its_constants_and_coverage_lead_to_hidden_bugs() {
    let bugs = [
        ("depot_cache", "contract"),
        ("depot_cluster", "contract"),
        ("depot_disk", "empty-plan"),
        ("depot_gateway", "no-panic"),
        ("depot_image", "no-panic"),
        ("depot_schedule", "empty-plan"),
    ];
    let (world, types) = (World::new(), bugs.map(|(resource, _)| format!("--resource {resource} ")).concat());
    let found =
        report(&mut world.fuzz(&depot::checkout(), &config(false), &format!("{types} --cases 16 --out out")), 1);
    bugs.iter().for_each(|(resource, property)| _ = finding(&found, resource, property));
    let code = &found["resources"][0]["code"];
    assert!(
        code["reached"].as_u64().unwrap() > 0 && code["reached"].as_u64() <= code["statements"].as_u64(),
        "{code:#}"
    );

    let mut cover = Command::new("go");
    let done = cover
        .args(["tool", "cover", "-func"])
        .arg(world.folder.path().join("out/cover.out"))
        .current_dir(depot::checkout())
        .output()
        .unwrap();
    let printed = String::from_utf8(done.stdout).unwrap();
    assert!(printed.lines().any(|line| line.contains("adjustCache") && line.ends_with("100.0%")), "{printed}");
}
