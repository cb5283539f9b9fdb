//! The provisioners that are built into Terraform: what each takes, and running `local-exec`.

mod local_exec;
mod process;

use std::sync::LazyLock;

pub(crate) use local_exec::LocalExec;
use planproof_lang::config::ProvisionerKind;
use planproof_model::schema::{Attribute, Block};
use planproof_model::{Diagnostic, Type, Value};

fn block(required: Option<&str>, optional: &[(&[&str], Type)]) -> Block {
    let optional =
        optional.iter().flat_map(|(names, ty)| names.iter().map(|name| (*name, Attribute::new(ty.clone()).optional())));
    let required = required.map(|name| (name, Attribute::new(Type::String).required()));
    optional.chain(required).fold(Block::new(), |block, (name, attribute)| block.with(name, attribute))
}

/// The arguments of a `provisioner` block.
pub(crate) fn schema(kind: &ProvisionerKind) -> &'static Block {
    static LOCAL_EXEC: LazyLock<Block> = LazyLock::new(|| {
        let optional: [(&[&str], Type); 4] = [
            (&["working_dir"], Type::String),
            (&["interpreter"], Type::list(Type::String)),
            (&["environment"], Type::map(Type::String)),
            (&["quiet"], Type::Bool),
        ];
        block(Some("command"), &optional)
    });
    static REMOTE_EXEC: LazyLock<Block> = LazyLock::new(|| {
        block(None, &[(&["script"], Type::String), (&["inline", "scripts"], Type::list(Type::String))])
    });
    static FILE: LazyLock<Block> =
        LazyLock::new(|| block(Some("destination"), &[(&["source", "content"], Type::String)]));
    static UNKNOWN: LazyLock<Block> = LazyLock::new(Block::new);
    match kind {
        ProvisionerKind::LocalExec => &LOCAL_EXEC,
        ProvisionerKind::RemoteExec => &REMOTE_EXEC,
        ProvisionerKind::File => &FILE,
        ProvisionerKind::Plugin(_) => &UNKNOWN,
    }
}

/// The arguments of a `connection` block, for SSH and WinRM alike.
pub(crate) static CONNECTION: LazyLock<Block> = LazyLock::new(|| {
    let texts = "type user password timeout script_path target_platform private_key certificate host_key \
        agent_identity cacert proxy_scheme proxy_host proxy_user_name proxy_user_password bastion_host bastion_host_key \
        bastion_user bastion_password bastion_private_key bastion_certificate";
    let optional: [(&[&str], Type); 3] = [
        (&texts.split(' ').collect::<Vec<_>>(), Type::String),
        (&["port", "proxy_port", "bastion_port"], Type::Number),
        (&["agent", "https", "insecure", "use_ntlm"], Type::Bool),
    ];
    block(Some("host"), &optional)
});

/// Holds a decoded block to the rules that its schema cannot state.
pub(crate) fn validate(kind: &ProvisionerKind, config: &Value) -> Result<(), Diagnostic> {
    let given = |names: &[&str]| names.iter().filter(|name| config.get(name).is_some_and(|it| !it.is_null())).count();
    match (kind, given(&["inline", "script", "scripts", "source", "content"])) {
        (ProvisionerKind::LocalExec | ProvisionerKind::Plugin(_), _) | (_, 1) => Ok(()),
        (ProvisionerKind::RemoteExec, _) => Err(Diagnostic::error(
            "Invalid remote-exec provisioner configuration",
            "Only one of \"inline\", \"script\", or \"scripts\" must be set",
        )),
        (ProvisionerKind::File, 0) => Err(Diagnostic::error("Must provide one of 'source' or 'content'", "")),
        (ProvisionerKind::File, _) => Err(Diagnostic::error("Cannot set both 'source' and 'content'", "")),
    }
}
