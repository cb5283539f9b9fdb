//! Terraform and planproof write the same lock file, and each accepts what the other installed.

#[path = "../install/server.rs"]
mod server;
#[path = "../install/world.rs"]
#[allow(dead_code, reason = "the other tests use the rest")]
mod world;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use planproof_fixtures::peers;
use planproof_install::{Modules, platform};
use world::{EXECUTABLE, LOCK, World, archive, has};

#[track_caller]
fn terraform(world: &World, arguments: &str) -> String {
    let mut command = Command::new(peers::program("terraform").unwrap());
    command.args(arguments.split(' ')).arg("-no-color").current_dir(world.path("work")).env_clear();
    command.env("HOME", world.home.path()).env("CHECKPOINT_DISABLE", "1").env("SSL_CERT_FILE", world.path("root.pem"));
    let done = command.env("TF_CLI_CONFIG_FILE", world.path(".terraformrc")).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

/// Leaves the folder as planproof installs it.
#[track_caller]
fn expect_agreement(world: &World) {
    terraform(world, "init");
    let theirs = world.read(LOCK);
    has(world.init().unwrap(), "Using previously-installed");
    fs::remove_dir_all(world.path("work/.terraform")).unwrap();
    fs::remove_file(world.path(LOCK)).unwrap();
    world.init().unwrap();
    assert_eq!(world.read(LOCK), theirs);
    has(terraform(world, "init -lockfile=readonly"), "Using previously-installed");
}

fn use_folder(world: &World, path: &std::path::Path) {
    world.methods(&format!("filesystem_mirror {{\n path = {path:?}\n}}"));
}

#[test]
fn terraform_runs_the_real_providers_that_we_install() {
    let world = World::new();
    use_folder(&world, &peers::plugin_folder());
    let required = "terraform {\n required_providers {\n random = \"<9,~>3, >=3.0 ,!=3.1.0\"\n}\n}\n";
    world.write("work/main.tf", format!("{required}resource \"random_pet\" \"a\" {{}}\nprovider \"null\" {{}}\n"));
    expect_agreement(&world);
    has(terraform(&world, "apply -auto-approve"), "1 added");
}

#[test]
fn packed_and_network_mirrors_agree() {
    let bytes = archive(&[(EXECUTABLE, "one"), ("docs/a.md", "a"), ("docs.md", "b"), ("LICENSE", "")]);
    let [packed, mirrored] = [World::new(), World::new()];
    packed.write(&format!("zips/{}/terraform-provider-cloud_1.0.0-rc.1_{}.zip", packed.provider, platform()), &bytes);
    use_folder(&packed, &packed.path("zips"));
    packed.require("= 1.0.0-rc.1, > 0.9, ~> 1.0.0-beta");
    // Terraform cannot put a host with a port into a mirror's URL.
    let mirrored = World { provider: planproof_model::address::ProviderSource::implied("cloud"), ..mirrored };
    mirrored.require("");
    mirrored.publish("1.0.0", &bytes);
    mirrored.use_network_mirror();
    for world in [packed, mirrored] {
        expect_agreement(&world);
        assert_eq!(world.installed().unwrap(), "one");
    }
}

#[test]
fn each_accepts_the_modules_that_the_other_installed() {
    let world = World::new();
    use_folder(&world, &peers::plugin_folder());
    world.server.page("/.well-known/terraform.json", "200 OK", r#"{"modules.v1": "/m/"}"#);
    world.server.page("/m/acme/net/cloud/versions", "200 OK", r#"{"modules": [{"versions": [{"version": "1.2.0"}]}]}"#);
    world.server.page("/m/acme/net/cloud/1.2.0/download", "204 No Content\r\nX-Terraform-Get: /net.zip", "");
    let files = [("a/main.tf", "module \"b\" { source = \"../b/\" }"), ("b/main.tf", "")];
    world.server.page("/net.zip", "200 OK", archive(&files));
    let host = &world.server.host;
    world.write("work/local/main.tf", format!("module \"zip\" {{ source = \"https://{host}/net.zip//b\" }}"));
    world.write(
        "work/main.tf",
        format!(
            "module \"net\" {{ source = \"{host}/acme/net/cloud//a\" }}\nmodule \"local\" {{ source = \"./local/.\" }}"
        ),
    );
    let manifest = || {
        let all: serde_json::Value = serde_json::from_str(&world.read("work/.terraform/modules/modules.json")).unwrap();
        all["Modules"].as_array().unwrap().iter().map(ToString::to_string).collect::<BTreeSet<_>>()
    };
    terraform(&world, "init");
    let (theirs, modules) = (manifest(), Modules::of(world.path("work")));
    modules.install(&world.environment, &mut |line| panic!("{line}")).unwrap();
    fs::remove_dir_all(world.path("work/.terraform")).unwrap();
    modules.install(&world.environment, &mut |_| {}).unwrap();
    assert_eq!(manifest(), theirs);
    has(terraform(&world, "plan"), "No changes");
}
