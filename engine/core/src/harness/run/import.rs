//! Importing an object, and checking that an import gives back what is in the state.

use planproof_engine::{Action, Change, LiveState, Object, Plan};
use planproof_model::address::AbsInstance;
use planproof_model::{Diagnostic, Diagnostics, Path, Step as PathStep, Value};

use super::store::Access;
use super::{Loaded, Run, Stopped};
use crate::explain::{Cause, Difference, differences, pending_changes, span_of};
use crate::harness::step::Step;
use crate::locator;

/// How [`Harness::verify_import`](crate::Harness::verify_import) imports an object. An address converts to one.
///
/// ```
/// let import = planproof::Import::of("cloud_user.u").id_from("name").ignore("password");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    address: String,
    by: By,
    in_block: bool,
    ignored: Vec<String>,
}

#[derive(Clone, Debug)]
enum By {
    Id(String),
    Attribute(String),
    Identity,
}

impl Import {
    /// Imports the object at this address by its `id` attribute, as `terraform import` would.
    pub fn of(address: impl Into<String>) -> Self {
        Self { address: address.into(), by: By::Attribute("id".into()), in_block: false, ignored: Vec::new() }
    }

    /// Imports by this id.
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { by: By::Id(id.into()), ..self }
    }

    /// Takes the id from another of the object's attributes.
    pub fn id_from(self, attribute: impl Into<String>) -> Self {
        Self { by: By::Attribute(attribute.into()), ..self }
    }

    /// Imports through an `import` block.
    pub fn by_block(self) -> Self {
        Self { in_block: true, ..self }
    }

    /// Imports by the object's identity, through an `import` block.
    pub fn by_identity(self) -> Self {
        Self { by: By::Identity, in_block: true, ..self }
    }

    /// Leaves an attribute out of the comparison: `password`, `rule[0].key`, or `rule.key` for every rule.
    pub fn ignore(mut self, path: impl Into<String>) -> Self {
        self.ignored.push(path.into());
        self
    }

    /// The id or the identity.
    fn key(&self, object: &Object) -> Result<Value, Diagnostic> {
        let (found, lack) = match &self.by {
            By::Id(id) => return Ok(id.into()),
            By::Identity => (Some(object.shown_identity()), "identity".into()),
            By::Attribute(name) => {
                let part = locator::steps(name).and_then(|path| object.shown().unmarked_deep().at(&path).cloned());
                let id =
                    part.and_then(|part| planproof_model::convert::convert(&part, &planproof_model::Type::String).ok());
                (id, format!("value for {name:?}"))
            }
        };
        found.filter(|key| !key.is_null()).ok_or_else(|| {
            Diagnostic::error("Nothing to import by", format!("{} has no {lack}.", self.address))
                .with_help("give one with `Import::id`, `Import::id_from` or `Import::by_identity`")
        })
    }
}

impl From<&str> for Import {
    fn from(address: &str) -> Self {
        Self::of(address)
    }
}

impl From<&String> for Import {
    fn from(address: &String) -> Self {
        Self::of(address)
    }
}

impl Run {
    pub async fn import(&mut self, step: Step, address: &str, id: &str) -> Result<(), Stopped> {
        let address = self.accept(planproof_lang::config::parse_instance(address))?;
        let loaded = self.load(step)?;
        self.with_store(&loaded, Access::Write, async |run| {
            let report =
                run.engine.import(&loaded.configuration, &run.state, &address, id, loaded.options.clone()).await;
            run.absorb(report)?;
            run.commit_to(&loaded);
            Ok(())
        })
        .await
    }

    /// Works on a copy of the state that lacks the object.
    pub async fn verify_import(&mut self, import: Import) -> Result<(), Stopped> {
        let (address, _, original) = self.stored(&import.address)?;
        let key = self.accept(import.key(&original))?;
        let scratch = LiveState::new(self.snapshot());
        scratch.lock().forget(&address, None);

        let mut step = Step::current();
        if import.in_block {
            let argument = if key.as_str().is_some() { "id" } else { "identity" };
            step = step.file("verify_import.tf", format!("import {{\n  to = {address}\n  {argument} = {key}\n}}\n"));
        }
        let loaded = self.load(step)?;
        if let Some(id) = key.as_str().filter(|_| !import.in_block) {
            let report =
                self.engine.import(&loaded.configuration, &scratch, &address, id, loaded.options.clone()).await;
            self.absorb(report)?;
        }
        let mut options = loaded.options.clone();
        options.targets = vec![address.to_string()];
        let state = std::mem::take(&mut *scratch.lock());
        let (plan, report) = self.engine.plan(&loaded.configuration, &state, options).await;
        self.absorb_errors(report)?;
        let errors = self.compare_import(&import, &loaded, &address, &original, plan.ok_or(Stopped)?);
        self.note(errors)
    }

