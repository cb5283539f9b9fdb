//! `configuration`: the modules as they are written, each expression as its value or its references.

use planproof_lang::config::{Call, Config, Dependency, Module, ProviderBlock, Provisioner, Repetition, Resource};
use planproof_lang::syntax::Body;
use planproof_lang::{Expr, Reference, Target, evaluate_constant};
use planproof_model::address::{Mode, ProviderConfig};
use planproof_model::schema::{Block, Member, Nesting};
use planproof_model::sorted::SortedMap;
use planproof_model::{Path, Step, Text, Value};

use super::tree::{array, named, object, some, text};
use crate::schemas::ProviderSchemas;

pub(super) struct Configuration<'a> {
    pub config: &'a Config,
    pub schemas: &'a ProviderSchemas,
}

impl Configuration<'_> {
    pub fn to_value(&self) -> Value {
        let providers = self.config.providers.iter().map(|(address, block)| {
            let schema = self.schemas.0.get(&address.source).map(|schemas| &schemas.provider.block);
            let members = [
                ("name", some(self.local_name(address))),
                ("full_name", text(&address.source)),
                ("alias", address.alias.as_ref().and_then(text)),
                ("version_constraint", self.version_constraint(address, block.as_ref()).and_then(text)),
                ("module_address", text(&address.module)),
                ("expressions", block.as_ref().zip(schema).and_then(|(block, schema)| body(&block.body, schema))),
            ];
            (self.provider_key(address), object(members))
        });
        let providers: SortedMap<_, _> = providers.collect();
        let providers = named(providers.iter().map(|(key, provider)| (key, provider.clone())));
        object([("provider_config", providers), ("root_module", some(self.module(&self.config.root)))])
    }

    fn version_constraint<'b>(
        &'b self,
        address: &ProviderConfig,
        block: Option<&'b ProviderBlock>,
    ) -> Option<&'b Text> {
        let mut required = self.config.module(&address.module)?.required_providers.values();
        let required = required.find(|it| it.source == address.source).and_then(|it| it.version.as_ref());
        required.or_else(|| block?.version.as_ref())
    }

    fn local_name(&self, ProviderConfig { module, source, .. }: &ProviderConfig) -> Text {
        self.config.module(module).map_or(&source.name, |module| module.provider_name(source)).clone()
    }

    fn provider_key(&self, address: &ProviderConfig) -> Text {
        let module = if address.module.is_empty() { String::new() } else { format!("{}:", address.module) };
        let alias = address.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default();
        format!("{module}{}{alias}", self.local_name(address)).into()
    }

    fn module(&self, module: &Module) -> Value {
        let outputs = module.outputs.iter().map(|(name, output)| {
            let members = [
                ("expression", some(expression(&output.value))),
                ("sensitive", output.sensitive.then(|| true.into())),
                ("description", output.description.as_ref().and_then(text)),
                ("depends_on", depends_on(&output.depends_on)),
            ];
            (name, object(members))
        });
        let variables = module.variables.iter().map(|(name, variable)| {
            let members = [
                ("default", variable.default.clone().filter(|_| !variable.ephemeral)),
                ("sensitive", variable.sensitive.then(|| true.into())),
                ("description", variable.description.as_ref().and_then(text)),
            ];
            (name, object(members))
        });
        let of = |mode| module.resources.values().filter(move |it| it.address.mode == mode).map(|it| self.resource(it));
        let calls =
            module.calls.iter().filter_map(|(name, call)| Some((name, self.call(call, module.children.get(name)?))));
        object([
            ("outputs", named(outputs)),
            ("resources", array(of(Mode::Managed).chain(of(Mode::Data)).chain(of(Mode::Ephemeral)))),
            ("module_calls", named(calls)),
            ("variables", named(variables)),
            ("actions", array(of(Mode::Action))),
        ])
    }

    fn call(&self, call: &Call, child: &Module) -> Value {
        let members = [
            ("source", evaluate_constant(&call.source).ok()),
            ("version_constraint", call.version.as_ref().and_then(|version| evaluate_constant(version).ok())),
            ("expressions", named(call.arguments.iter().map(|(name, argument)| (name, expression(argument))))),
            ("module", some(self.module(child))),
            ("depends_on", depends_on(&call.depends_on)),
        ];
        object(members.into_iter().chain(repetition(&call.repetition)))
    }

    fn resource(&self, resource: &Resource) -> Value {
        let Resource { address, provider, .. } = resource;
        let schema = self.schemas.of(&provider.source, address).filter(|_| address.mode != Mode::Action);
        let mode = match address.mode {
            Mode::Managed => some("managed"),
            Mode::Data => some("data"),
            Mode::Ephemeral => some("ephemeral"),
            _ => None,
        };
        let members = [
            ("address", text(address)),
            ("mode", mode),
            ("type", text(&address.type_name)),
            ("name", text(&address.name)),
            ("provider_config_key", some(self.provider_key(provider))),
            ("provisioners", array(resource.provisioners.iter().map(provisioner))),
            ("expressions", schema.and_then(|schema| body(&resource.body, &schema.block))),
            ("schema_version", schema.map(|schema| schema.version.into())),
            ("depends_on", depends_on(&resource.depends_on)),
        ];
        object(members.into_iter().chain(repetition(&resource.repetition)))
    }
}

