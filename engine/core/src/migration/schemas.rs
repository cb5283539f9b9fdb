//! The changes between two schemas that users would notice.

use planproof_model::address::Mode;
use planproof_model::schema::{Attribute, Block, Member, Nested, ProviderSchema, Schema, Schemas};
use planproof_model::{Diagnostic, Diagnostics, Path, Severity};

/// Each kind of type, with what its name starts with in a finding.
const MODES: [(Mode, &str); 5] = [
    (Mode::Managed, ""),
    (Mode::Data, "data."),
    (Mode::Ephemeral, "ephemeral."),
    (Mode::List, "list."),
    (Mode::Action, "action."),
];

/// Whether a schema has a type, an attribute or a function, named as a finding would name it.
pub(super) fn has_subject(schema: &ProviderSchema, subject: &str) -> bool {
    let kinds = MODES.map(|(mode, prefix)| (prefix, schema.of(mode)));
    let in_types = kinds.into_iter().chain([("state_store.", &schema.state_stores)]).any(|(prefix, types)| {
        let Some(rest) = subject.strip_prefix(prefix) else { return false };
        let (name, path) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        types.get(name).is_some_and(|it| has_path(&it.block, path))
    });
    in_types
        || subject.strip_prefix("provider").is_some_and(|path| has_path(&schema.provider.block, path))
        || subject.strip_prefix("function.").is_some_and(|name| schema.functions.contains_key(name))
}

/// What lies within an attribute's value is not checked.
fn has_path(block: &Block, path: &str) -> bool {
    let Some(path) = path.strip_prefix('.') else { return path.is_empty() || path.starts_with('[') };
    let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    block.get(name).is_some_and(|member| member.nested().is_none_or(|nested| has_path(&nested.block, rest)))
}

/// Errors for what breaks configurations or states that work today, and warnings for what may.
pub(super) fn compare(old: &ProviderSchema, new: &ProviderSchema) -> Diagnostics {
    let mut found = Comparison { subject: "provider".into(), path: Path::root(), all: Diagnostics::new() };
    found.block(&old.provider.block, &new.provider.block);
    for (mode, prefix) in MODES {
        found.types(prefix, old.of(mode), new.of(mode));
    }
    found.types("state_store.", &old.state_stores, &new.state_stores);
    for (name, old) in &old.functions {
        found.subject = format!("function.{name}");
        let signature = |it: &planproof_model::schema::Function| {
            let parameters: Vec<_> = it.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
            (parameters, it.variadic.as_ref().map(|parameter| parameter.ty.clone()), it.returns.clone())
        };
        match new.functions.get(name) {
            None => found.error("Function removed", "is gone"),
            Some(new) if signature(old) != signature(new) => {
                found.error("Function changed", "takes or returns other types")
            }
            Some(_) => {}
        }
    }
    found.all
}

struct Comparison {
    subject: String,
    path: Path,
    all: Diagnostics,
}

impl Comparison {
    fn report(&mut self, severity: Severity, summary: &str, change: &str) {
        let finding = Diagnostic::new(severity, summary, format!("{}{} {change}.", self.subject, self.path));
        self.all.push(finding.with_address(&self.subject).with_path(self.path.clone()));
    }

    fn error(&mut self, summary: &str, change: &str) {
        self.report(Severity::Error, summary, change);
    }

    fn types(&mut self, prefix: &str, old: &Schemas, new: &Schemas) {
        for (name, old) in old.iter() {
            self.subject = format!("{prefix}{name}");
            match new.get(name) {
                Some(new) => self.schema(old, new),
                None => self.error("Type removed", "is gone"),
            }
        }
    }

    fn schema(&mut self, old: &Schema, new: &Schema) {
        if new.version < old.version {
            let change = format!(
                "went from version {} to {}, so Terraform refuses its stored objects",
                old.version, new.version
            );
            self.error("Schema version lowered", &change);
        }
        match (&old.identity, &new.identity) {
            (Some(_), None) => self.error("Identity removed", "no longer has an identity"),
            (Some(old), Some(new)) if new.version <= old.version && old.block.ty() != new.block.ty() => {
                self.error("Identity changed", "has another identity without a higher identity version");
            }
            _ => {}
        }
        self.block(&old.block, &new.block);
    }

