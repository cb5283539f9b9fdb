//! The first build of the README's test, in a new crate.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use planproof_fixtures::Result;
use tempfile::TempDir;

use crate::measure::{Samples, crate_folder};

/// The build, and how many crates the new one depends on. They are in the versions that the workspace has fetched.
pub fn measure() -> Result<(Samples, usize)> {
    let (workspace, folder) = (crate_folder().join(".."), TempDir::new()?);
    let readme = fs::read_to_string(workspace.join("README.md"))?;
    let test = readme.split("```").find_map(|block| block.strip_prefix("rust,test_harness"));
    let manifest = format!(
        "[package]\nname = \"readme\"\nedition = \"2024\"\n\n[dependencies]\nplanproof.path = {:?}\nplanproof-sdk.path = {:?}\n",
        workspace.join("engine/core"),
        workspace.join("providers/sdk"),
    );
    fs::create_dir(folder.path().join("tests"))?;
    fs::write(folder.path().join("tests/queue.rs"), test.ok_or("the README has no test")?)?;
    fs::write(folder.path().join("Cargo.toml"), manifest)?;
    fs::copy(workspace.join("Cargo.lock"), folder.path().join("Cargo.lock"))?;

    let cargo = |arguments: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["--offline", "--quiet"]).args(arguments.split(' ')).current_dir(folder.path());
        cargo.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, folder.path().join("target"))));
        cargo
    };
    let tree = Samples::default().run(&mut cargo("tree --prefix none"))?;
    let crates: BTreeSet<_> = tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)")).collect();
    let build = Samples::of(1, &mut cargo("test --no-run"))?;
    Samples::default().run(&mut cargo("test"))?;
    Ok((build, crates.len()))
}
