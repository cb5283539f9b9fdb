//! Properties of conversion and unification, over random values and types.

use planproof_model::convert::{can_convert, conforms, convert, unify};
use planproof_model::{Marks, Type, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const NAMES: [&str; 3] = ["a", "b", "c"];

fn types() -> impl Strategy<Value = Type> {
    select(vec![Type::Dynamic, Type::String, Type::String, Type::Number, Type::Bool]).prop_recursive(2, 6, 2, |inner| {
        let members = prop::collection::vec(inner.clone(), 0..3);
        prop_oneof![
            inner.clone().prop_map(Type::list),
            inner.clone().prop_map(Type::set),
            inner.prop_map(Type::map),
            members.clone().prop_map(Type::tuple),
            members.prop_map(|members| {
                let optional = NAMES.iter().take(members.len()).skip(1).map(|name| (*name).into()).collect();
                Type::object_with_optional(NAMES.into_iter().zip(members), optional)
            }),
        ]
    })
}

fn values() -> impl Strategy<Value = Value> {
    let leaves = vec!["1".into(), "true".into(), "x".into(), 1.into(), 2.into(), true.into(), Value::default()];
    select(leaves).prop_recursive(2, 6, 2, |inner| {
        (prop::collection::vec(inner, 0..3), 0..5).prop_map(|(items, kind)| {
            let structure = if kind < 3 { Value::tuple(items) } else { Value::object(NAMES.into_iter().zip(items)) };
            let collection =
                [Type::list, Type::set, std::convert::identity, Type::map, std::convert::identity][kind as usize];
            convert(&structure, &collection(Type::Dynamic)).unwrap_or(structure)
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_converted_value_conforms_and_stays_as_it_is(value in values(), ty in types()) {
        if let Ok(converted) = convert(&value, &ty) {
            prop_assert!(can_convert(value.ty(), &ty));
            prop_assert!(conforms(converted.ty(), &ty), "{:?}", converted.ty());
            prop_assert_eq!(convert(&converted, &ty), Ok(converted));
        }
    }

    #[test]
    fn marks_change_nothing_but_marks(value in values(), ty in types()) {
        let marked = convert(&value.clone().marked(Marks::SENSITIVE), &ty);
        prop_assert_eq!(marked, convert(&value, &ty).map(|converted| converted.marked(Marks::SENSITIVE)));
    }

    #[test]
    fn an_unknown_converts_to_what_allows_the_known_result(value in values(), ty in types()) {
        if let Ok(known) = convert(&value, &ty) && !ty.has_dynamic() {
            let unknown = convert(&Value::unknown(value.ty().clone()), &ty).unwrap();
            prop_assert!(unknown.may_become(&known), "{:?}", unknown.refinement());
        }
    }

    #[test]
    fn every_type_converts_to_the_unified_one(values in prop::collection::vec(values(), 1..4)) {
        let types: Vec<Type> = values.iter().map(|value| value.ty().clone()).collect();
        if let Some(unified) = unify(&types) {
            prop_assert!(types.iter().all(|ty| can_convert(ty, &unified)), "{unified:?}");
        }
    }
}

#[test]
fn an_error_has_the_path_of_the_part_at_fault() {
    let value = Value::object([("ports", Value::tuple([80.into(), "http".into()]))]);
    let error = convert(&value, &Type::object([("ports", Type::list(Type::Number))])).unwrap_err();
    assert_eq!(format!("{}: {error}", error.path), ".ports[1]: a number is required");
}

#[test]
fn a_set_of_unknown_length_converts_to_a_list_of_the_wanted_type() {
    let set = Value::set(Type::Number, [1.into(), Value::unknown(Type::Number)]);
    assert_eq!(convert(&set, &Type::list(Type::String)), Ok(Value::unknown(Type::list(Type::String))));
}

#[test]
fn json_is_taken_apart_in_one_pass_with_the_text_of_each_part() {
    let text = r#" {"a\"]": [1.50, "x,", {}], "b": null} "#;
    let (_, sources) = planproof_model::JsonTree::parse_with_sources(text, 3).unwrap();
    assert_eq!(sources, [text.trim(), r#""a\"]""#, r#"[1.50, "x,", {}]"#, "1.50", r#""x,""#, "{}", r#""b""#, "null"]);
    assert!(planproof_model::JsonTree::parse(text, 2).unwrap_err().to_string().contains("limit of 2 levels"));
}
