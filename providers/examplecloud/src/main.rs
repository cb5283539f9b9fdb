//! The provider as Terraform runs it. Terraform restarts providers, so the objects are kept in the file
//! that `EXAMPLECLOUD_FILE` names, or else in `examplecloud.json`.

use std::process::ExitCode;

use examplecloud::Cloud;

fn main() -> ExitCode {
    let file = std::env::var_os("EXAMPLECLOUD_FILE").unwrap_or_else(|| "examplecloud.json".into());
    planproof_plugin::serve(examplecloud::provider(Cloud::in_file(file)))
}
