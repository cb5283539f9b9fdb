//! The registry protocol, the network mirror protocol and the plugin cache.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use planproof_install::platform;

use crate::server::Server;
use crate::world::{EXECUTABLE, LOCK, World, archive, has, package, sha256};

fn published() -> World {
    let world = World::new();
    world.publish("1.0.0", &package("one"));
    world
}

fn requests_for(world: &World, path: &str) -> Vec<Option<String>> {
    let site = world.server.site.lock().unwrap();
    site.requests.iter().filter(|it| it.0 == path).map(|it| it.1.clone()).collect()
}

#[track_caller]
fn expect_refusal(world: &World, error: &str) {
    let said = world.init().unwrap_err();
    assert!(!said.contains("hush"), "{said}");
    has(said, error);
    assert!(!world.path(LOCK).exists());
    assert_eq!(fs::read_dir(world.path("work/.terraform/providers")).into_iter().flatten().count(), 0);
}

#[test]
fn a_registry_gives_the_checksums_of_every_platform() {
    let world = published();
    world.init().unwrap();
    assert_eq!(world.installed().unwrap(), "one");
    for hash in ["h1:".to_owned(), format!("zh:{}", sha256(&package("one"))), format!("zh:{}", sha256(b"other"))] {
        has(world.read(LOCK), &hash);
    }
    let executable = format!("work/.terraform/providers/{}/1.0.0/{}/{EXECUTABLE}", world.provider, platform());
    assert_eq!(world.path(&executable).metadata().unwrap().permissions().mode() & 0o100, 0o100);
}

#[test]
fn a_lock_file_from_another_platform_gains_our_checksum() {
    let world = published();
    world.init().unwrap();
    let lock = world.read(LOCK);
    world.write(LOCK, lock.split_inclusive('\n').filter(|line| !line.contains("h1:")).collect::<String>());
    fs::remove_dir_all(world.path("work/.terraform")).unwrap();
    world.init().unwrap();
    assert_eq!(world.read(LOCK), lock);
}

#[test]
fn a_version_changes_between_inits() {
    for is_mirrored in [false, true] {
        let mut world = published();
        if is_mirrored {
            world.use_network_mirror();
        }
        world.options.upgrade = true;
        world.init().unwrap();
        world.init().unwrap();
        assert_eq!(requests_for(&world, "/files/cloud.zip").len(), 1);
        world.publish("2.0.0", &package("two"));
        world.init().unwrap();
        assert_eq!((world.selected().unwrap(), world.installed().unwrap()), ("2.0.0".into(), "two".into()));
        assert!(!world.read(LOCK).contains(&sha256(&package("one"))));
        world.publish("3.0.0", &package("three"));
        world.options.upgrade = false;
        has(world.init().unwrap_err(), "the previously-selected version 2.0.0 is no longer available");
    }
}

#[test]
fn wrong_checksums_install_nothing() {
    let world = published();
    world.server.page("/files/cloud.zip", "200 OK", package("swapped"));
    expect_refusal(&world, "archive has incorrect checksum");
    world.server.page("/files/SUMS", "200 OK", format!("{}  cloud.zip\n", sha256(b"")));
    expect_refusal(&world, "checksum list has unexpected SHA-256 hash");
    world.server.page("/files/SUMS", "200 OK", "");
    expect_refusal(&world, "checksum list has no SHA-256 hash for \"cloud.zip\"");
    world.use_network_mirror();
    expect_refusal(&world, "doesn't match the expected checksum \"zh:");
    world.mirror_hash("1.0.0", "h1:wrong");
    expect_refusal(&world, "doesn't match the expected checksum \"h1:wrong\"");
    world.mirror_hash("1.0.0", "h9:future");
    expect_refusal(&world, "does not support any of the checksum formats");
}

#[test]
fn a_release_that_was_replaced_is_refused_by_the_lock_file() {
    let world = published();
    world.init().unwrap();
    fs::remove_dir_all(world.path("work/.terraform")).unwrap();
    world.publish("1.0.0", &package("replaced"));
    has(world.init().unwrap_err(), "doesn't match any of the checksums previously recorded");
    has(world.installed().unwrap_err(), "Required plugins are not installed");
}

