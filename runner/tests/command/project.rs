//! A folder to run the command in.

use std::process::Command;

use tempfile::TempDir;

pub struct Project(pub TempDir);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_planproof"));
        command.args(arguments.split(' ')).current_dir(&self.0).env_clear();
        command
    }
}

/// Requires an exit status, and returns all that was printed.
#[track_caller]
pub fn expect_exit(command: &mut Command, status: i32) -> String {
    let done = command.output().unwrap();
    let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
    assert_eq!(done.status.code(), Some(status), "{printed}");
    printed
}
