//! A home folder, working folders in it, and a server that is the registry of the one provider, `acme/cloud`.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_install::{Environment, Options, Request, install_in, installed_in, platform, selections};
use planproof_lang::{config, files::Disk};
use planproof_model::Diagnostics;
use planproof_model::address::ProviderSource;
use serde_json::json;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::server::Server;

pub const LOCK: &str = "work/.terraform.lock.hcl";
pub const EXECUTABLE: &str = "terraform-provider-cloud_v1";

pub struct World {
    pub home: TempDir,
    pub server: Server,
    pub provider: ProviderSource,
    pub environment: Environment,
    pub options: Options,
    pub stored: Vec<ProviderSource>,
    pub attached: Vec<ProviderSource>,
}

impl World {
    pub fn new() -> Self {
        Self::around(Server::start(|_| {}))
    }

    pub fn around(server: Server) -> Self {
        let home = TempDir::new().unwrap();
        let provider = ProviderSource::parse(&format!("{}/acme/cloud", server.host)).unwrap();
        let environment = Environment::default()
            .with("HOME", home.path())
            .with("XDG_DATA_DIRS", home.path().join("shared"))
            .with("SSL_CERT_DIR", home.path().join("none"))
            .with("SSL_CERT_FILE", home.path().join("root.pem"));
        let (options, stored, attached) = Default::default();
        let world = Self { home, server, provider, environment, options, stored, attached };
        world.write("root.pem", &world.server.certificate);
        world.server.page("/.well-known/terraform.json", "200 OK", r#"{"providers.v1": "/v1/"}"#);
        world.require("");
        world
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn set(&mut self, variable: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.environment = self.environment.clone().with(variable, value);
    }

    pub fn requirement(&self, constraint: &str) -> String {
        let version = if constraint.is_empty() { String::new() } else { format!(", version = {constraint:?}") };
        let entry = format!("cloud = {{ source = \"{}\"{version} }}", self.provider);
        format!("terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n")
    }

    pub fn require(&self, constraint: &str) {
        self.write("work/main.tf", self.requirement(constraint));
    }

    pub fn methods(&self, methods: &str) {
        self.write(".terraformrc", format!("provider_installation {{\n{methods}\n}}\n"));
    }

    /// Each executable holds its version as text.
    pub fn unpacked(&self, root: &str, version: &str) -> String {
        let name = format!("{root}/{}/{version}/{}/{EXECUTABLE}", self.provider, platform());
        self.write(&name, version);
        name
    }

    /// Offers the archive as the only release, at `/v1` as a registry and at `/mirror` as a mirror.
    pub fn publish(&self, version: &str, archive: &[u8]) {
        let (ours, sum) = (platform(), sha256(archive));
        let (os, arch) = ours.split_once('_').unwrap();
        let json = |path: &str, body: serde_json::Value| self.server.page(path, "200 OK", body.to_string());
        self.server.page("/files/cloud.zip", "200 OK", archive);
        self.server.page("/files/SUMS", "200 OK", format!("{}  other.zip\n{sum}  cloud.zip\n", sha256(b"other")));
        json("/v1/acme/cloud/versions", json!({ "versions": [{ "version": version }], "warnings": null }));
        json(
            &format!("/v1/acme/cloud/{version}/download/{os}/{arch}"),
            json!({
                "protocols": ["5.0"], "os": os, "arch": arch, "filename": "cloud.zip", "shasum": sum,
                "download_url": "/files/cloud.zip?signature=hush", "shasums_url": "/files/SUMS",
            }),
        );
        json(&format!("/mirror/{}/index.json", self.provider), json!({ "versions": { version: {} } }));
        self.mirror_hash(version, &format!("zh:{sum}"));
    }

    pub fn mirror_hash(&self, version: &str, hash: &str) {
        let release = json!({ "archives": { platform(): { "url": "../../../../files/cloud.zip", "hashes": [hash] } } });
        self.server.page(&format!("/mirror/{}/{version}.json", self.provider), "200 OK", release.to_string());
    }

    pub fn use_network_mirror(&self) {
        self.methods(&format!("network_mirror {{\n url = \"https://{}/mirror/\"\n}}", self.server.host));
    }

    fn ask<T>(&self, folder: &Path, call: impl FnOnce(&Request) -> T) -> T {
        let config = config::load(Arc::new(Disk::new(folder)), &Default::default()).unwrap();
        let [stored, attached] = [&self.stored, &self.attached].map(|it| it.iter().cloned().collect());
        call(&Request { folder, config: &config, stored, attached })
    }

    /// All that was said, as `Err` if there was an error.
    pub fn init_in(&self, folder: &str) -> Result<String, String> {
        let mut said = String::new();
        let mut say = |line: &str| said += &format!("{line}\n");
        let diagnostics = self.ask(&self.path(folder), |it| install_in(&self.environment, it, &self.options, &mut say));
        said += &words(&diagnostics);
        if diagnostics.has_errors() { Err(said) } else { Ok(said) }
    }

    pub fn init(&self) -> Result<String, String> {
        self.init_in("work")
    }

    /// The warnings, and then the content of the executable that a later command would run.
    pub fn installed(&self) -> Result<String, String> {
        let mut warnings = Diagnostics::new();
        let found = self.ask(&self.path("work"), |it| installed_in(&self.environment, it, &mut warnings));
        let texts = found.map_err(|errors| words(&errors))?.into_values().map(|it| fs::read_to_string(it).unwrap());
        Ok(words(&warnings) + &texts.collect::<String>())
    }

    pub fn selected(&self) -> Option<String> {
        selections(&self.path("work")).remove(&self.provider)
    }
}

pub fn words(diagnostics: &Diagnostics) -> String {
    diagnostics.iter().map(|it| format!("{}: {}\n", it.summary, it.detail)).collect()
}

pub fn sha256(bytes: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        writer.start_file(*name, SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn package(text: &str) -> Vec<u8> {
    archive(&[(EXECUTABLE, text)])
}

#[track_caller]
pub fn has(text: String, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
