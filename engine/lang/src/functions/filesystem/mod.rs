//! Functions on paths and files.

mod glob;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use planproof_model::{GoQuoted, Type, Value};

use super::call::{Call, Outcome, failure, invalid};
use super::encoding::encode_base64;
use super::signature::{Function, Parameter, Source, string};
use crate::files::{Kind, clean};

pub(super) const PATH: &[Parameter] = &[string("path")];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abspath", PATH, |call| Ok(path_value(&call.host.files().absolute(call.text(0).as_ref()))))
        .depends_on(Source::Surroundings),
    Function::new("basename", PATH, basename),
    Function::new("dirname", PATH, dirname),
    Function::new("file", PATH, file).depends_on(Source::Files),
    Function::new("filebase64", PATH, |call| read(call).map(encode_base64)).depends_on(Source::Files),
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

/// The content of the file that the first argument names.
pub(super) fn read(call: &Call) -> Outcome<Vec<u8>> {
    let path = GoQuoted(call.text(0));
    call.host.files().read(&clean(&expand_home(path.0)?)).map_err(|error| match error.kind() {
        ErrorKind::NotFound => invalid(
            0,
            format_args!(
                "no file exists at {path}; this function works only with files that are part of the configuration, so take the content of a file that a resource creates from that resource's attributes"
            ),
        ),
        _ => invalid(0, format_args!("failed to read {path}: {error}")),
    })
}

fn file(call: &Call) -> Outcome {
    String::from_utf8(read(call)?).map(Value::from).map_err(|_| {
        let path = GoQuoted(call.text(0));
        failure(format_args!(
            "contents of {path} are not valid UTF-8; use filebase64 to read the file, or filesha256 to hash it"
        ))
    })
}

fn fileexists(call: &Call) -> Outcome {
    let path = GoQuoted(call.text(0));
    match call.host.files().kind(&clean(&expand_home(path.0)?)) {
        None => Ok(false.into()),
        Some(Kind::File) => Ok(true.into()),
        Some(Kind::Folder) => Err(invalid(0, format_args!("{path} is a directory, not a file"))),
        Some(Kind::Other) => Err(invalid(0, format_args!("{path} is not a regular file"))),
    }
}

fn fileset(call: &Call) -> Outcome {
    let found = glob::find(call.host.files(), call.text(0).as_ref(), call.text(1))?;
    Ok(call.sequence(found.iter().map(|path| path_value(path))))
}
