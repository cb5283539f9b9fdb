//! Finds what a reference names, and what is wrong with it, without evaluating anything.

use planproof_lang::config::Repetition;
use planproof_lang::suggest::did_you_mean;
use planproof_lang::{Reference, Target};
use planproof_model::address::{Mode, Resource};
use planproof_model::schema::{self, Member, Nesting};
use planproof_model::{Diagnostic, Diagnostics, Path, Step, Text, Type};

use super::{Block, Graph, Kind, ModuleId, NodeId, ROOT};

/// The names that exist only in some places.
#[derive(Default)]
pub(crate) struct Available<'a> {
    pub count: bool,
    pub each: bool,
    /// The block that `self` stands for.
    pub own: Option<&'a Block>,
    /// The check block whose data source is in reach.
    pub check: Option<&'a Text>,
}

impl Available<'_> {
    pub fn under(repetition: &Repetition) -> Self {
        let (count, each) = (matches!(repetition, Repetition::Count(_)), matches!(repetition, Repetition::ForEach(_)));
        Self { count, each, ..Self::default() }
    }
}

impl Graph {
    /// The node that a reference must wait for, if there is one.
    pub fn look_up(
        &self,
        module: ModuleId,
        reference: &Reference,
        available: &Available,
        problems: &mut Diagnostics,
    ) -> Option<NodeId> {
        let before = problems.len();
        let found = self.find(module, reference, available, problems).unwrap_or_else(|mistake| {
            problems.push(mistake);
            None
        });
        problems[before..].iter_mut().for_each(|problem| problem.span = Some(reference.span.clone()));
        found
    }

    fn find(
        &self,
        id: ModuleId,
        reference: &Reference,
        available: &Available,
        problems: &mut Diagnostics,
    ) -> Result<Option<NodeId>, Diagnostic> {
        let module = &self.modules[id];
        let undeclared = |noun: &str, subject: &str, name: &str, known: &mut dyn Iterator<Item = &Text>| {
            let mut suggestion = did_you_mean(name, known.map(Text::as_str));
            if suggestion.is_empty() && noun == "input variable" {
                suggestion = format!(" This variable can be declared with a variable {name:?} {{}} block.");
            }
            let detail = format!("{subject} with the name {name:?} has not been declared.{suggestion}");
            Diagnostic::error(format!("Reference to undeclared {noun}"), detail)
        };
        match &reference.target {
            Target::Variable(name) => match module.validations.get(name).or(module.variables.get(name)) {
                Some(node) => Ok(Some(*node)),
                None => Err(undeclared("input variable", "An input variable", name, &mut module.variables.keys())),
            },
            Target::Local(name) => match module.locals.get(name) {
                Some(node) => Ok(Some(*node)),
                None => Err(undeclared("local value", "A local value", name, &mut module.locals.keys())),
            },
            Target::Output(name) => match module.outputs.get(name) {
                Some(node) => Ok(Some(*node)),
                None => Err(undeclared("output value", "An output value", name, &mut module.outputs.keys())),
            },
            Target::Module(name) => self.find_call(id, name, &reference.rest, problems),
            Target::Resource(resource) => {
                let (node, block) = self.declared(id, resource).ok_or_else(|| self.undeclared(id, resource))?;
                problems.extend(check_use(block, &reference.rest, available).err());
                let is_told =
                    || reference.span.dialect().rules().deprecated_attributes && !self.ignores_deprecations(id);
                if let Some(why) = deprecation(block, &reference.rest).filter(|_| is_told()) {
                    problems.push(Diagnostic::warning("Deprecated value used", why));
                }
                Ok(Some(node))
            }
            Target::SelfObject => match available.own {
                Some(block) => check_attributes(block, &reference.rest).map(|()| None),
                None => Err(Diagnostic::error(
                    "Invalid \"self\" reference",
                    "The \"self\" object is not available in this context. This object can be used only in resource \
                     provisioner, connection, and postcondition blocks.",
                )),
            },
            Target::CountIndex if !available.count => Err(Diagnostic::error(
                "Reference to \"count\" in non-counted context",
                "The \"count\" object can only be used in \"module\", \"resource\", and \"data\" blocks, and only when \
                 the \"count\" argument is set.",
            )),
            Target::EachKey if !available.each => Err(Diagnostic::error(
                "Reference to \"each\" in context without for_each",
                "The \"each\" object can be used only in \"module\" or \"resource\" blocks, and only when the \
                 \"for_each\" argument is set.",
            )),
            Target::EachValue if !available.each => Err(Diagnostic::error(
                "each.value cannot be used in this context",
                "A reference to \"each.value\" has been used in a context in which it is unavailable, such as when the \
                 configuration no longer contains the value in its \"for_each\" expression. Remove this reference to \
                 each.value in your configuration to work around this error.",
            )),
            Target::Path(name) if !PATHS.contains(&name.as_str()) => Err(Diagnostic::error(
                "Invalid \"path\" attribute",
                format!("The \"path\" object does not have an attribute named {name:?}.{}", did_you_mean(name, PATHS)),
            )),
            Target::Terraform(name) if name == "env" => Err(Diagnostic::error(
                "Invalid \"terraform\" attribute",
                "The terraform.env attribute was deprecated in v0.10 and removed in v0.12. The \"state environment\" \
                 concept was renamed to \"workspace\" in v0.12, and so the workspace name can now be accessed using the \
                 terraform.workspace attribute.",
            )),
            Target::Terraform(name) if name != "workspace" && name != "applying" => Err(Diagnostic::error(
                "Invalid \"terraform\" attribute",
                format!(
                    "The \"terraform\" object does not have an attribute named {name:?}. The only supported attributes \
                     are terraform.workspace, the name of the currently-selected workspace, and terraform.applying, a \
                     boolean which is true only during apply."
                ),
            )),
            _ => Ok(None),
        }
    }

