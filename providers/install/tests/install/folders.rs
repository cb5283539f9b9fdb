//! Selection of versions, and sources on disk.

use std::fs;

use planproof_install::platform;

use crate::world::{EXECUTABLE, LOCK, World, has, package};

fn with_plugin_dir(versions: &[&str]) -> World {
    let mut world = World::new();
    versions.iter().for_each(|version| drop(world.unpacked("plugins", version)));
    world.options.plugin_dirs = vec![world.path("plugins")];
    world
}

#[test]
fn the_newest_allowed_version_is_selected() {
    let mut world = with_plugin_dir(&["1.0.0", "1.2.0", "1.2.5", "1.10.0", "2.0.0", "3.0.0-beta.1"]);
    world.options.upgrade = true;
    for (constraint, version) in [
        ("", "2.0.0"),
        ("~> 1", "1.10.0"),
        ("~> 1.2.0", "1.2.5"),
        ("1.2", "1.2.0"),
        ("< 2, != 1.10.0", "1.2.5"),
        ("3.0.0-beta.1", "3.0.0-beta.1"),
        (">= 1.0.0-alpha", "2.0.0"),
    ] {
        world.require(constraint);
        world.init().unwrap();
        assert_eq!(world.installed().unwrap(), version, "{constraint}");
    }
    world.require("> 2");
    has(world.init().unwrap_err(), "no available releases match the given constraints > 2.0.0");
    world.require("v1.0.0");
    has(world.init().unwrap_err(), "Invalid version constraint");
}

#[test]
fn modules_and_provider_blocks_constrain_too() {
    let world = with_plugin_dir(&["1.0.0", "1.1.0", "1.2.0", "2.0.0"]);
    let more = "module \"a\" { source = \"./a\" }\nprovider \"cloud\" { version = \"!= 1.2.0\" }\n";
    world.write("work/more.tf", more);
    world.write("work/a/main.tf", world.requirement("~>1.0"));
    world.init().unwrap();
    has(world.read(LOCK), "  version     = \"1.1.0\"\n  constraints = \"~> 1.0, != 1.2.0\"\n");
}

#[test]
fn the_lock_holds_until_an_upgrade() {
    let mut world = with_plugin_dir(&["1.0.0"]);
    has(world.installed().unwrap_err(), "required by this configuration but no version is selected");
    world.init().unwrap();
    world.unpacked("plugins", "2.0.0");
    has(world.init().unwrap(), "Using previously-installed");
    world.require("2.0.0");
    has(world.installed().unwrap_err(), "locked version selection 1.0.0 doesn't match the updated version constraints");
    has(world.init().unwrap_err(), "must use terraform init -upgrade");
    world.options.upgrade = true;
    world.init().unwrap();
    assert_eq!(world.installed().unwrap(), "2.0.0");
}

#[test]
fn a_provider_that_only_the_state_needs_is_kept_and_then_dropped() {
    let mut world = with_plugin_dir(&["1.0.0"]);
    world.write("work/main.tf", "");
    (world.stored, world.options.upgrade) = (vec![world.provider.clone()], true);
    has(world.installed().unwrap_err(), "Missing required provider");
    world.init().unwrap();
    world.unpacked("plugins", "2.0.0");
    world.init().unwrap();
    assert_eq!(world.installed().unwrap(), "1.0.0");
    world.stored.clear();
    world.init().unwrap();
    assert_eq!(world.selected(), None);
}

#[test]
fn a_read_only_lock_file_is_never_written() {
    let mut world = with_plugin_dir(&["1.0.0"]);
    world.options.keep_lock_file = true;
    has(world.init().unwrap_err(), "Provider dependency changes detected");
    let bare = format!("provider \"{}\" {{\n  version = \"1.0.0\"\n}}\n", world.provider);
    world.write(LOCK, &bare);
    has(world.init().unwrap(), "Provider lock file not updated");
    assert_eq!(world.read(LOCK), bare);
}

