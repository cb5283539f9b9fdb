//! Refuses invalid schemas when the provider starts.

use planproof_model::Type;
use planproof_model::schema::{Constraint, Nesting};

use super::{IdFormat, siblings};
use crate::{Attribute, Schema};

/// What a schema is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Provider,
    ProviderMeta,
    Resource,
    DataSource,
    Ephemeral,
    List,
    Action,
    StateStore,
    Function,
}

impl Role {
    /// The words for it in the Framework's summaries.
    pub fn title(self) -> &'static str {
        match self {
            Self::Provider => "Provider",
            Self::ProviderMeta => "Provider Meta",
            Self::Resource => "Resource",
            Self::DataSource => "Data Source",
            Self::Ephemeral => "Ephemeral Resource",
            Self::List => "List Resource",
            Self::Action => "Action",
            Self::StateStore => "State Store",
            Self::Function => "Function",
        }
    }

    /// Names that Terraform itself uses in the block.
    fn reserved(self) -> &'static [&'static str] {
        match self {
            Self::Provider => &["alias", "version"],
            Self::Resource | Self::DataSource | Self::Ephemeral => {
                &["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"]
            }
            _ => &[],
        }
    }
}

/// The summary and the detail of one mistake.
pub(crate) type Mistake = (&'static str, String);

const INVALID_SCHEMA: &str = "Invalid Schema Implementation";

pub(crate) fn mistakes(schema: &Schema, role: Role) -> Vec<Mistake> {
    let mut found = Vec::new();
    for name in role.reserved().iter().filter(|name| schema.get(name).is_some()) {
        found.push(("Reserved Root Attribute/Block Name", format!("{name:?} is a name that Terraform reserves.")));
    }
    for versions in [&schema.versions, &schema.identity_versions] {
        if let Some((version, _)) = versions.upgraders.iter_from(&versions.current).next() {
            let current = versions.current;
            found.push((INVALID_SCHEMA, format!("It upgrades from version {version}, but is at version {current}.")));
        }
    }
    for name in schema.import_id.iter().flat_map(IdFormat::attributes) {
        if !schema.get(name).is_some_and(|attribute| attribute.shape.ty.is_primitive()) {
            found.push((INVALID_SCHEMA, format!("The import id names {name:?}, which is not a primitive attribute.")));
        }
    }
    if schema.identity.is_some() && schema.any(|attribute| attribute.identity) {
        found.push((INVALID_SCHEMA, "It has both an identity model and `identity` attributes.".into()));
    }
    for (name, attribute) in schema.identity.iter().flat_map(|identity| &identity.attributes) {
        if !can_identify(&attribute.shape.ty) {
            found.push((INVALID_SCHEMA, format!("Identity attribute {name:?} is not a primitive or a list of them.")));
        }
    }
    descend(schema, role, "", &mut found);
    found
}

fn descend(schema: &Schema, role: Role, prefix: &str, found: &mut Vec<Mistake>) {
    found.extend(schema.mistakes.iter().map(|mistake| (INVALID_SCHEMA, mistake.clone())));
    for (name, attribute) in &schema.attributes {
        let path = format!("{prefix}{name}");
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        if !name.bytes().all(allowed) || name.bytes().next().is_none_or(|first| first.is_ascii_digit()) {
            let rule = "must hold only a-z, 0-9 and underscores, and not start with a digit";
            found.push(("Invalid Attribute/Block Name", format!("The name {path:?} {rule}.")));
        }
        let broken = broken_rules(attribute, role, prefix.is_empty()).map(String::from);
        let unfit = attribute.rules.iter().filter_map(|rule| unfit(&rule.constraint, &attribute.shape.ty, schema));
        for what in attribute.mistakes.iter().cloned().chain(broken).chain(unfit) {
            found.push(("Invalid Attribute Implementation", format!("Attribute {path:?} {what}.")));
        }
        if let Some((_, inner)) = attribute.nested() {
            descend(inner, role, &format!("{path}."), found);
        }
    }
}

fn broken_rules(attribute: &Attribute, role: Role, is_top: bool) -> impl Iterator<Item = &'static str> {
    let Attribute { shape, required, optional, computed, write_only, block, .. } = attribute;
    let nesting = attribute.nested().map(|(nesting, _)| nesting);
    let inside = |test| attribute.nested().is_some_and(|(_, inner)| inner.any(test));
    let has_default = attribute.default.is_some();
    let plans = has_default || !attribute.modifiers.is_empty() || attribute.pair_by.is_some();
    let can_pair = |key: &str| {
        attribute
            .nested()
            .is_some_and(|(nesting, inner)| matches!(nesting, Nesting::List | Nesting::Set) && inner.get(key).is_some())
    };
    let rules = [
        (*required && (*optional || *computed), "is required, and so cannot be optional, computed or have a default"),
        (*computed && !has_default && !shape.holds_unknown, "is computed, and so must be an `Attr`"),
        (
            *optional && !has_default && !block && !shape.holds_null,
            "is optional, and so must be an `Option` or an `Attr`",
        ),
        (
            *computed && !matches!(role, Role::Resource | Role::DataSource | Role::Ephemeral),
            "cannot be computed or have a default in this kind of block; use an `Option`",
        ),
        (plans && role != Role::Resource, "has a default or a plan modifier, which only a managed resource applies"),
        (
            attribute.default.as_ref().is_some_and(|default| !shape.ty.has_dynamic() && *default.ty() != shape.ty),
            "has a default of another type than its own",
        ),
        (
            shape.empty_is_null
                && (*block || !shape.holds_null || (shape.ty != Type::String && shape.element().is_none())),
            "has `empty_is_null`, and so must be an `Option` or `Attr` of a string or a collection, and not a block",
        ),
        (*write_only && *computed, "cannot be both write-only and computed"),
        (*write_only && !matches!(role, Role::Resource | Role::Action), "cannot be write-only in this kind of block"),
        (
            matches!(shape.ty, Type::Set(_)) && (*write_only || inside(|inner| inner.write_only)),
            "is a set, and so cannot be or hold a write-only attribute",
        ),
        (*computed && inside(|inner| inner.write_only), "is computed, and so cannot hold a write-only attribute"),
        (*write_only && inside(|inner| !inner.write_only), "is write-only, and so all of its attributes must be"),
        (
            *block && nesting.is_none_or(|nesting| nesting == Nesting::Map),
            "is a block, and so must be a model, or a `Vec` or `Set` of one",
        ),
        (*block && (*computed || *write_only), "is a block, and so cannot be computed or write-only"),
        (!block && inside(|inner| inner.block), "holds a block, and so must be a block"),
        (shape.element().is_some() && shape.ty.has_dynamic(), "is a collection, and so cannot hold a dynamic value"),
        (
            attribute.pair_by.as_deref().is_some_and(|key| !can_pair(key)),
            "has `pair_by`, and so must be a list or set of models with an attribute of that name",
        ),
        (
            attribute.identity && is_top && !can_identify(&shape.ty),
            "is part of the identity, and so must be a primitive or a list of them",
        ),
        (
            attribute.variadic && !(role == Role::Function && matches!(shape.ty, Type::List(_))),
            "is variadic, and so must be a function's `Vec` parameter",
        ),
    ];
    rules.into_iter().filter_map(|(broken, what)| broken.then_some(what))
}

fn can_identify(ty: &Type) -> bool {
    ty.is_primitive() || matches!(ty, Type::List(element) if element.is_primitive())
}

/// Why a validator makes no sense on an attribute of this type, in this object.
fn unfit(constraint: &Constraint, ty: &Type, object: &Schema) -> Option<String> {
    let (name, fits) = match constraint {
        Constraint::OneOf(values) => ("one_of", values.iter().all(|value| value.ty() == ty)),
        Constraint::Length(..) => ("length", *ty == Type::String),
        Constraint::Pattern(_) => ("pattern", *ty == Type::String),
        Constraint::Range(..) => ("range", *ty == Type::Number),
        Constraint::Size(..) => ("size", ty.element().is_some()),
        Constraint::Each(each) if let Some(element) = ty.element() => return unfit(each, element, object),
        Constraint::Each(_) => ("each", false),
        _ => {
            let missing = siblings(constraint)?.iter().find(|name| object.get(name).is_none())?;
            return Some(format!("has a validator that names {missing:?}, which is not one of its siblings"));
        }
    };
    (!fits).then(|| format!("has a `{name}` validator that does not fit the type {ty}"))
}
