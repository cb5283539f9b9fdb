//! Checks a package out with the `git` program, which knows the user's credentials and settings.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::environment::Environment;

pub(super) struct Checkout<'a> {
    pub url: &'a str,
    /// A branch, a tag or, without a depth, a commit.
    pub reference: Option<String>,
    pub depth: Option<String>,
    pub environment: &'a Environment,
}

impl Checkout<'_> {
    /// `folder` is absolute, and does not exist yet.
    pub fn make(&self, folder: &Path) -> Result<(), String> {
        let reference = self.reference.as_deref();
        if reference.is_some_and(|it| it.starts_with('-')) {
            return Err("a ref cannot start with a dash".into());
        }
        let depth = self.depth.as_ref().and_then(|it| it.parse::<u32>().ok()).filter(|depth| *depth > 0);
        let depth = depth.map(|depth| format!("--depth={depth}"));
        let branch = reference.filter(|_| depth.is_some()).map(|it| format!("--branch={it}"));
        run(self.git().args(["clone", "--quiet"]).args(&depth).args(&branch).args(["--", self.url]).arg(folder))?;
        if let Some(reference) = reference.filter(|_| branch.is_none()) {
            run(self.git().current_dir(folder).args(["checkout", "--quiet", reference, "--"]))?;
        }
        if folder.join(".gitmodules").exists() {
            run(self.git().current_dir(folder).args(["submodule", "update", "--init", "--recursive"]).args(&depth))?;
        }
        Ok(())
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.env_clear().envs(self.environment.texts()).stdin(Stdio::null());
        // In a hook these name the user's own repository.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(name);
        }
        git
    }
}

fn run(git: &mut Command) -> Result<(), String> {
    let done = git.output().map_err(|why| format!("git must be available and on the PATH: {why}"))?;
    let said = String::from_utf8_lossy(&done.stderr);
    if done.status.success() { Ok(()) } else { Err(format!("git failed: {}", said.trim().trim_end_matches('.'))) }
}