#[test]
fn a_package_changed_in_place_is_noticed_despite_its_size_and_time() {
    let world = with_plugin_dir(&[]);
    let name = world.unpacked("plugins", "1.0.0");
    world.init().unwrap();
    let modified = world.path(&name).metadata().unwrap().modified().unwrap();
    world.write(&name, "6.6.6");
    fs::File::options().append(true).open(world.path(&name)).unwrap().set_modified(modified).unwrap();
    has(world.installed().unwrap_err(), "does not match any of the checksums recorded in the dependency lock file");
    has(world.init().unwrap_err(), "doesn't match any of the checksums previously recorded");
    fs::remove_dir_all(world.path("work/.terraform")).unwrap();
    has(world.installed().unwrap_err(), "there is no package for");
}

#[test]
fn an_unchanged_package_is_not_hashed_again_in_another_folder() {
    let world = with_plugin_dir(&["1.0.0"]);
    world.init().unwrap();
    let cache = ".cache/planproof/package-hashes-v1";
    world.write(cache, world.read(cache).replace("h1:", "h1:remembered"));
    world.write("other/main.tf", world.requirement(""));
    world.init_in("other").unwrap();
    has(world.read("other/.terraform.lock.hcl"), "h1:remembered");
    world.write(cache, b"\xff damaged");
    assert_eq!(world.installed().unwrap(), "1.0.0");
}

#[test]
fn a_packed_mirror_installs_into_the_data_dir() {
    let mut world = with_plugin_dir(&[]);
    let name =
        |version, platform| format!("plugins/{}/terraform-provider-cloud_{version}_{platform}.zip", world.provider);
    world.write(&name("1.0.0", platform()), package("packed"));
    world.write(&name("2.0.0", "plan9_mips".into()), package("foreign"));
    has(world.init().unwrap_err(), "does not have a package available for your current platform");
    world.require("1.0.0");
    world.set("TF_DATA_DIR", "elsewhere");
    world.init().unwrap();
    assert_eq!(world.installed().unwrap(), "packed");
    assert!(world.path("work/elsewhere/providers").is_dir() && !world.path("work/.terraform").exists());
}

#[test]
fn an_implied_mirror_keeps_its_providers_from_the_registry() {
    for root in ["work/terraform.d/plugins", ".terraform.d/plugins"] {
        let world = World::new();
        world.publish("2.0.0", &package("published"));
        world.unpacked(root, "1.0.0");
        world.init().unwrap();
        assert_eq!(world.installed().unwrap(), "1.0.0");
        assert_eq!(world.server.site.lock().unwrap().requests, []);
    }
}

#[test]
fn include_and_exclude_choose_among_methods() {
    let world = World::new();
    let host = &world.server.host;
    let mirror = |version: &str, rule: &str| {
        world.unpacked(version, version);
        format!("filesystem_mirror {{\n path = {:?}\n {rule}\n}}\n", world.path(version))
    };
    let others = mirror("2.0.0", "include = [\"acme/*\"]") + &mirror("3.0.0", "exclude = [\"*/*/*\"]");
    world.methods(&others);
    has(world.init().unwrap_err(), "was not found in any of the search locations");
    world.methods(&(others + &mirror("1.0.0", &format!("include = [\"{host}/acme/*\"]"))));
    world.init().unwrap();
    assert_eq!(world.installed().unwrap(), "1.0.0");
}

#[test]
fn overridden_and_attached_providers_are_not_installed() {
    let mut world = World::new();
    world.methods(&format!("dev_overrides {{\n \"{}\" = {:?}\n}}\ndirect {{}}", world.provider, world.path("build")));
    has(world.init().unwrap(), "Provider development overrides are in effect");
    has(world.installed().unwrap_err(), "could not read package directory");
    world.write(&format!("build/{EXECUTABLE}"), "built");
    has(world.installed().unwrap(), "incompatible with published releases.\nbuilt");
    world.methods("direct {}");
    world.attached.push(world.provider.clone());
    assert_eq!((world.init().unwrap(), world.installed().unwrap()), (String::new(), String::new()));
    assert_eq!(fs::read_dir(world.path("work")).unwrap().count(), 1);
    assert_eq!(world.server.site.lock().unwrap().requests, []);
}
