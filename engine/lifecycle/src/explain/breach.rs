//! A violation of the provider contract as Terraform's diagnostic, with notes and help.

use planproof_model::address::{AbsInstance, ProviderConfig};
use planproof_model::contract::{Breach as Kind, Violation};
use planproof_model::schema::{Block, Member};
use planproof_model::{Diagnostic, Marks, Path, Span, Step};

use super::{Cause, Difference, differences};

pub(crate) const PROVIDER_BUG: &str =
    "This is a bug in the provider, which should be reported in the provider's own issue tracker.";

/// How an error about an imported object begins, where the id is not at hand.
pub(crate) const IMPORTING: &str = "While attempting to import, the provider";

/// The most differences that one violation lists.
const MAX_DIFFERENCES: usize = 5;

/// Which answer was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Plan,
    /// The second plan, during apply, against the first.
    FinalPlan,
    Apply,
    Refresh,
    Import,
    ReadData,
    Open,
    Move,
    Upgrade,
}

/// A violation and its circumstances.
pub(crate) struct Breach<'a> {
    pub stage: Stage,
    /// The provider call that answered.
    pub call: &'static str,
    pub address: &'a AbsInstance,
    pub provider: &'a ProviderConfig,
    pub block: &'a Block,
    pub violation: Violation,
    /// What the configuration makes sensitive, beside the schema's own.
    pub sensitive: &'a [Path],
    pub span: Option<Span>,
}

pub(crate) fn breach(mut breach: Breach) -> Diagnostic {
    breach.conceal();
    let (summary, detail) = breach.terraforms_words();
    let mut diagnostic = Diagnostic::error(summary, detail).with_address(breach.address);
    diagnostic.notes.push(format!("`{}` returned it for {}{}", breach.call, breach.address, breach.violation.path));
    for difference in breach.differences().iter().take(MAX_DIFFERENCES) {
        diagnostic.notes.push(format!("{difference}{}", difference.because()));
        if let Some(remedy) =
            difference.cause.map(Cause::remedy).filter(|new| diagnostic.help.iter().all(|old| old != new))
        {
            diagnostic.help.push(remedy.into());
        }
    }
    if breach.violation.reordered {
        diagnostic.notes.push("the list that holds it has the same elements in a different order".into());
        diagnostic.help = vec![Cause::Order.remedy().into()];
    }
    if breach.violation.breach == Kind::PlannedElementUnmatched && !breach.violation.actual.is_null() {
        diagnostic.notes.insert(1, format!("the nearest element is {}", breach.violation.actual));
    }
    if diagnostic.help.is_empty() || breach.stage == Stage::Plan {
        diagnostic.help = vec![breach.remedy().into()];
    }
    diagnostic.path = Some(breach.violation.path.clone()).filter(|path| !path.is_empty());
    diagnostic.span = breach.span;
    diagnostic.violation = Some(breach.violation);
    diagnostic
}