    fn block(&mut self, old: &Block, new: &Block) {
        for (name, member) in old.members() {
            self.path.push(name.as_str().into());
            match (member, new.get(name)) {
                (_, None) if name == "id" && self.path.len() == 1 => {
                    self.error(
                        "Attribute removed",
                        "is gone: SDKv2 adds it by itself, but the Framework must declare it",
                    );
                }
                (_, None) => self.error("Attribute removed", "is gone"),
                (Member::Block(_), Some(Member::Attribute(_))) => {
                    self.error(
                        "Block turned into an attribute",
                        &format!("must now be written `{name} = ...` instead of `{name} {{ ... }}`"),
                    );
                }
                (Member::Attribute(_), Some(Member::Block(_))) => {
                    self.error(
                        "Attribute turned into a block",
                        &format!("must now be written `{name} {{ ... }}` instead of `{name} = ...`"),
                    );
                }
                (Member::Block(old), Some(Member::Block(new))) => self.nested(old, new),
                (Member::Attribute(old), Some(Member::Attribute(new))) => self.attribute(name, old, new),
            }
            self.path.pop();
        }
        for (name, member) in new.members().iter().filter(|(name, _)| old.get(name).is_none()) {
            if matches!(
                member,
                Member::Attribute(Attribute { required: true, .. }) | Member::Block(Nested { min_items: 1.., .. })
            ) {
                self.path.push(name.as_str().into());
                self.error("Required attribute added", "is new, and existing configurations lack it");
                self.path.pop();
            }
        }
    }

    fn nested(&mut self, old: &Nested, new: &Nested) {
        if old.nesting != new.nesting {
            self.error(
                "Type changed",
                &format!("was nested as {:?}, and is now nested as {:?}", old.nesting, new.nesting),
            );
        } else if new.min_items > old.min_items || (new.max_items != 0 && !(1..=new.max_items).contains(&old.max_items))
        {
            self.error("Block limits narrowed", "allows fewer numbers of blocks than it did");
        }
        self.block(&old.block, &new.block);
    }

    fn attribute(&mut self, name: &str, old: &Attribute, new: &Attribute) {
        match (&old.nested, &new.nested) {
            (Some(old), Some(new)) => self.nested(old, new),
            _ if old.ty == new.ty => {}
            _ if old.ty.to_string() == new.ty.to_string() => {
                self.error("Type changed", &format!("is another kind of {}", new.ty))
            }
            _ => self.error("Type changed", &format!("was {}, and is now {}", old.ty, new.ty)),
        }
        // SDKv2 declares `id` optional, though setting it never worked.
        let was_settable = (old.required || old.optional) && !(name == "id" && old.computed && self.path.len() == 1);
        let changes = [
            (!old.required && new.required, Severity::Error, "is now required"),
            (was_settable && !new.required && !new.optional, Severity::Error, "can no longer be configured"),
            (old.sensitive && !new.sensitive, Severity::Error, "is no longer sensitive, so its value will be shown"),
            (!old.write_only && new.write_only, Severity::Error, "is now write-only, so references to it give null"),
            (
                old.write_only && !new.write_only,
                Severity::Error,
                "is no longer write-only, so its value will be stored",
            ),
            (
                !old.sensitive && new.sensitive,
                Severity::Warning,
                "is now sensitive, so outputs that use it must be too",
            ),
            (
                old.computed && !new.computed && new.optional,
                Severity::Warning,
                "is no longer computed, so a stored default plans as a change",
            ),
            (
                !old.computed && new.computed && old.optional && new.optional,
                Severity::Warning,
                "is now computed, so unsetting it may no longer clear it",
            ),
        ];
        for (_, severity, change) in changes.into_iter().filter(|(happened, ..)| *happened) {
            self.report(severity, "Attribute flags changed", change);
        }
    }
}
