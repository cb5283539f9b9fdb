//! What is gathered over a whole `go test` run, when an environment variable says where to.

pub mod examples;
pub mod legacy;

use std::env;
use std::path::PathBuf;

/// The path in a variable. Commands run in temporary folders, so a relative one starts where the tests do.
fn destination(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).filter(|path| !path.is_empty())?;
    Some(PathBuf::from(env::var_os("PWD").unwrap_or_default()).join(path))
}