    fn compare_import(
        &self,
        import: &Import,
        loaded: &Loaded,
        address: &AbsInstance,
        original: &Object,
        mut plan: Plan,
    ) -> Diagnostics {
        let differs = |detail: String| Diagnostic::error("The imported object differs", detail).with_address(address);
        plan.changes.retain(|change| change.address == *address && change.deposed.is_none());
        let Some(change) = plan.changes.first().filter(|change| !change.before.is_null()) else {
            return differs(format!("After the import, `read` reports {address} gone.")).into();
        };
        let block = &change.schema.block;
        let mut ignored = vec![vec![PathStep::from("timeouts")]];
        for text in &import.ignored {
            match locator::steps(text).filter(|path| block.members_along(path).next().is_some()) {
                Some(path) => ignored.push(path),
                None => {
                    return Diagnostic::error(
                        "Unsupported attribute",
                        format!("{address} has no attribute {text:?} to ignore."),
                    )
                    .into();
                }
            }
        }

        let stored = original.value(block.ty()).unwrap_or_else(|_| original.shown());
        let found = differences(&block.mark_secrets(&stored), &block.mark_secrets(&change.before));
        let (excused, found): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| ignored.iter().any(|path| covers(path, &it.path)));
        let explain = |Difference { path, expected, actual, cause, .. }: Difference| {
            let mut error = differs(format!("{address}{path} is {expected} in the state, but {actual} after import."));
            error.span = span_of(loaded.configuration.config(), address, block, &path);
            let help = match cause {
                Some(Cause::Dropped | Cause::ServerDefault) | None => {
                    "make `read` fill the attribute from the API alone; if the API cannot tell it, use `Import::ignore`"
                }
                Some(cause) => {
                    error.notes.push(cause.to_string());
                    "if the two mean the same, have the plan keep the prior value when it means what is configured"
                }
            };
            error.with_help(help).with_path(path)
        };
        let mut errors: Diagnostics =
            found.into_iter().filter(|it| !self.means_the_same(change, it)).map(explain).collect();
        let identity = original.shown_identity();
        if !identity.is_null() {
            errors.extend(
                differences(&identity, &change.before_identity)
                    .iter()
                    .map(|it| differs(format!("In the identity of {address}, {it}."))),
            );
        }
        if errors.is_empty() && excused.is_empty() && change.action != Action::NoOp {
            return pending_changes(&plan, &[], "The plan after import is not empty");
        }
        errors
    }

    /// Whether the provider, asked to plan the configured value, kept the imported one.
    fn means_the_same(&self, change: &Change, difference: &Difference) -> bool {
        let imported = change.before.unmarked_deep();
        let top = &difference.path[..difference.path.len().min(1)];
        if change.after.unmarked_deep().at(top) != imported.at(top) {
            return false;
        }
        let is_its_plan = |call: &crate::Call| call.name == "plan" && call.value("prior").as_ref() == Some(&imported);
        let config =
            self.pool.monitor.find(|call| call.value("config").filter(|_| is_its_plan(call))).unwrap_or_default();
        // Elements of a set have no place of their own to look at.
        let is_set = |depth: &usize| {
            matches!(imported.at(&difference.path[..*depth]).map(Value::kind), Some(planproof_model::Kind::Set(_)))
        };
        let path = &difference.path[..(0..difference.path.len()).find(is_set).unwrap_or(difference.path.len())];
        let overruled =
            config.at(path).is_some_and(|configured| !configured.is_null() && Some(configured) != imported.at(path));
        difference.cause == Some(Cause::NullVersusEmpty) || (overruled && !difference.actual.is_null())
    }
}

/// Whether a path is at or below a pattern, which may leave indexes out.
fn covers(pattern: &[PathStep], path: &Path) -> bool {
    let mut wanted = pattern.iter().peekable();
    for step in path.iter() {
        let is_next = |next: &&PathStep| *next == step || (next.name().is_some() && next.name() == step.name());
        let skippable = matches!((step, wanted.peek()), (PathStep::Index(_), Some(PathStep::Attr(_))));
        if wanted.next_if(is_next).is_none() && !skippable {
            break;
        }
    }
    wanted.peek().is_none()
}
