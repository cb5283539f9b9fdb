//! Makes up a whole object from its configuration, in a dialect whose mocks do that while planning.

use planproof_model::convert::convert;
use planproof_model::schema::{Attribute, Block, Member, Nested, Nesting};
use planproof_model::{Diagnostic, Diagnostics, Path, Text, Value};

use super::Given;
use super::made_up::{MadeUp, stable_hash};

/// Every instance of a type gets the same made-up values.
pub(super) fn compose(type_name: &str, block: &Block, config: &Value, given: Option<&Given>) -> (Value, Diagnostics) {
    let string = |random: &mut fastrand::Rng| (0..random.usize(4..16)).map(|_| random.alphanumeric()).collect();
    let mut composer =
        Composer { made_up: MadeUp { seed: stable_hash(&type_name), string }, errors: Diagnostics::new() };
    let object = composer.object(block, config, &given.map(|it| it.values.clone()).unwrap_or_default(), &Path::root());
    let notes = given.map(|given| format!("the mocked values are at {}", given.span));
    composer.errors.iter_mut().for_each(|error| error.notes.extend(notes.clone()));
    (object, composer.errors)
}

struct Composer {
    made_up: MadeUp,
    errors: Diagnostics,
}

impl Composer {
    fn object(&mut self, block: &Block, config: &Value, given: &Value, path: &Path) -> Value {
        for (name, _) in given.entries().unwrap_or_default().iter().filter(|(name, _)| block.get(name).is_none()) {
            self.refuse_block(name, "The field is unknown. Please, ensure it is a part of resource definition.");
        }
        let member = |(name, member): &(Text, Member)| {
            let (own, path) = (config.get(name).cloned().unwrap_or_default(), path.clone().attr(name.clone()));
            match member {
                Member::Attribute(attribute) => self.attribute(name, attribute, own, given.get(name), &path),
                Member::Block(nested) => self.blocks(name, nested, own, given.get(name), &path),
            }
        };
        Value::object_of(block.ty(), block.members().iter().map(member).collect::<Vec<_>>())
    }

    fn attribute(
        &mut self,
        name: &str,
        attribute: &Attribute,
        own: Value,
        given: Option<&Value>,
        path: &Path,
    ) -> Value {
        // `ignore_changes` can bring a computed value into the configuration.
        let is_configured = !own.is_null() && (attribute.required || attribute.optional);
        let invalid = format!("Invalid mock/override field `{name}`");
        let (summary, detail) = match given.map(|given| convert(given, &attribute.ty)) {
            None if attribute.computed && !is_configured => return self.made_up.value(&attribute.ty, path),
            None => return own,
            Some(_) if is_configured => (invalid, "Overriding configuration values is not allowed.".into()),
            Some(_) if !attribute.computed => (
                format!("Non-computed field `{name}` is not allowed to be overridden"),
                "Overriding non-computed fields is not allowed, so this field cannot be processed.".into(),
            ),
            Some(Err(why)) => {
                (invalid, format!("Values for an override or a mock must match the field's type: {why}."))
            }
            Some(Ok(value)) => return value,
        };
        self.errors.push(Diagnostic::error(summary, detail));
        own
    }

    /// One given object stands for all the blocks of a type.
    fn blocks(&mut self, name: &str, nested: &Nested, own: Value, given: Option<&Value>, path: &Path) -> Value {
        let is_single = matches!(nested.nesting, Nesting::Single | Nesting::Group);
        let is_absent = own.is_null() || own.is_unknown() || (!is_single && own.children().next().is_none());
        match given {
            Some(given) if given.ty().as_object().is_none() => {
                self.refuse_block(name, &format!("Blocks can be overridden only by objects, got `{}`.", given.ty()));
            }
            Some(_) if is_absent => {
                self.refuse_block(name, "Cannot override block value, because it's not present in configuration.");
            }
            _ => {}
        }
        let given = given.cloned().unwrap_or_default();
        match (is_absent, is_single) {
            (true, _) => own,
            (_, true) => self.object(&nested.block, &own, &given, path),
            _ => {
                let mut positions = 0_usize..;
                own.map_children(|_, element| {
                    let path = path.clone().index(positions.next().unwrap_or_default());
                    self.object(&nested.block, element, &given, &path)
                })
            }
        }
    }

    fn refuse_block(&mut self, name: &str, detail: &str) {
        self.errors.push(Diagnostic::error(format!("Invalid override for block field `{name}`"), detail));
    }
}
