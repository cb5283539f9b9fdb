//! The careful provider as Terraform runs it.

fn main() -> std::process::ExitCode {
    planproof_plugin::serve(genesys::provider())
}
