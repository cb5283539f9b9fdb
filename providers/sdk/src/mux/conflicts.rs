//! What keeps providers from being served as one.

use std::sync::Arc;

use planproof_model::schema::{Block, Member, ProviderSchema, Schema};
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostic, Diagnostics, Path};

use super::routes::Kind;

pub(super) fn conflicts(members: &[Arc<ProviderSchema>]) -> Diagnostics {
    let mut conflicts: Diagnostics = Kind::ALL.into_iter().flat_map(|kind| served_twice(kind, members)).collect();
    conflicts.extend(disagreements("provider", members.iter().map(|member| Some(&member.provider))));
    conflicts.extend(disagreements("provider meta", members.iter().map(|member| member.provider_meta.as_ref())));
    conflicts
}

fn refusal(detail: String) -> Diagnostic {
    Diagnostic::error("Invalid Provider Server Combination", detail)
}

fn served_twice(kind: Kind, members: &[Arc<ProviderSchema>]) -> impl Iterator<Item = Diagnostic> {
    let mut seen = SortedSet::new();
    let repeated = members.iter().flat_map(move |member| kind.names(member)).filter(move |name| !seen.insert(*name));
    repeated.map(move |name| refusal(format!("The {} {name:?} is served by more than one provider.", kind.noun())))
}

/// Compares each member that has this schema with the first that does.
fn disagreements<'a>(what: &str, schemas: impl Iterator<Item = Option<&'a Schema>>) -> Vec<Diagnostic> {
    let mut outlines = (1..).zip(schemas).filter_map(|(number, schema)| Some((number, outline(schema?))));
    let Some((first, expected)) = outlines.next() else {
        return Vec::new();
    };
    let disagreement = |(number, actual): (usize, SortedSet<String>)| {
        let sign = |line| if expected.contains(line) { '-' } else { '+' };
        let all: SortedSet<_> = expected.iter().chain(&actual).collect();
        let differing = all.into_iter().filter(|line| expected.contains(*line) != actual.contains(*line));
        let lines: Vec<String> = differing.map(|line| format!("{} {line}", sign(line))).collect();
        refusal(format!("Providers {first} (-) and {number} (+) have different {what} schemas:\n{}", lines.join("\n")))
    };
    outlines.filter(|(_, actual)| *actual != expected).map(disagreement).collect()
}

/// One line for each thing that must agree. Validators and block counts may differ, as in Go's mux.
fn outline(schema: &Schema) -> SortedSet<String> {
    let mut lines = SortedSet::from([format!("version {}", schema.version)]);
    outline_block(&schema.block, &Path::root(), &mut lines);
    lines
}

fn outline_block(block: &Block, path: &Path, lines: &mut SortedSet<String>) {
    for (name, member) in block.members() {
        let path = path.clone().attr(name.clone());
        let mut facts = vec![member.ty().to_string()];
        match member {
            Member::Block(_) => facts.push("block".into()),
            Member::Attribute(attribute) => {
                let flags = [
                    (attribute.required, "required"),
                    (attribute.optional, "optional"),
                    (attribute.computed, "computed"),
                    (attribute.sensitive, "sensitive"),
                    (attribute.write_only, "write-only"),
                    (attribute.deprecated.is_some(), "deprecated"),
                ];
                facts.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned()));
                if attribute.nested.is_none() && !attribute.ty.is_primitive() {
                    facts.extend(serde_json::to_string(&attribute.ty));
                }
                facts.extend(
                    (!attribute.description.is_empty()).then(|| format!("described as {:?}", attribute.description)),
                );
            }
        }
        lines.insert(format!("{path}: {}", facts.join(", ")));
        if let Some(nested) = member.nested() {
            outline_block(&nested.block, &path, lines);
        }
    }
}
