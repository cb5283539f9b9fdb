//! What Terraform's environment variables say to every command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use planproof::{Diagnostic, Dialect};

static DIALECT: OnceLock<Dialect> = OnceLock::new();

/// Settles the process's dialect: the one that `--dialect` gave, or else the environment's.
pub fn choose_dialect(option: Option<Dialect>) -> Result<Dialect, Diagnostic> {
    planproof_lang::config::dialect_or_environment(option).map(|dialect| *DIALECT.get_or_init(|| dialect))
}

pub fn dialect() -> Dialect {
    DIALECT.get().copied().unwrap_or_default()
}

pub fn data_folder() -> PathBuf {
    std::env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty()).map_or(".terraform".into(), PathBuf::from)
}

/// Puts the words of `TF_CLI_ARGS_command`, and then those of `TF_CLI_ARGS`, at a position among the arguments.
pub fn insert_arguments(arguments: &mut Vec<OsString>, at: usize, command: &str) -> Result<(), Diagnostic> {
    for variable in ["TF_CLI_ARGS".to_owned(), format!("TF_CLI_ARGS_{command}")] {
        let unclosed = || Diagnostic::error(format!("Failed to parse {variable}"), "A quote in it is not closed.");
        let extra = shlex::split(&std::env::var(&variable).unwrap_or_default()).ok_or_else(unclosed)?;
        arguments.splice(at..at, extra.into_iter().map(OsString::from));
    }
    Ok(())
}
