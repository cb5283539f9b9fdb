//! Providers' schemas, and the form that `terraform providers schema -json` gives them.

use std::sync::Arc;

use planproof_model::address::{ProviderSource, Resource};
use planproof_model::schema::{
    Attribute, Block, Function, Identity, Member, Nested, Nesting, Parameter, ProviderSchema, Schema, Schemas,
};
use planproof_model::sorted::SortedMap;
use planproof_model::{Text, Type};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// The schemas of some providers.
#[derive(Clone, Debug, Default)]
pub struct ProviderSchemas(pub SortedMap<ProviderSource, Arc<ProviderSchema>>);

impl ProviderSchemas {
    /// The schema of a resource's type.
    pub fn of(&self, provider: &ProviderSource, resource: &Resource) -> Option<&Arc<Schema>> {
        self.0.get(provider)?.of(resource.mode).get(&resource.type_name)
    }

    /// As `terraform providers schema -json`.
    pub fn to_json(&self) -> String {
        let providers = self.0.iter().map(|(source, schema)| (source.to_string(), provider(schema)));
        sparse([("format_version", "1.0".into()), ("provider_schemas", providers.collect())]).to_string()
    }
}

/// An object without its null, false and empty members.
fn sparse<const N: usize>(members: [(&str, Json); N]) -> Json {
    let is_blank = |value: &Json| [Json::Null, json!(false), json!(""), json!({}), json!([])].contains(value);
    members.into_iter().filter(|(_, value)| !is_blank(value)).collect()
}

fn provider(all: &ProviderSchema) -> Json {
    let versioned = |schema: &Schema| json!({ "version": schema.version, "block": BlockForm::of(&schema.block) });
    let each = |schemas: &Schemas, form: &dyn Fn(&Schema) -> Option<Json>| -> Json {
        schemas.iter().filter_map(|(name, schema)| Some((name.as_str(), form(schema)?))).collect()
    };
    let usual = |schemas| each(schemas, &|schema| Some(versioned(schema)));
    sparse([
        ("provider", versioned(&all.provider)),
        ("resource_schemas", usual(&all.resources)),
        ("data_source_schemas", usual(&all.data_sources)),
        ("ephemeral_resource_schemas", usual(&all.ephemeral_resources)),
        ("list_resource_schemas", usual(&all.list_resources)),
        ("state_store_schemas", usual(&all.state_stores)),
        ("action_schemas", each(&all.actions, &|schema| Some(json!({ "block": BlockForm::of(&schema.block) })))),
        ("resource_identity_schemas", each(&all.resources, &|schema| schema.identity.as_ref().map(identity))),
        ("functions", all.functions.iter().map(|(name, it)| (name.as_str(), function(it))).collect()),
    ])
}

fn identity(identity: &Identity) -> Json {
    let attribute = |(name, it): (&Text, &Attribute)| {
        let members = [
            ("type", json!(it.ty)),
            ("description", it.description.as_str().into()),
            ("required_for_import", it.required.into()),
            ("optional_for_import", it.optional.into()),
        ];
        (name.to_string(), sparse(members))
    };
    json!({ "version": identity.version, "attributes": identity.block.attributes().map(attribute).collect::<Json>() })
}