fn provisioner(block: &Provisioner) -> Value {
    object([
        ("type", some(block.kind.name())),
        ("expressions", body(&block.body, crate::provisioner::schema(&block.kind))),
    ])
}

fn repetition(repetition: &Repetition) -> Option<(&'static str, Option<Value>)> {
    let name = match repetition {
        Repetition::Count(_) => "count_expression",
        Repetition::ForEach(_) => "for_each_expression",
        _ => return None,
    };
    Some((name, repetition.expr().map(expression).filter(|it| it.children().next().is_some())))
}

fn depends_on(dependencies: &[Dependency]) -> Option<Value> {
    array(dependencies.iter().flatten().map(|reference| reference.to_string().into()))
}

/// As in Terraform, `dynamic` blocks are left out. Unlike in Terraform, so is a constant that is write-only.
fn body(body: &Body, schema: &Block) -> Option<Value> {
    let attributes = body.attributes.iter().map(|attribute| {
        let write_only = schema.get(&attribute.name).and_then(Member::as_attribute).is_some_and(|it| it.write_only);
        let is_constant = attribute.expr.traversals().is_empty();
        (&attribute.name, if write_only && is_constant { object([]) } else { expression(&attribute.expr) })
    });
    let blocks = schema.members().iter().filter_map(|(name, member)| {
        let Member::Block(nested) = member else { return None };
        let mut written = body.blocks.iter().filter(|block| block.type_name == *name);
        let inside = |block: &planproof_lang::syntax::Block| {
            self::body(&block.body, &nested.block).unwrap_or_else(|| object([]))
        };
        let value = match nested.nesting {
            Nesting::Single | Nesting::Group => written.next().map(inside),
            Nesting::List | Nesting::Set => array(written.map(inside)),
            Nesting::Map => named(written.filter_map(|block| Some((&block.labels.first()?.text, inside(block))))),
        };
        Some((name, value?))
    });
    named(attributes.chain(blocks))
}

fn expression(expr: &Expr) -> Value {
    let references = expr.references().unwrap_or_default();
    let prefixes = references.iter().flat_map(|Reference { target, rest, .. }| {
        // An output of a keyed module instance refers to that instance, and not to the whole call.
        let shortest = usize::from(matches!((target, &rest[..]), (Target::Module(_), [Step::Index(_), _, ..])));
        (shortest..=rest.len()).rev().map(move |length| format!("{target}{}", Path::from(&rest[..length])).into())
    });
    object([("constant_value", evaluate_constant(expr).ok()), ("references", array(prefixes))])
}
