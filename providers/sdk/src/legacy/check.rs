//! Refuses invalid legacy schemas when the provider starts.

use planproof_model::schema::Constraint;

use super::Field;
use super::schema::Shape;

impl Field {
    /// What is wrong with an object's fields, at any depth.
    pub(super) fn mistakes(&self, prefix: &str) -> Vec<String> {
        let mut mistakes = Vec::new();
        for (name, field) in self.fields() {
            let key = format!("{prefix}{name}");
            mistakes.extend(field.mistake().map(|mistake| format!("{key}: {mistake}")));
            mistakes.extend(field.element().into_iter().flat_map(|element| element.mistakes(&format!("{key}."))));
        }
        mistakes
    }

    fn mistake(&self) -> Option<&'static str> {
        let flags = &self.flags;
        let is_map = matches!(self.shape, Shape::Map(_));
        let default = self.default.as_ref();
        let rules = [
            (!self.is_configurable() && !flags.computed, "it must be required, optional or computed"),
            (flags.required && (flags.optional || flags.computed), "a required field cannot be optional or computed"),
            (
                default.is_some() && (flags.required || flags.computed),
                "a required or computed field cannot have a default",
            ),
            (
                default.is_some_and(|value| !value.ty().is_primitive() || *value.ty() != self.ty()),
                "a default must be a primitive of the field's type",
            ),
            (
                self.state_func.is_some() && !matches!(self.shape, Shape::String),
                "only a string can have a state function",
            ),
            (
                !flags.constraints.iter().all(super::validate::is_supported),
                "a validator must be one-of, length, range or a valid pattern",
            ),
            (
                is_map
                    && self
                        .element()
                        .is_some_and(|it| it.flags.constraints.iter().any(|it| *it != Constraint::Integer)),
                "a map's elements cannot have a validator",
            ),
            (self.is_object(), "an object must be the element of a list or set"),
            (
                is_map && !self.element().is_some_and(|element| element.ty().is_primitive()),
                "a map's elements must be primitive",
            ),
            (self.max_items > 0 && (is_map || self.element().is_none()), "only a list or set can have `max_items`"),
        ];
        rules.into_iter().find_map(|(is_broken, mistake)| is_broken.then_some(mistake))
    }
}
