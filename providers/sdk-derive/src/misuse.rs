//! Mistakes that show in the struct's text. The SDK finds the rest when the provider starts.

use syn::{Error, Expr, Result};

use crate::expand::Field;
use crate::options::text;

const EXCLUSIVE: [(&str, &str, &str); 13] = [
    ("required", "optional", "choose one"),
    ("required", "computed", "use `optional, computed` for a value that either side may set"),
    ("required", "default", "a default applies only to an attribute that may be left out"),
    ("write_only", "computed", "a write-only value is never stored"),
    ("write_only", "default", "a write-only value is never stored"),
    ("write_only", "identity", "a write-only value is never stored"),
    ("sensitive", "identity", "an identity is shown in plans"),
    ("block", "computed", "only the configuration can write a block; use a nested attribute"),
    ("block", "default", "only the configuration can write a block; use a nested attribute"),
    ("block", "sensitive", "mark the attributes inside it"),
    ("block", "write_only", "mark the attributes inside it"),
    ("block", "identity", "an identity holds only primitives and lists of them"),
    ("block", "object", "choose one"),
];

const NAMING_SIBLINGS: [&str; 4] = ["conflicts_with", "exactly_one_of", "at_least_one_of", "also_requires"];

/// Every mistake, as one error.
pub fn check(fields: &[Field]) -> Result<()> {
    let mut errors = Vec::new();
    for (position, field) in fields.iter().enumerate() {
        let Field { name, ident, .. } = field;
        let mut refuse = |span, message: String| errors.push(Error::new(span, message));
        if fields[..position].iter().any(|earlier| earlier.name == *name) {
            refuse(ident.span(), format!("two fields are both the attribute `{name}`"));
        }
        for (first, second, why) in EXCLUSIVE {
            if let (Some(_), Some(found)) = (field.setting(first), field.setting(second)) {
                refuse(found.name.span(), format!("`{first}` and `{second}` exclude each other: {why}"));
            }
        }
        for modifier in ["use_state_for_unknown", "use_non_null_state_for_unknown"] {
            if let (Some(found), None) = (field.setting(modifier), field.setting("computed")) {
                refuse(found.name.span(), format!("`{modifier}` does nothing unless the attribute is `computed`"));
            }
        }
        if let Some(found) = field.setting("variadic").filter(|_| position + 1 != fields.len()) {
            refuse(found.name.span(), "only the last field can be `variadic`".into());
        }
        for setting in NAMING_SIBLINGS.iter().filter_map(|option| field.setting(option)) {
            let Some(Expr::Array(names)) = &setting.value else { continue };
            for sibling in names.elems.iter().filter_map(text) {
                if !fields.iter().any(|other| other.name == sibling) {
                    refuse(setting.name.span(), format!("this struct has no attribute `{sibling}`"));
                }
            }
        }
    }
    let all = errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    });
    all.map_or(Ok(()), Err)
}
