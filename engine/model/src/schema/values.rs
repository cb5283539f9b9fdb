//! Values shaped by a schema.

use super::{Attribute, Block, Member, Nested, Nesting};
use crate::{Marks, Path, Step, Text, Value};

impl Block {
    /// The value of a block with nothing written in it.
    pub fn empty_value(&self) -> Value {
        let empty = |(_, member): &(Text, Member)| match member {
            Member::Attribute(attribute) => Value::null(attribute.ty.clone()),
            Member::Block(nested) => nested.empty_value(),
        };
        self.empty().get_or_init(|| Value::object_of(self.ty(), self.members().iter().map(empty))).clone()
    }

    /// The paths in `object` of attributes that the schema calls sensitive.
    pub fn sensitive_paths(&self, object: &Value) -> Vec<Path> {
        self.paths_where(object, |attribute| attribute.sensitive, Block::has_sensitive, true)
    }

    /// The paths in `object` of attributes that the schema calls write-only.
    pub fn write_only_paths(&self, object: &Value) -> Vec<Path> {
        self.paths_where(object, |attribute| attribute.write_only, Block::has_write_only, true)
    }

    /// `object` with the schema's sensitive attributes marked.
    pub fn mark_sensitive(&self, object: &Value) -> Value {
        if !self.has_sensitive() {
            return object.clone();
        }
        object.marked_at(&self.sensitive_paths(object), Marks::SENSITIVE)
    }

    /// `object` fit to be shown: sensitive and write-only attributes that are not null are marked sensitive.
    pub fn mark_secrets(&self, object: &Value) -> Value {
        if !self.has_sensitive() && !self.has_write_only() {
            return object.clone();
        }
        object.map_children(|step, value| match step.name().and_then(|name| self.get(name)) {
            _ if value.is_null() => value.clone(),
            Some(Member::Attribute(attribute)) if attribute.sensitive || attribute.write_only => {
                value.clone().marked(Marks::SENSITIVE)
            }
            Some(member) if let Some(nested) = member.nested() => {
                nested.map_objects(value, |inner| nested.block.mark_secrets(inner))
            }
            _ => value.clone(),
        })
    }

    /// `object` with the schema's write-only attributes null.
    pub fn without_write_only(&self, object: &Value) -> Value {
        if !self.has_write_only() {
            return object.clone();
        }
        object.map_children(|step, value| match step.name().and_then(|name| self.get(name)) {
            Some(Member::Attribute(attribute)) if attribute.write_only => {
                Value::null(attribute.ty.clone()).marked(value.marks().without(Marks::EPHEMERAL))
            }
            Some(member) if let Some(nested) = member.nested() => {
                nested.map_objects(value, |inner| nested.block.without_write_only(inner))
            }
            _ => value.clone(),
        })
    }

    /// Terraform looks inside a flagged attribute of a block, but not inside one of a nested attribute.
    fn paths_where(
        &self,
        object: &Value,
        flag: fn(&Attribute) -> bool,
        inside: fn(&Block) -> bool,
        is_block: bool,
    ) -> Vec<Path> {
        let mut paths = Vec::new();
        if !inside(self) || object.is_null() || object.is_unknown() {
            return paths;
        }
        for (name, member) in self.members() {
            let is_flagged = member.as_attribute().is_some_and(flag);
            if is_flagged {
                paths.push(Path::root().attr(name.clone()));
            }
            if let Some(nested) = member.nested().filter(|nested| inside(&nested.block) && (is_block || !is_flagged))
                && let Some(value) = object.get(name).filter(|value| !value.is_unknown())
            {
                for (step, inner) in nested.objects(value) {
                    let found = nested.block.paths_where(inner, flag, inside, member.as_attribute().is_none());
                    let prefix = || [Step::Attr(name.clone())].into_iter().chain(step.clone());
                    paths.extend(found.iter().map(|path| prefix().chain(path.iter().cloned()).collect::<Path>()));
                }
            }
        }
        paths
    }
}

impl Nested {
    /// The value of a nested block that is not written at all.
    pub fn empty_value(&self) -> Value {
        let object = self.block.ty().clone();
        let none: [(Text, Value); 0] = [];
        match self.nesting {
            Nesting::Single => Value::null(object),
            Nesting::Group => self.block.empty_value(),
            Nesting::List if object.has_dynamic() => Value::tuple([]),
            Nesting::Map if object.has_dynamic() => Value::object(none),
            Nesting::List => Value::list(object, []),
            Nesting::Set => Value::set(object, []),
            Nesting::Map => Value::map(object, none),
        }
    }

    /// The objects in `value`, each with the step to it if there can be several.
    pub fn objects<'a>(&self, value: &'a Value) -> impl Iterator<Item = (Option<Step>, &'a Value)> + use<'a> {
        let single = matches!(self.nesting, Nesting::Single | Nesting::Group);
        let several = (!single).then(|| value.children().map(|(step, object)| (Some(step), object)));
        single.then_some((None, value)).into_iter().chain(several.into_iter().flatten())
    }

    /// `value` with each of its objects changed.
    pub fn map_objects(&self, value: &Value, mut change: impl FnMut(&Value) -> Value) -> Value {
        match self.nesting {
            Nesting::Single | Nesting::Group => change(value),
            _ => value.map_children(|_, object| change(object)),
        }
    }
}
