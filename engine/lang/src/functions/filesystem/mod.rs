//! Functions on paths and files.

mod glob;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use planproof_model::{GoQuoted, Marks, Type, Value};
use sha2::digest::{Digest, Output};

use super::call::{Call, Outcome, failure, invalid};
use super::encoding::encode_base64;
use super::signature::{Function, Parameter, Source, string};
use crate::Host;
use crate::files::{Kind, clean};
use crate::secrecy::HIDDEN;

pub(super) const PATH: &[Parameter] = &[string("path")];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abspath", PATH, |call| Ok(path_value(&call.host.files().absolute(call.text(0).as_ref()))))
        .depends_on(Source::Surroundings),
    Function::new("basename", PATH, basename),
    Function::new("dirname", PATH, dirname),
    Function::new("file", PATH, |call| read_text(call.text(0), Marks::NONE, call.host).map(Value::from))
        .depends_on(Source::Files),
    Function::new("filebase64", PATH, |call| read(call.text(0), Marks::NONE, call.host).map(encode_base64))
        .depends_on(Source::Files),
    Function::new("fileexists", PATH, fileexists).gives_bool().depends_on(Source::Files),
    Function::new("fileset", &[string("path"), string("pattern")], fileset)
        .gives(|_| Ok(Type::set(Type::String)))
        .depends_on(Source::Files),
    Function::new("pathexpand", PATH, |call| Ok(path_value(&expand_home(call.text(0))?)))
        .depends_on(Source::Surroundings),
];

fn path_value(path: &Path) -> Value {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

fn basename(call: &Call) -> Outcome {
    let path = call.text(0);
    let without_name = if path.is_empty() { "." } else { "/" };
    Ok(path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(without_name).into())
}

fn dirname(call: &Call) -> Outcome {
    Ok(path_value(&clean(call.text(0).trim_end_matches(|c| c != '/').as_ref())))
}

fn expand_home(path: &str) -> Outcome<PathBuf> {
    let Some(rest) = path.strip_prefix('~') else {
        return Ok(path.into());
    };
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return Err(failure("cannot expand user-specific home dir"));
    }
    let home = std::env::home_dir().ok_or_else(|| failure("the home directory is not known"))?;
    Ok(clean(&home.join(rest.trim_start_matches('/'))))
}

/// A path as a message may show it.
fn shown(path: &str, marks: Marks) -> String {
    if marks.is_empty() { GoQuoted(path).to_string() } else { HIDDEN.to_owned() }
}

/// A failure to open or read a file, in Go's words.
fn io_failure(path: &str, error: &io::Error) -> String {
    let (verb, reason) = match error.kind() {
        ErrorKind::NotFound => ("open", "no such file or directory".to_owned()),
        ErrorKind::NotADirectory => ("open", "not a directory".to_owned()),
        ErrorKind::PermissionDenied => ("open", "permission denied".to_owned()),
        ErrorKind::InvalidFilename => ("open", "file name too long".to_owned()),
        ErrorKind::IsADirectory => ("read", "is a directory".to_owned()),
        _ => ("read", error.to_string()),
    };
    format!("{verb} {path}: {reason}")
}

fn located(path: &str) -> Outcome<PathBuf> {
    Ok(clean(&expand_home(path).map_err(|error| failure(format_args!("failed to expand ~: {error}")))?))
}

/// The content of a file. The marks are those of its path.
fn read(path: &str, marks: Marks, host: &dyn Host) -> Outcome<Vec<u8>> {
    let file = located(path).map_err(|error| invalid(0, error))?;
    host.files().read(&file).map_err(|error| {
        let file = if marks.is_empty() { file.to_string_lossy() } else { HIDDEN.into() };
        let message = match error.kind() {
            ErrorKind::NotFound => format!(
                "no file exists at {}; this function works only with files that are distributed as part of the \
                 configuration source code, so if this file will be created by a resource in this configuration you \
                 must instead obtain this result from an attribute of that resource",
                shown(path, marks)
            ),
            ErrorKind::IsADirectory => format!("failed to read file: {}", io_failure(&file, &error)),
            _ => io_failure(&file, &error),
        };
        invalid(0, message)
    })
}

/// The hash of the file that the first argument names. It is read in pieces, so it may have any size.
pub(super) fn digest<D: Digest>(call: &Call) -> Outcome<Output<D>> {
    let path = located(call.text(0))?;
    let failed = |error| failure(io_failure(&path.to_string_lossy(), &error));
    let (mut file, mut hash) = (call.host.files().open(&path).map_err(failed)?, D::new());
    loop {
        let piece = file.fill_buf().map_err(failed)?;
        let length = piece.len();
        if length == 0 {
            return Ok(hash.finalize());
        }
        hash.update(piece);
        file.consume(length);
    }
}

/// The text of a file. The marks are those of its path.
pub(crate) fn read_text(path: &str, marks: Marks, host: &dyn Host) -> Outcome<String> {
    String::from_utf8(read(path, marks, host)?).map_err(|_| {
        failure(format_args!(
            "contents of {} are not valid UTF-8; use the filebase64 function to obtain the Base64 encoded contents or \
             the other file functions (e.g. filemd5, filesha256) to obtain file hashing results instead",
            shown(path, marks)
        ))
    })
}

fn fileexists(call: &Call) -> Outcome {
    let file = located(call.text(0))?;
    let name = file.to_string_lossy();
    let path = GoQuoted(&name);
    match call.host.files().kind(&file) {
        None => Ok(false.into()),
        Some(Kind::File) => Ok(true.into()),
        Some(Kind::Folder) => Err(failure(format_args!("{path} is a directory, not a file"))),
        Some(Kind::Other) => Err(failure(format_args!("{path} is not a regular file"))),
    }
}

fn fileset(call: &Call) -> Outcome {
    let found = glob::find(call.host.files(), call.text(0).as_ref(), call.text(1))?;
    Ok(call.sequence(found.iter().map(|path| path_value(path))))
}