    /// A reference to one output waits for that output alone, and any other for the whole module.
    fn find_call(
        &self,
        id: ModuleId,
        name: &Text,
        rest: &[Step],
        problems: &mut Diagnostics,
    ) -> Result<Option<NodeId>, Diagnostic> {
        let children = &self.modules[id].children;
        let child = &self.modules[*children.get(name).ok_or_else(|| {
            let suggestion = did_you_mean(name, children.keys().map(Text::as_str));
            let detail = format!("No module call named {name:?} is declared in {}.{suggestion}", self.title(id));
            Diagnostic::error("Reference to undeclared module", detail)
        })?];
        let output = match rest {
            [Step::Attr(output), ..] | [Step::Index(_), Step::Attr(output), ..] => child.outputs.get(output).copied(),
            _ => None,
        };
        if let Some(Kind::Output(_, output)) = output.map(|node| &self.nodes[node].kind)
            && !self.ignores_deprecations(id)
        {
            problems.extend(output.deprecated.iter().map(|why| Diagnostic::warning("Deprecated value used", &**why)));
        }
        Ok(output.or(child.call.map(|(_, done)| done)))
    }

    /// Whether a module is called, at any remove, with `ignore_nested_deprecations`.
    fn ignores_deprecations(&self, id: ModuleId) -> bool {
        let call = |module: ModuleId| self.modules[module].call.map(|(call, _)| &self.nodes[call]);
        std::iter::successors(call(id), |node| call(node.module))
            .any(|node| matches!(&node.kind, Kind::Call(_, call) if call.ignore_nested_deprecations))
    }

    fn undeclared(&self, id: ModuleId, resource: &Resource) -> Diagnostic {
        let Resource { mode, type_name, name } = resource;
        let as_data = Resource { mode: Mode::Data, ..resource.clone() };
        let suggestion = if *mode == Mode::Managed && self.declared(id, &as_data).is_some() {
            format!("\n\nDid you mean the data resource {as_data}?")
        } else {
            let others: Vec<String> = self.modules[id].blocks.keys().map(Resource::to_string).collect();
            did_you_mean(&resource.to_string(), others.iter().map(String::as_str))
        };
        let kind = match mode {
            Mode::Data => "A data",
            Mode::Ephemeral => "An ephemeral",
            Mode::List => "A list",
            Mode::Action => "An action",
            _ => "A managed",
        };
        let detail =
            format!("{kind} resource {type_name:?} {name:?} has not been declared in {}.{suggestion}", self.title(id));
        Diagnostic::error("Reference to undeclared resource", detail)
    }

    /// A module's name in a sentence.
    pub(super) fn title(&self, id: ModuleId) -> String {
        if id == ROOT { "the root module".to_owned() } else { self.modules[id].path.to_string() }
    }
}

const PATHS: [&str; 3] = ["cwd", "module", "root"];

/// What the schema says against the resource, or the part of it, that a reference reads.
fn deprecation(block: &Block, rest: &[Step]) -> Option<String> {
    let worded = |message: &Text, what: String| match message.is_empty() {
        true => format!("Deprecated resource {what}. Refer to the provider documentation for details."),
        false => message.to_string(),
    };
    let schema = &block.schema.block;
    if let Some(message) = &schema.deprecated {
        return Some(worded(message, "used as value".into()));
    }
    let path = &rest[usize::from(matches!(rest.first(), Some(Step::Index(_))))..];
    (1..=path.len()).find_map(|length| {
        let (kind, message) = match schema.members_along(&path[..length]).last()? {
            Member::Attribute(attribute) => ("attribute", attribute.deprecated.as_ref()?),
            Member::Block(nested) => ("block", nested.block.deprecated.as_ref()?),
        };
        let name = Path::from(&path[..length]).to_string();
        Some(worded(message, format!("{kind} {:?} used", name.trim_start_matches('.'))))
    })
}