#[test]
fn a_bad_archive_installs_nothing() {
    let world = World::new();
    let outside = world.path("outside");
    // The size that the central directory states for the entry.
    let sized = |size: u32| {
        let mut bytes = package("some text");
        let at = bytes.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap() + 24;
        bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    for (bytes, error) in [
        (archive(&[(EXECUTABLE, ""), ("../../../../../outside", "")]), "is outside the package"),
        (archive(&[(EXECUTABLE, ""), (outside.to_str().unwrap(), "")]), "is outside the package"),
        (archive(&[("README", "")]), "provider binary not found"),
        (sized(2), "Failed to install provider"),
        (b"not an archive".to_vec(), "Failed to install provider"),
    ] {
        world.publish("1.0.0", &bytes);
        expect_refusal(&world, error);
        assert!(!outside.exists());
    }
}

#[test]
fn a_failing_server_gives_an_error() {
    let mut world = published();
    world.set("TF_REGISTRY_CLIENT_TIMEOUT", "5");
    world.server.page("/files/cloud.zip", "403 Forbidden", "");
    expect_refusal(&world, "403 Forbidden returned from 127.0.0.1");
    let versions = "/v1/acme/cloud/versions";
    world.server.page(versions, "503 Service Unavailable", "");
    expect_refusal(&world, "503 Service Unavailable");
    assert_eq!(requests_for(&world, versions).len(), 3);
    world.set("TF_REGISTRY_DISCOVERY_RETRY", "0");
    for (status, error) in [
        ("200 OK", "invalid response content"),
        ("404 Not Found", "does not have a provider named"),
        ("302 Found\r\nLocation: /v1/acme/cloud/versions", "redirects"),
        ("silence", "timeout"),
    ] {
        world.server.page(versions, status, "<html>");
        expect_refusal(&world, error);
    }
    world.server.page("/.well-known/terraform.json", "200 OK", "{}");
    expect_refusal(&world, "does not offer a Terraform provider registry");
    world.write("root.pem", World::new().server.certificate);
    expect_refusal(&world, "certificate");
}

#[test]
fn a_root_may_be_the_servers_own_certificate_if_its_name_and_dates_are_right() {
    let authority = |change: fn(&mut rcgen::CertificateParams)| {
        let world = World::around(Server::start(|params| {
            params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
            change(params);
        }));
        world.publish("1.0.0", &package("one"));
        world
    };
    authority(|_| {}).init().unwrap();
    expect_refusal(&authority(|it| it.subject_alt_names.clear()), "not valid for name");
    expect_refusal(&authority(|it| it.not_after = rcgen::date_time_ymd(2001, 1, 1)), "expired");
    let untrusted = authority(|_| {});
    untrusted.write("root.pem", authority(|_| {}).server.certificate);
    expect_refusal(&untrusted, "certificate");
}

#[test]
fn a_token_goes_to_the_registry_and_not_to_downloads() {
    let mut world = published();
    let (host, versions) = (world.server.host.clone(), "/v1/acme/cloud/versions");
    let services = format!("host \"{host}\" {{\n services = {{ \"providers.v1\" = \"https://{host}/v1\" }}\n}}\n");
    world.write(".terraformrc", services);
    let credentials = serde_json::json!({ "credentials": { &host: { "token": "hush-file" } } });
    world.write(".terraform.d/credentials.tfrc.json", credentials.to_string());
    world.server.page(versions, "401 Unauthorized", "");
    expect_refusal(&world, "rejected the given authentication credentials");
    world.publish("1.0.0", &package("one"));
    world.set(&format!("TF_TOKEN_{}", host.replace('.', "_")), "hush-variable");
    world.init().unwrap();
    assert_eq!(requests_for(&world, versions), ["file", "variable"].map(|it| Some(format!("Bearer hush-{it}"))));
    assert_eq!(requests_for(&world, "/files/cloud.zip"), [None]);
    assert_eq!(requests_for(&world, "/.well-known/terraform.json"), []);
}

#[test]
fn inits_side_by_side_download_once_into_the_plugin_cache() {
    let mut world = published();
    world.set("TF_PLUGIN_CACHE_DIR", world.path("cache"));
    std::thread::scope(|scope| {
        for folder in ["work", "a", "b", "c", "d", "e"] {
            world.write(&format!("{folder}/main.tf"), world.requirement(""));
            scope.spawn(|| world.init_in(folder).unwrap());
        }
    });
    assert_eq!(requests_for(&world, "/files/cloud.zip").len(), 1);
    assert_eq!((world.installed().unwrap().as_str(), world.read("e/.terraform.lock.hcl")), ("one", world.read(LOCK)));
    fs::remove_dir_all(world.path("work/.terraform")).unwrap();
    has(world.init().unwrap(), "from the shared cache directory");
    let cached = format!("cache/{}/1.0.0/{}/{EXECUTABLE}", world.provider, platform());
    world.write(&cached, "damaged");
    world.init().unwrap();
    assert_eq!(world.read(&cached), "one");
}
