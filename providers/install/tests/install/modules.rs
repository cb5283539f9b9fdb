//! Modules from git repositories on disk, and from a registry on loopback.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use planproof_install::Modules;
use planproof_lang::config::{self, Config};
use planproof_lang::files::Disk;
use serde_json::{Value as Json, json};

use crate::world::{World, archive, has, words};

/// A module that is known by the name of its one output.
fn module(name: &str) -> String {
    format!("output \"{name}\" {{ value = 1 }}\n")
}

fn call(name: &str, source: &str, more: &str) -> String {
    format!("module \"{name}\" {{\n source = \"{source}\"\n {more}\n}}\n")
}

fn tarball(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        // The builder itself would refuse a name that leaves the archive.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(text.len() as u64);
        header.set_cksum();
        builder.append(&header, text.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

impl World {
    fn for_modules() -> Self {
        let mut world = Self::new();
        world.set("PATH", std::env::var_os("PATH").unwrap());
        world.server.page("/.well-known/terraform.json", "200 OK", r#"{"modules.v1": "/m/"}"#);
        world
    }

    /// Adds a tagged commit to the repository `repo`, and gives that repository's address.
    fn commit(&self, tag: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, text)| self.write(&format!("repo/{name}"), text));
        let script =
            "git init -q && git add . && git -c user.name=n -c user.email=n@example.com commit -qm m && git tag $0";
        let mut git = Command::new("sh");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(self.path("repo"));
        assert!(git.args(["-c", script, tag]).status().unwrap().success());
        format!("git::file://{}", self.path("repo").display())
    }

    /// Offers each version as a zip file with an output named after it, and gives the module's address.
    fn release(&self, versions: &[&str]) -> String {
        let listed: Vec<_> = versions.iter().map(|version| json!({ "version": version })).collect();
        self.server.page(
            "/m/acme/net/cloud/versions",
            "200 OK",
            json!({ "modules": [{ "versions": listed }] }).to_string(),
        );
        for version in versions {
            self.redirect(version, &format!("/files/{version}.zip?signature=hush"));
            let text = module(&format!("v{}", version.replace('.', "_")));
            self.server.page(&format!("/files/{version}.zip"), "200 OK", archive(&[("main.tf", &text)]));
        }
        format!("{}/acme/net/cloud", self.server.host)
    }

    fn redirect(&self, version: &str, location: &str) {
        let status = format!("204 No Content\r\nX-Terraform-Get: {location}");
        self.server.page(&format!("/m/acme/net/cloud/{version}/download"), &status, "");
    }

    fn get_modules(&self, main: &str, upgrade: bool) -> Result<String, String> {
        self.write("work/main.tf", main);
        let (mut modules, mut said) = (Modules::of(self.path("work")), String::new());
        modules.upgrade = upgrade;
        let installed = modules.install(&self.environment, &mut |line| said += &format!("{line}\n"));
        installed.map(|()| said.clone()).map_err(|errors| said.clone() + &words(&errors))
    }

    /// The outputs of each module, once the folder is installed and loaded.
    fn outputs(&self, main: &str, upgrade: bool) -> String {
        self.get_modules(main, upgrade).unwrap();
        let config: Config = config::load(Arc::new(Disk::new(self.path("work"))), &Default::default()).unwrap();
        let mut names: Vec<_> = config.modules().flat_map(|it| it.outputs.keys().map(|name| name.as_str())).collect();
        names.sort_unstable();
        names.join(" ")
    }

    fn manifest(&self) -> Json {
        serde_json::from_str::<Json>(&self.read("work/.terraform/modules/modules.json")).unwrap()["Modules"].take()
    }
}

#[test]
fn git_gives_a_tag_a_commit_a_shallow_clone_and_a_subfolder() {
    let world = World::for_modules();
    let repo = world.commit("release/1", &[("main.tf", &module("one")), ("sub/main.tf", &module("inner"))]);
    let first = world.read("repo/.git/refs/tags/release/1");
    world.commit("v2", &[("main.tf", &module("two"))]);
    for (tail, output) in [
        ("", "two"),
        ("?ref=release%2F1", "one"),
        ("?ref=v2&depth=1", "two"),
        (&format!("?ref={}", first.trim()), "one"),
        ("//sub?ref=v2", "inner"),
    ] {
        assert_eq!(world.outputs(&call("m", &format!("{repo}{tail}"), ""), false), output, "{tail}");
    }
}

#[test]
fn what_a_download_calls_is_installed_too_and_goes_with_it() {
    let world = World::for_modules();
    let (net, inner) = (world.release(&["1.0.0"]), call("inner", "./inner", ""));
    let repo = world.commit("v1", &[("main.tf", &inner), ("inner/main.tf", &call("net", &net, ""))]);
    world.commit("v2", &[("main.tf", &module("alone"))]);
    assert_eq!(world.outputs(&call("m", &format!("{repo}?ref=v1"), ""), false), "v1_0_0");
    assert_eq!(
        world.manifest(),
        json!([
            { "Key": "", "Source": "", "Dir": "." },
            { "Key": "m", "Source": format!("{repo}?ref=v1"), "Dir": ".terraform/modules/m" },
            { "Key": "m.inner", "Source": "./inner", "Dir": ".terraform/modules/m/inner" },
            { "Key": "m.inner.net", "Source": net, "Version": "1.0.0", "Dir": ".terraform/modules/m.inner.net" },
        ])
    );
    assert_eq!(world.outputs(&call("m", &format!("{repo}?ref=v2"), ""), false), "alone");
    assert_eq!(world.manifest().as_array().unwrap().len(), 2);
}

#[test]
fn the_newest_allowed_version_is_taken_and_kept_until_an_upgrade() {
    let world = World::for_modules();
    let net = world.release(&["1.9.0", "1.10.0", "2.0.0", "3.0.0-rc1", "junk"]);
    let with = |constraint: &str| call("m", &net, &format!("version = \"{constraint}\""));
    assert_eq!(world.outputs(&with("~> 1.0"), false), "v1_10_0");
    assert_eq!(world.get_modules(&with(">= 1.0"), false), Ok(String::new()));
    assert_eq!(world.outputs(&with(">= 1.0"), true), "v2_0_0");
    assert_eq!(world.outputs(&with("3.0.0-rc1"), false), "v3_0_0-rc1");
    assert_eq!(world.outputs(&call("m", &net, ""), true), "v2_0_0");
    has(world.get_modules(&with("> 2.0"), false).unwrap_err(), "The newest available version is 2.0.0.");

    fs::remove_dir_all(world.path("work/.terraform/modules/m")).unwrap();
    assert_eq!(world.outputs(&call("m", &net, ""), false), "v2_0_0");
}

#[test]
fn a_package_is_downloaded_once_and_only_the_registry_gets_the_token() {
    let world = World::for_modules();
    let net = world.release(&["1.0.0"]);
    world.write(".terraformrc", format!("credentials \"{}\" {{ token = \"key\" }}", world.server.host));
    assert_eq!(world.outputs(&(call("a", &net, "") + &call("b", &net, "")), false), "v1_0_0 v1_0_0");
    let requests = world.server.site.lock().unwrap().requests.clone();
    let tokens = |end: &str| Vec::from_iter(requests.iter().filter(|it| it.0.ends_with(end)).map(|it| it.1.as_deref()));
    assert_eq!((tokens("/versions"), tokens(".zip")), (vec![Some("Bearer key")], vec![None]));
}

#[test]
fn a_registry_can_point_to_git_or_to_a_folder_in_a_tarball() {
    let world = World::for_modules();
    let (net, repo) = (world.release(&["1.0.0", "2.0.0"]), world.commit("v1", &[("a/main.tf", &module("cloned"))]));
    let location = json!({ "location": format!("{repo}?ref=v1") });
    world.server.page("/m/acme/net/cloud/1.0.0/download", "200 OK", location.to_string());
    world.redirect("2.0.0", &format!("https://{}/tarball//*?archive=tar.gz", world.server.host));
    world.server.page("/tarball", "200 OK", tarball(&[("net-abc/a/main.tf", &module("unpacked"))]));
    assert_eq!(world.outputs(&call("m", &format!("{net}//a"), "version = \"1.0.0\""), false), "cloned");
    assert_eq!(world.outputs(&call("m", &format!("{net}//a"), "version = \"2.0.0\""), false), "unpacked");
}

#[test]
fn the_modules_of_test_files_are_installed_in_the_data_folder() {
    let mut world = World::for_modules();
    world.set("TF_DATA_DIR", "data");
    let run = format!("run \"setup\" {{\n module {{ source = \"{}\" }}\n}}\n", world.release(&["1.0.0"]));
    world.write("work/tests/main.tftest.hcl", run);
    world.get_modules("", false).unwrap();
    assert_eq!(world.read("work/data/modules/test.tests.main.setup/main.tf"), module("v1_0_0"));
}

#[test]
fn a_failed_download_says_why_without_secrets_and_leaves_the_installed_module() {
    let world = World::for_modules();
    let (host, repo) = (&world.server.host, world.commit("v1", &[("main.tf", &module("one"))]));
    world.outputs(&call("m", &repo, ""), false);
    world.server.page("/outside.tgz", "200 OK", tarball(&[("../../../main.tf", "")]));
    world.server.page("/broken.zip", "200 OK", "no archive");
    for (source, why) in [
        (format!("{repo}?ref=v9"), "git failed"),
        (format!("{repo}?ref=--help"), "a ref cannot start with a dash"),
        (format!("{repo}//nowhere"), "the package has no single folder \"nowhere\""),
        (format!("{repo}?sshkey=hush"), "does not support the argument \"sshkey\""),
        (format!("git::https://me:hush@{host}/none.git"), "git failed"),
        (format!("https://me:hush@{host}/none.zip?token=hush"), "404 Not Found returned from"),
        (format!("https://{host}/outside.tgz"), "is outside the package"),
        (format!("https://{host}/broken.zip"), "Failed to download module"),
        (format!("https://{host}/page"), "only .zip and .tar.gz"),
        (format!("s3::https://{host}/m.zip"), "not with \"s3\""),
        (format!("{host}/acme/none/cloud"), "Module \"m\" (main.tf:2) cannot be found in the module registry"),
    ] {
        let said = world.get_modules(&call("m", &source, ""), false).unwrap_err();
        assert!(said.contains(why) && !said.contains("hush"), "{source}: {said}");
    }
    assert_eq!(world.get_modules(&call("m", &repo, ""), false), Ok(String::new()));
    assert_eq!(fs::read_dir(world.path("work/.terraform/modules")).unwrap().count(), 2);
}