fn function(function: &Function) -> Json {
    let parameter = |it: &Parameter| {
        sparse([
            ("name", it.name.as_str().into()),
            ("description", it.description.as_str().into()),
            ("is_nullable", it.allow_null.into()),
            ("type", json!(it.ty)),
        ])
    };
    sparse([
        ("description", function.description.as_str().into()),
        ("deprecation_message", function.deprecated.as_deref().into()),
        ("return_type", json!(function.returns)),
        ("parameters", function.parameters.iter().map(parameter).collect()),
        ("variadic_parameter", function.variadic.as_ref().map(parameter).into()),
    ])
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a struct whose fields are left out of its JSON while they have their default.
macro_rules! form {
    ($visibility:vis struct $name:ident { $($field:ident: $ty:ty,)* }) => {
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        $visibility struct $name {
            $(#[serde(skip_serializing_if = "is_default")] $field: $ty,)*
        }
    };
}

form!(
    pub(crate) struct BlockForm {
        attributes: SortedMap<String, AttributeForm>,
        block_types: SortedMap<String, NestedForm>,
        description: String,
        description_kind: String,
        deprecated: bool,
        deprecation_message: String,
    }
);

form!(
    struct AttributeForm {
        r#type: Option<Type>,
        nested_type: Option<NestedForm>,
        description: String,
        description_kind: String,
        deprecated: bool,
        deprecation_message: String,
        required: bool,
        optional: bool,
        computed: bool,
        sensitive: bool,
        write_only: bool,
    }
);

form!(
    struct NestedForm {
        attributes: SortedMap<String, AttributeForm>,
        nesting_mode: String,
        block: Option<BlockForm>,
        min_items: usize,
        max_items: usize,
    }
);

const NESTINGS: [(Nesting, &str); 5] = [
    (Nesting::Single, "single"),
    (Nesting::Group, "group"),
    (Nesting::List, "list"),
    (Nesting::Set, "set"),
    (Nesting::Map, "map"),
];

impl BlockForm {
    pub fn of(block: &Block) -> Self {
        let blocks = block.members().iter().filter_map(|(name, member)| {
            let Member::Block(nested) = member else { return None };
            Some((name.to_string(), NestedForm { block: Some(Self::of(&nested.block)), ..NestedForm::of(nested) }))
        });
        Self {
            attributes: block.attributes().map(|(name, it)| (name.to_string(), AttributeForm::of(it))).collect(),
            block_types: blocks.collect(),
            description: block.description.to_string(),
            description_kind: "plain".into(),
            deprecated: block.deprecated.is_some(),
            deprecation_message: block.deprecated.as_deref().unwrap_or_default().into(),
        }
    }

    pub fn into_block(self) -> Block {
        let mut block = Block::new();
        self.attributes.into_iter().for_each(|(name, form)| block.insert(name, form.into_attribute()));
        self.block_types.into_iter().for_each(|(name, form)| block.insert(name, form.into_nested()));
        block.deprecated = self.deprecated.then(|| self.deprecation_message.into());
        block.description = self.description.into();
        block
    }
}

impl AttributeForm {
    fn of(attribute: &Attribute) -> Self {
        let nested = |it: &Nested| NestedForm { attributes: BlockForm::of(&it.block).attributes, ..NestedForm::of(it) };
        Self {
            r#type: attribute.nested.is_none().then(|| attribute.ty.clone()),
            nested_type: attribute.nested.as_deref().map(nested),
            description: attribute.description.to_string(),
            description_kind: "plain".into(),
            deprecated: attribute.deprecated.is_some(),
            deprecation_message: attribute.deprecated.as_deref().unwrap_or_default().into(),
            required: attribute.required,
            optional: attribute.optional,
            computed: attribute.computed,
            sensitive: attribute.sensitive,
            write_only: attribute.write_only,
        }
    }

    fn into_attribute(self) -> Attribute {
        let mut attribute = match self.nested_type.map(NestedForm::into_nested) {
            Some(nested) => Attribute::nested(nested.nesting, nested.block),
            None => Attribute::new(self.r#type.unwrap_or_default()),
        };
        (attribute.required, attribute.optional, attribute.computed) = (self.required, self.optional, self.computed);
        (attribute.sensitive, attribute.write_only) = (self.sensitive, self.write_only);
        attribute.deprecated = self.deprecated.then(|| self.deprecation_message.into());
        attribute.description = self.description.into();
        attribute
    }
}

impl NestedForm {
    /// Without what is nested.
    fn of(&Nested { nesting, min_items, max_items, .. }: &Nested) -> Self {
        let name = NESTINGS.iter().find(|(it, _)| *it == nesting).map_or("", |(_, name)| name);
        Self { nesting_mode: name.into(), min_items, max_items, ..Self::default() }
    }

    fn into_nested(self) -> Nested {
        let nesting = NESTINGS.iter().find(|(_, name)| *name == self.nesting_mode).map_or(Nesting::Single, |it| it.0);
        let block = self.block.unwrap_or(BlockForm { attributes: self.attributes, ..BlockForm::default() });
        let mut nested = Nested::new(nesting, block.into_block());
        (nested.min_items, nested.max_items) = (self.min_items, self.max_items);
        nested
    }
}