fn check_use(block: &Block, rest: &[Step], available: &Available) -> Result<(), Diagnostic> {
    let resource = &block.address.resource;
    if !block.is_resource() {
        let detail = "Actions can't be referenced in this context, they can only be referenced from within a \
                      resource's lifecycle actions list.";
        return Err(Diagnostic::error("Invalid reference", detail));
    }
    if block.check.is_some() && block.check.as_ref() != available.check {
        let Resource { type_name, name, .. } = resource;
        let detail = format!("The referenced data resource {type_name:?} {name:?} is not available from this context.");
        return Err(Diagnostic::error("Reference to scoped resource", detail));
    }
    let missing_key = |argument: &str, key: &str| {
        let detail = format!(
            "Because {resource} has \"{argument}\" set, its attributes must be accessed on specific instances.\n\nFor \
             example, to correlate with indices of a referring resource, use:\n    {resource}[{key}]"
        );
        Err(Diagnostic::error("Missing resource instance key", detail))
    };
    match (&block.repetition, rest) {
        (Repetition::Single | Repetition::Enabled(_), [Step::Index(_), ..]) => Err(Diagnostic::error(
            "Unexpected resource instance key",
            format!(
                "Because {resource} does not have \"count\" or \"for_each\" set, references to it must not include an \
                 index key. Remove the bracketed index to refer to the single instance of this resource."
            ),
        )),
        (Repetition::Count(_), [Step::Attr(_), ..]) => missing_key("count", "count.index"),
        (Repetition::ForEach(_), [Step::Attr(_), ..]) => missing_key("for_each", "each.key"),
        (_, [Step::Index(_), attributes @ ..]) | (_, attributes) => check_attributes(block, attributes),
    }
}

fn check_attributes(block: &Block, path: &[Step]) -> Result<(), Diagnostic> {
    match (block.mode(), path.first().and_then(Step::name)) {
        (Mode::List, Some("data") | None) => Ok(()),
        (Mode::List, Some(_)) => Err(Diagnostic::error(
            "Invalid list resource traversal",
            "The first step in the traversal for a list resource must be an attribute \"data\".",
        )),
        (_, Some("count")) => Err(Diagnostic::error(
            "Invalid resource count attribute",
            format!(
                "The special \"count\" attribute is no longer supported after Terraform v0.12. Instead, use \
                 length({}) to count resource instances.",
                block.address.resource
            ),
        )),
        _ => check_path(&block.schema.block, path),
    }
}

/// Whether objects of a schema can have such a part.
pub(crate) fn check_path(block: &schema::Block, path: &[Step]) -> Result<(), Diagnostic> {
    let (name, rest) = match path {
        [] => return Ok(()),
        [Step::Attr(name), rest @ ..] => (name, rest),
        [Step::Index(_), ..] => {
            let detail = "Only attribute access is allowed here, using the dot operator.";
            return Err(Diagnostic::error("Invalid index operation", detail));
        }
    };
    let nested = match block.get(name) {
        Some(Member::Attribute(attribute)) => return check_type(&attribute.ty, rest),
        Some(Member::Block(nested)) => nested,
        None => {
            let suggestion = did_you_mean(name, block.members().iter().map(|(name, _)| name.as_str()));
            let detail =
                format!("This object has no argument, nested block, or exported attribute named {name:?}.{suggestion}");
            return Err(Diagnostic::error("Unsupported attribute", detail));
        }
    };
    match (nested.nesting, rest) {
        (_, []) => Ok(()),
        (Nesting::Single | Nesting::Group, inside)
        | (Nesting::List, [Step::Index(_), inside @ ..])
        | (Nesting::Map, [_, inside @ ..]) => check_path(&nested.block, inside),
        (Nesting::List, _) => Err(Diagnostic::error(
            "Invalid operation",
            format!(
                "Block type {name:?} is represented by a list of objects, so it must be indexed using a numeric key, \
                 like .{name}[0]."
            ),
        )),
        (Nesting::Set, _) => Err(Diagnostic::error(
            "Cannot index a set value",
            format!(
                "Block type {name:?} is represented by a set of objects, and set elements do not have addressable \
                 keys. To find elements matching specific criteria, use a \"for\" expression with an \"if\" clause."
            ),
        )),
    }
}

fn check_type(ty: &Type, path: &[Step]) -> Result<(), Diagnostic> {
    planproof_lang::traverse(&planproof_model::Value::unknown(ty.clone()), path).map(drop)
}
