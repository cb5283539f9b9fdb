//! What a traversal such as `aws_vpc.main.id` means in a Terraform module.

use std::fmt;

use planproof_model::address::{Mode, Resource};
use planproof_model::{Diagnostic, Kind, Span, Step, Text};

use crate::Traversal;

/// A use of something that is declared elsewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reference {
    /// What is referred to.
    pub target: Target,
    /// The attributes and literal indexes that follow the target.
    pub rest: Vec<Step>,
    /// Where it is written.
    pub span: Span,
}

/// Something that expressions can refer to. It displays as it is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// `var.NAME`.
    Variable(Text),
    /// `local.NAME`.
    Local(Text),
    /// A managed, data, ephemeral or list resource, or an action.
    Resource(Resource),
    /// `module.NAME`.
    Module(Text),
    /// `count.index`.
    CountIndex,
    /// `each.key`.
    EachKey,
    /// `each.value`.
    EachValue,
    /// `self`.
    SelfObject,
    /// `path.NAME`.
    Path(Text),
    /// `terraform.NAME`.
    Terraform(Text),
    /// `output.NAME`, in a test file.
    Output(Text),
    /// `run.NAME`, in a test file.
    Run(Text),
}

impl Reference {
    /// Reads a traversal. `output` and `run` are special if its file is a test file.
    pub fn parse(traversal: &Traversal) -> Result<Self, Diagnostic> {
        let Traversal { root, steps, span } = traversal;
        let located = |diagnostic: Diagnostic| diagnostic.at(span);
        let (target, used) = target(root, steps, span).map_err(located)?;
        if let Some(Step::Index(key)) = steps.get(used)
            && matches!(target, Target::Resource(_) | Target::Module(_))
        {
            check_instance_key(key.kind(), &target).map_err(located)?;
        }
        Ok(Self { target, rest: steps[used..].to_vec(), span: span.clone() })
    }
}

fn is_test_file(span: &Span) -> bool {
    let mut endings = span.file().name().rsplit('.');
    matches!((endings.next(), endings.next()), (Some("hcl" | "json"), Some("tftest" | "tofutest")))
}

fn invalid(detail: impl Into<String>) -> Diagnostic {
    Diagnostic::error("Invalid reference", detail)
}

/// The target, and how many of the steps name it.
fn target(root: &Text, steps: &[Step], span: &Span) -> Result<(Target, usize), Diagnostic> {
    let (in_test, is_own) = (is_test_file(span), span.dialect().rules().own_symbols.contains(&root.as_str()));
    let named = |make: fn(Text) -> Target| Ok((make(first_attribute(root, steps)?.clone()), 1));
    match root.as_str() {
        "var" => named(Target::Variable),
        "local" => named(Target::Local),
        "module" => named(Target::Module),
        "path" => named(Target::Path),
        "terraform" => named(Target::Terraform),
        "tofu" if is_own => named(Target::Terraform),
        "output" if in_test => named(Target::Output),
        "run" if in_test => named(Target::Run),
        "self" => Ok((Target::SelfObject, 0)),
        "count" | "each" => Ok((repetition(root, first_attribute(root, steps)?)?, 1)),
        "resource" => prefixed_resource(root, steps, Mode::Managed, "resource"),
        "data" => prefixed_resource(root, steps, Mode::Data, "data source"),
        "ephemeral" => prefixed_resource(root, steps, Mode::Ephemeral, "ephemeral resource"),
        "list" if is_own => prefixed_resource(root, steps, Mode::List, "list resource"),
        "action" if is_own => prefixed_resource(root, steps, Mode::Action, "action"),
        "template" | "lazy" | "arg" => Err(reserved(root)),
        "plan" | "state" if in_test => Err(reserved(root)),
        _ => match steps {
            [Step::Attr(name), ..] => Ok((resource(Mode::Managed, root, name), 1)),
            _ => Err(invalid(
                "A reference to a resource type must be followed by at least one attribute access, specifying the \
                 resource name.",
            )),
        },
    }
}

fn resource(mode: Mode, type_name: &Text, name: &Text) -> Target {
    Target::Resource(Resource { mode, type_name: type_name.clone(), name: name.clone() })
}

fn prefixed_resource(root: &str, steps: &[Step], mode: Mode, noun: &str) -> Result<(Target, usize), Diagnostic> {
    match steps {
        [Step::Attr(type_name), Step::Attr(name), ..] => Ok((resource(mode, type_name, name), 2)),
        [Step::Index(_), _, ..] => Err(invalid(format!("The {root:?} object does not support this operation."))),
        _ => {
            let owner = if mode == Mode::Data { "resource" } else { noun };
            Err(invalid(format!(
                "The {root:?} object must be followed by two attribute names: the {noun} type and the {owner} name."
            )))
        }
    }
}

fn first_attribute<'a>(root: &str, steps: &'a [Step]) -> Result<&'a Text, Diagnostic> {
    match steps {
        [Step::Attr(name), ..] => Ok(name),
        [] => Err(invalid(format!(
            "The {root:?} object cannot be accessed directly. Instead, access one of its attributes."
        ))),
        _ => Err(invalid(format!("The {root:?} object does not support this operation."))),
    }
}

fn repetition(root: &str, name: &str) -> Result<Target, Diagnostic> {
    let supported = match (root, name) {
        ("count", "index") => return Ok(Target::CountIndex),
        ("each", "key") => return Ok(Target::EachKey),
        ("each", "value") => return Ok(Target::EachValue),
        ("count", _) => {
            "The only supported attribute is count.index, which is the index of each instance of a \
                         resource block that has the \"count\" argument set."
        }
        _ => {
            "The supported attributes are each.key and each.value, the current key and value pair of the \
              \"for_each\" attribute set."
        }
    };
    let detail = format!("The {root:?} object does not have an attribute named {name:?}. {supported}");
    Err(Diagnostic::error(format!("Invalid {root:?} attribute"), detail))
}

fn reserved(root: &str) -> Diagnostic {
    let detail = format!(
        "The symbol name {root:?} is reserved for use in a future Terraform version. If you are using a provider that \
         already uses this as a resource type name, add the prefix \"resource.\" to force interpretation as a resource \
         type name."
    );
    Diagnostic::error("Reserved symbol name", detail)
}

fn check_instance_key(key: Kind<'_>, target: &Target) -> Result<(), Diagnostic> {
    let problem = match key {
        Kind::String(_) => return Ok(()),
        Kind::Number(number) if number.as_i64().is_some() => return Ok(()),
        Kind::Number(_) => "value must be a whole number, between -9223372036854775808 and 9223372036854775807",
        _ => "either a string or an integer is required",
    };
    let noun = if matches!(target, Target::Module(_)) { "module" } else { "resource" };
    Err(Diagnostic::error("Invalid index key", format!("Invalid index for {noun} instance: {problem}.")))
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(out, "var.{name}"),
            Self::Local(name) => write!(out, "local.{name}"),
            Self::Resource(resource) => resource.fmt(out),
            Self::Module(name) => write!(out, "module.{name}"),
            Self::CountIndex => out.write_str("count.index"),
            Self::EachKey => out.write_str("each.key"),
            Self::EachValue => out.write_str("each.value"),
            Self::SelfObject => out.write_str("self"),
            Self::Path(name) => write!(out, "path.{name}"),
            Self::Terraform(name) => write!(out, "terraform.{name}"),
            Self::Output(name) => write!(out, "output.{name}"),
            Self::Run(name) => write!(out, "run.{name}"),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target.fmt(out)?;
        self.rest.iter().try_for_each(|step| step.fmt(out))
    }
}