impl Breach<'_> {
    fn conceal(&mut self) {
        let violation = &mut self.violation;
        let agree =
            |(left, right): (&Step, &Step)| left == right || (left.name().is_some() && left.name() == right.name());
        let overlaps = |secret: &Path| secret.iter().zip(violation.path.iter()).all(agree);
        let is_secret = |member: &Member| member.as_attribute().is_some_and(|it| it.sensitive || it.write_only);
        if self.sensitive.iter().any(overlaps) || self.block.members_along(&violation.path).any(is_secret) {
            violation.hide_values();
        }
    }

    fn differences(&self) -> Vec<Difference> {
        let Violation { path, breach, expected, actual, .. } = &self.violation;
        let outer = match breach {
            Kind::PlannedElementUnmatched if actual.is_null() => return Vec::new(),
            Kind::PlannedElementUnmatched if !expected.ty().is_primitive() => {
                path.clone().index(expected.clone().marked(Marks::SENSITIVE))
            }
            Kind::PlannedElementUnmatched | Kind::Changed | Kind::SensitiveChanged | Kind::NotAsConfigured(_) => {
                path.clone()
            }
            // These come once for each element, and a short list is what the note is good for.
            Kind::ElementVanished(_) | Kind::ElementAppeared(_) if expected.weight() + actual.weight() < 2048 => {
                path.clone()
            }
            _ => return Vec::new(),
        };
        differences(expected, actual).into_iter().map(|difference| difference.within(&outer, self.block)).collect()
    }

    fn remedy(&self) -> &'static str {
        let computed = || {
            let member = self.block.members_along(&self.violation.path).last();
            member.and_then(Member::as_attribute).is_some_and(|attribute| attribute.computed)
        };
        match (&self.violation.breach, self.stage) {
            (Kind::WriteOnlyPlanned | Kind::WriteOnlyReturned, _) => "leave write-only attributes null in every answer",
            (Kind::Unknown, _) => "give every computed attribute a value, or null, on every path through the call",
            (Kind::UnsupportedAttribute(_) | Kind::MissingAttribute(_) | Kind::WrongType(_), _) => {
                "answer with exactly the attributes and types that the schema declares"
            }
            (Kind::NotComputed, _) => "an attribute with a default must be declared both optional and computed",
            (_, Stage::Plan) => "plan what is configured, or keep the prior value if it means the same",
            (_, Stage::FinalPlan) => "planning runs twice: plan unknown for whatever can differ the second time",
            (Kind::Vanished, _) if self.violation.path.is_empty() => {
                "if the API's reads lag its writes, retry instead of taking the new object for gone"
            }
            (Kind::Changed | Kind::SensitiveChanged, _) if computed() => {
                "return the planned value; if the API decides it, plan it unknown instead of keeping the prior one"
            }
            _ => "return what was planned: only unknown values may change during apply",
        }
    }

    fn terraforms_words(&self) -> (&'static str, String) {
        const INVALID_OBJECT: &str = "Provider produced invalid object";
        let Self { address, violation, .. } = self;
        let (source, config) = (format!("\"{}\"", self.provider.source), format!("{:?}", self.provider.to_string()));
        let at = format!("{address}{}", violation.path);
        let prefixed = format!("{at}: {}", violation.message());
        if violation.breach == Kind::WriteOnlyReturned {
            let (name, mut provider) = (&self.provider.source.name, format!("Provider {config}"));
            let (summary, when) = match self.stage {
                Stage::Plan | Stage::FinalPlan => ("Provider produced invalid plan", " during planning".into()),
                Stage::Apply => (INVALID_OBJECT, " after apply".into()),
                Stage::Import => {
                    provider = format!("{IMPORTING} {config}");
                    ("Import returned a non-null value for a write-only attribute", String::new())
                }
                Stage::Upgrade => {
                    provider =
                        format!("While attempting to upgrade state of resource {address}, the provider {name:?}");
                    ("Invalid resource state upgrade", String::new())
                }
                Stage::Move => {
                    provider = format!("The provider {config}");
                    ("Provider returned invalid value", format!(" during an across type move operation to {address}"))
                }
                _ => (INVALID_OBJECT, " during refresh".into()),
            };
            let detail = format!(
                "{provider} returned a value for the write-only attribute \"{at}\"{when}. \
                 Write-only attributes cannot be read back from the provider. {PROVIDER_BUG}"
            );
            return (summary, detail);
        }
        let unknown = violation.breach == Kind::Unknown;
        let fault = if unknown { "The returned state contains unknown values".into() } else { violation.to_string() };
        let malformed =
            matches!(violation.breach, Kind::UnsupportedAttribute(_) | Kind::MissingAttribute(_) | Kind::WrongType(_));
        let (summary, fault) = match self.stage {
            Stage::FinalPlan if !malformed => (
                "Provider produced inconsistent final plan",
                format!(
                    "When expanding the plan for {address} to include new values learned so far during apply, \
                     provider {source} produced an invalid new value for {violation}"
                ),
            ),
            Stage::Plan | Stage::FinalPlan => {
                ("Provider produced invalid plan", format!("Provider {source} planned an invalid value for {prefixed}"))
            }
            Stage::Apply if unknown => {
                let detail = format!(
                    "After the apply operation, the provider still indicated an unknown value for {at}. All values must \
                     be known after apply, so this is always a bug in the provider and should be reported in the \
                     provider's own repository. Terraform will still save the other known object values in the state."
                );
                return ("Provider returned invalid result object after apply", detail);
            }
            Stage::Apply if malformed => (
                INVALID_OBJECT,
                format!(
                    "Provider {config} produced an invalid value after apply for {prefixed}. \
                     The result cannot not be saved in the Terraform state"
                ),
            ),
            Stage::Apply => (
                "Provider produced inconsistent result after apply",
                format!(
                    "When applying changes to {address}, provider {config} produced an unexpected new value: {violation}"
                ),
            ),
            Stage::Refresh => (
                INVALID_OBJECT,
                format!("Provider {source} planned an invalid value for {address} during refresh: {fault}"),
            ),
            Stage::ReadData if unknown => {
                (INVALID_OBJECT, format!("Provider {config} produced a value for {address} that is not wholly known"))
            }
            Stage::ReadData | Stage::Import => {
                (INVALID_OBJECT, format!("Provider {config} produced an invalid value for {prefixed}"))
            }
            Stage::Open => {
                let detail = format!(
                    "The provider for {} produced an inconsistent result: {violation}.",
                    address.resource.type_name
                );
                return ("Provider produced invalid ephemeral resource instance", detail);
            }
            Stage::Move => {
                ("Provider returned invalid value", format!("Provider {source} moved an invalid value to {prefixed}"))
            }
            Stage::Upgrade => {
                let detail = format!(
                    "The {} provider upgraded the state for {address} from a previous version, but produced an invalid \
                     result: {fault}.",
                    self.provider.source.name
                );
                return ("Invalid resource state upgrade", detail);
            }
        };
        (summary, format!("{fault}.\n\n{PROVIDER_BUG}"))
    }
}
