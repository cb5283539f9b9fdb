//! Which member serves what, and whether the members can be combined at all.

use std::collections::BTreeSet;
use std::sync::Arc;

use planproof_model::address::Mode;
use planproof_model::schema::{Block, Capabilities, Member, ProviderSchema, Schema};
use planproof_model::{Diagnostic, Diagnostics, Path, Text};

/// A kind of thing that a provider serves by name.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Block(Mode),
    Function,
    StateStore,
}

impl Kind {
    pub const RESOURCE: Self = Self::Block(Mode::Managed);
    pub const DATA: Self = Self::Block(Mode::Data);
    pub const EPHEMERAL: Self = Self::Block(Mode::Ephemeral);
    pub const LIST: Self = Self::Block(Mode::List);
    pub const ACTION: Self = Self::Block(Mode::Action);
    const ALL: [Self; 7] =
        [Self::RESOURCE, Self::DATA, Self::EPHEMERAL, Self::LIST, Self::ACTION, Self::Function, Self::StateStore];

    fn noun(self) -> &'static str {
        match self {
            Self::Block(Mode::Managed) => "resource type",
            Self::Block(Mode::Data) => "data source type",
            Self::Block(Mode::Ephemeral) => "ephemeral resource type",
            Self::Block(Mode::List) => "list resource type",
            Self::Block(Mode::Action) => "action type",
            Self::Block(_) => "type",
            Self::Function => "function",
            Self::StateStore => "state store type",
        }
    }

    fn names(self, schema: &ProviderSchema) -> Vec<&Text> {
        match self {
            Self::Block(mode) => schema.of(mode).names().collect(),
            Self::Function => schema.functions.keys().collect(),
            Self::StateStore => schema.state_stores.names().collect(),
        }
    }

    fn is_in(self, schema: &ProviderSchema, name: &str) -> bool {
        match self {
            Self::Block(mode) => schema.of(mode).contains(name),
            Self::Function => schema.functions.contains_key(name),
            Self::StateStore => schema.state_stores.contains(name),
        }
    }
}

pub(super) struct Routes {
    pub members: Vec<Arc<ProviderSchema>>,
    pub combined: Arc<ProviderSchema>,
}

impl Routes {
    pub fn new(members: Vec<Arc<ProviderSchema>>) -> Result<Self, Diagnostics> {
        let mut problems: Diagnostics = Kind::ALL.into_iter().flat_map(|kind| served_twice(kind, &members)).collect();
        problems.extend(disagreements("provider", members.iter().map(|member| Some(&member.provider))));
        problems.extend(disagreements("provider meta", members.iter().map(|member| member.provider_meta.as_ref())));
        if !problems.is_empty() {
            return Err(problems);
        }
        Ok(Self { combined: Arc::new(combine(&members)), members })
    }

    /// The position of the member that serves a name.
    pub fn find(&self, kind: Kind, name: &str) -> Result<usize, Diagnostic> {
        self.members.iter().position(|schema| kind.is_in(schema, name)).ok_or_else(|| {
            let noun = kind.noun();
            Diagnostic::error(format!("Unknown {noun}"), format!("No provider in the mux serves the {noun} {name:?}."))
        })
    }
}

fn combine(members: &[Arc<ProviderSchema>]) -> ProviderSchema {
    let mut combined = members.first().map(|first| ProviderSchema::clone(first)).unwrap_or_default();
    for member in members.iter().skip(1) {
        combined.provider_meta = combined.provider_meta.or_else(|| member.provider_meta.clone());
        combined.resources.extend(&member.resources);
        combined.data_sources.extend(&member.data_sources);
        combined.ephemeral_resources.extend(&member.ephemeral_resources);
        combined.list_resources.extend(&member.list_resources);
        combined.actions.extend(&member.actions);
        combined.state_stores.extend(&member.state_stores);
        combined.functions.extend(member.functions.clone());
    }
    let abilities =
        || members.iter().filter(|member| member.resources.names().next().is_some()).map(|member| member.capabilities);
    // The engine generates configuration itself unless the provider can for every resource.
    let capabilities = Capabilities::default()
        .plan_destroy(abilities().any(|can| can.plan_destroy))
        .move_resource_state(abilities().any(|can| can.move_resource_state))
        .generate_resource_config(abilities().all(|can| can.generate_resource_config));
    combined.capabilities(capabilities)
}

fn refusal(detail: String) -> Diagnostic {
    Diagnostic::error("Invalid Provider Server Combination", detail)
}

fn served_twice(kind: Kind, members: &[Arc<ProviderSchema>]) -> impl Iterator<Item = Diagnostic> {
    let mut seen = BTreeSet::new();
    let repeated = members.iter().flat_map(move |member| kind.names(member)).filter(move |name| !seen.insert(*name));
    repeated.map(move |name| refusal(format!("The {} {name:?} is served by more than one provider.", kind.noun())))
}

/// Compares each member that has this schema with the first that does.
fn disagreements<'a>(what: &str, schemas: impl Iterator<Item = Option<&'a Schema>>) -> Vec<Diagnostic> {
    let mut outlines = (1..).zip(schemas).filter_map(|(number, schema)| Some((number, outline(schema?))));
    let Some((first, expected)) = outlines.next() else {
        return Vec::new();
    };
    let disagreement = |(number, actual): (usize, BTreeSet<String>)| {
        let sign = |line| if expected.contains(line) { '-' } else { '+' };
        let lines: Vec<String> =
            expected.symmetric_difference(&actual).map(|line| format!("{} {line}", sign(line))).collect();
        refusal(format!("Providers {first} (-) and {number} (+) have different {what} schemas:\n{}", lines.join("\n")))
    };
    outlines.filter(|(_, actual)| *actual != expected).map(disagreement).collect()
}

/// One line for each thing that must agree. Validators and block counts may differ, as in Go's mux.
fn outline(schema: &Schema) -> BTreeSet<String> {
    let mut lines = BTreeSet::from([format!("version {}", schema.version)]);
    outline_block(&schema.block, &Path::root(), &mut lines);
    lines
}

fn outline_block(block: &Block, path: &Path, lines: &mut BTreeSet<String>) {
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
