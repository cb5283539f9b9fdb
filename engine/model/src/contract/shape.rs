//! What any answer must look like, whatever came before it.

use super::parts::{count, key_of};
use super::violation::{Breach, Findings, Violation};
use crate::convert::conforms;
use crate::schema::Block;
use crate::{Kind, Marks, Step, Type, Value};

/// Where a value is not of the given type. An untyped null or unknown is of any type.
pub fn check_shape(ty: &Type, value: &Value) -> Vec<Violation> {
    if value.given_type() == Some(ty) {
        return Vec::new();
    }
    let mut findings = Findings::default();
    shape(&mut findings, ty, value);
    findings.all
}

/// Where a value is unknown.
pub fn check_known(value: &Value) -> Vec<Violation> {
    let mut violations = Vec::new();
    if value.is_wholly_known() {
        return violations;
    }
    value.walk(&mut |path, part| {
        if part.is_unknown() {
            violations.push(Violation::new(path.clone(), Breach::Unknown, Value::default(), part.clone()));
        }
        !part.is_wholly_known()
    });
    violations.iter_mut().for_each(|violation| violation.conceal(value));
    violations
}

/// Where an object has a value for a write-only attribute.
pub fn check_write_only(schema: &Block, object: &Value) -> Vec<Violation> {
    if !schema.has_write_only() {
        return Vec::new();
    }
    let returned = |path: crate::Path| {
        let actual = object.at(&path).filter(|value| !value.is_null())?.clone().marked(Marks::SENSITIVE);
        Some(Violation::new(path, Breach::WriteOnlyReturned, Value::null(actual.ty().clone()), actual))
    };
    schema.write_only_paths(object).into_iter().filter_map(returned).collect()
}

fn shape(findings: &mut Findings, ty: &Type, value: &Value) {
    // Without a schema, nothing tells which parts of a malformed value are secret.
    let report = |findings: &mut Findings, breach| {
        findings.report(breach, &Value::default(), &value.clone().marked(Marks::SENSITIVE));
    };
    let each = |findings: &mut Findings, ty_at: &dyn Fn(usize) -> Option<Type>| {
        for (at, (step, part)) in value.children().enumerate() {
            match ty_at(at) {
                Some(ty) if ty.is_primitive() && ty == *part.ty() => {}
                Some(ty) => findings.within(step, |findings| shape(findings, &ty, part)),
                None => report(findings, Breach::UnsupportedAttribute(key_of(&step))),
            }
        }
    };
    match (ty, value.kind()) {
        (Type::Dynamic, _) => {}
        (_, Kind::Null | Kind::Unknown) if *value.ty() == Type::Dynamic => {}
        (Type::Object(object), Kind::Object(entries)) => {
            let attributes = object.attributes();
            if entries.iter().map(|entry| &entry.0).eq(attributes.iter().map(|entry| &entry.0)) {
                for ((name, part), (_, ty)) in entries.iter().zip(attributes) {
                    if *ty != Type::Dynamic && part.given_type() != Some(ty) {
                        findings.within(Step::Attr(name.clone()), |findings| shape(findings, ty, part));
                    }
                }
                return;
            }
            each(findings, &|at| object.get(&entries[at].0).cloned());
            for (name, _) in attributes.iter().filter(|(name, _)| value.get(name).is_none()) {
                report(findings, Breach::MissingAttribute(name.clone().into()));
            }
        }
        (Type::Tuple(types), Kind::Tuple(items)) if types.len() == items.len() => {
            each(findings, &|at| Some(types[at].clone()));
        }
        (Type::List(element), Kind::List(_))
        | (Type::Set(element), Kind::Set(_))
        | (Type::Map(element), Kind::Map(_))
            if count(value) > 0 =>
        {
            each(findings, &|_| Some(Type::clone(element)));
        }
        _ if conforms(value.ty(), ty) => {}
        _ => report(findings, Breach::WrongType(ty.clone())),
    }
}
