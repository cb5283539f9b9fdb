//! `.terraform.lock.hcl`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use planproof_lang::files::Disk;
use planproof_lang::syntax::{Block, parse_body, read_source};
use planproof_lang::{Expr, evaluate_constant};
use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics, Dialect, HclQuoted, Span};

use crate::request::is_well_formed;
use crate::version::{Constraints, Version, parse_version};

const NAME: &str = ".terraform.lock.hcl";
const HEADER: &str =
    "# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future updates.\n";

pub type Locks = BTreeMap<ProviderSource, Lock>;

#[derive(Clone)]
pub struct Lock {
    pub version: Version,
    pub constraints: Constraints,
    pub hashes: BTreeSet<String>,
}

/// The constraints are only a note, so a change in them alone is no reason to write the file.
impl PartialEq for Lock {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version && self.hashes == other.hashes
    }
}

/// A missing file locks nothing.
pub fn read(folder: &Path) -> Result<Locks, Diagnostics> {
    let mut locks = Locks::new();
    if !folder.join(NAME).exists() {
        return Ok(locks);
    }
    let body = parse_body(&read_source(&Disk::new(folder), NAME.as_ref())?)?;
    if let Some(attribute) = body.attributes.first() {
        return Err(unsupported_argument(&attribute.name, &attribute.name_span).into());
    }
    // Terraform reserves `module` blocks for a later version, and passes over them.
    for block in body.blocks.iter().filter(|block| block.type_name != "module") {
        let provider = address(block)?;
        if locks.insert(provider.clone(), lock(&provider, block)?).is_some() {
            let detail = format!("This lockfile already declared a lock for provider {provider}.");
            return Err(Diagnostic::error("Duplicate provider lock", detail).at(&block.span).into());
        }
    }
    Ok(locks)
}

/// OpenTofu takes over the version that Terraform locked for one of HashiCorp's providers, whose builds it has too.
pub fn selection(locks: &Locks, provider: &ProviderSource) -> Option<Lock> {
    let inherited = || {
        let original = Dialect::Terraform.implied_provider(&provider.name);
        let lock = locks.get(&original).filter(|_| *provider == Dialect::OpenTofu.implied_provider(&provider.name))?;
        Some(Lock { hashes: BTreeSet::new(), ..lock.clone() })
    };
    locks.get(provider).cloned().or_else(inherited)
}

fn unsupported_argument(name: &str, span: &Span) -> Diagnostic {
    Diagnostic::error("Unsupported argument", format!("An argument named {name:?} is not expected here.")).at(span)
}

fn unsupported_block(block: &Block) -> Diagnostic {
    let detail = format!("Blocks of type {:?} are not expected here.", block.type_name);
    Diagnostic::error("Unsupported block type", detail).at(&block.type_span)
}

fn address(block: &Block) -> Result<ProviderSource, Diagnostic> {
    if block.type_name != "provider" {
        return Err(unsupported_block(block));
    }
    let text = if let [label] = &block.labels[..] { label.text.as_str() } else { "" };
    let (summary, detail) = match ProviderSource::parse(text).filter(|it| is_well_formed(it) && !it.is_builtin()) {
        Some(provider) if provider.to_string() == text => return Ok(provider),
        Some(provider) => (
            "Non-normalized provider source address",
            format!(
                "The provider source address for this provider lock must be written as \"{provider}\", the \
                 fully-qualified and normalized form."
            ),
        ),
        None => (
            "Invalid provider source address",
            "The provider source address for a provider lock must be a valid, fully-qualified address of the form \
             \"hostname/namespace/type\"."
                .into(),
        ),
    };
    Err(Diagnostic::error(summary, detail).at(&block.span))
}

fn lock(provider: &ProviderSource, block: &Block) -> Result<Lock, Diagnostics> {
    if let Some(inner) = block.body.blocks.first() {
        return Err(unsupported_block(inner).into());
    }
    let (mut version, mut constraints, mut hashes) = (None, Constraints::default(), BTreeSet::new());
    for attribute in &block.body.attributes {
        let refuse = |summary: &str, detail: String| Diagnostic::error(summary, detail).at(attribute.expr.span());
        match attribute.name.as_str() {
            "version" => {
                let refuse = |fault: String| {
                    let detail = format!("The selected version number for provider {provider} {fault}.");
                    refuse("Invalid provider version number", detail)
                };
                let text = text(&attribute.expr)?;
                let parsed = parse_version(&text).map_err(|why| refuse(format!("is invalid: {why}")))?;
                if parsed.to_string() != text {
                    return Err(refuse(format!("must be written in normalized form: \"{parsed}\"")).into());
                }
                version = Some(parsed);
            }
            "constraints" => {
                let refuse = |fault: String| {
                    let detail = format!("The recorded version constraints for provider {provider} {fault}.");
                    refuse("Invalid provider version constraints", detail)
                };
                let text = text(&attribute.expr)?;
                constraints.add(&text).map_err(|why| refuse(format!("are invalid: {why}")))?;
                if constraints.to_string() != text {
                    return Err(refuse(format!("must be written in normalized form: \"{constraints}\"")).into());
                }
            }
            "hashes" => {
                let items = attribute.expr.as_tuple().filter(|items| !items.is_empty()).ok_or_else(|| {
                    let detail = "The \"hashes\" argument must either be omitted or contain at least one hash value.";
                    refuse("Invalid provider hash set", detail.into())
                })?;
                hashes = items.iter().map(hash).collect::<Result<_, _>>()?;
            }
            other => return Err(unsupported_argument(other, &attribute.name_span).into()),
        }
    }
    let version = version.ok_or_else(|| {
        let detail = "A provider lock block must contain a \"version\" argument.";
        Diagnostic::error("Missing required argument", detail).at(&block.span)
    })?;
    Ok(Lock { version, constraints, hashes })
}

fn hash(expr: &Expr) -> Result<String, Diagnostics> {
    let text = text(expr)?;
    if text.find(':').is_some_and(|at| at > 0) {
        return Ok(text);
    }
    let detail = format!(
        "Cannot interpret {text:?} as a provider hash: hash string must start with a scheme keyword followed by a \
         colon."
    );
    Err(Diagnostic::error("Invalid provider hash string", detail).at(expr.span()).into())
}

fn text(expr: &Expr) -> Result<String, Diagnostics> {
    let refuse = || Diagnostic::error("Unsuitable value type", "Unsuitable value: string required").at(expr.span());
    Ok(evaluate_constant(expr)?.as_str().ok_or_else(refuse)?.to_owned())
}

/// Replaces the file in one step.
pub fn write(folder: &Path, locks: &Locks) -> io::Result<()> {
    let mut text = HEADER.to_owned();
    for (provider, Lock { version, constraints, hashes }) in locks {
        text += &format!("\nprovider \"{provider}\" {{\n");
        text += &match constraints.is_empty() {
            true => format!("  version = \"{version}\"\n"),
            false => format!("  version     = \"{version}\"\n  constraints = \"{constraints}\"\n"),
        };
        if !hashes.is_empty() {
            let lines: String = hashes.iter().map(|hash| format!("    {},\n", HclQuoted(hash))).collect();
            text += &format!("  hashes = [\n{lines}  ]\n");
        }
        text += "}\n";
    }
    crate::public_file::write(&folder.join(NAME), text.as_bytes())
}
