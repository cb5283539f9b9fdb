use planproof_model::contract::{self, Violation};
use planproof_model::schema::{Attribute, Block, Nested, Nesting};
use planproof_model::{Marks, Number, Type, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn said(violations: Vec<Violation>) -> Vec<String> {
    violations.iter().map(ToString::to_string).collect()
}

fn holding(value: Value) -> Value {
    Value::object([("a", value)])
}

fn changed(planned: Value, actual: Value) -> Vec<String> {
    let schema = Block::new().with("a", Attribute::new(Type::Dynamic).optional());
    said(contract::check_compatible(&schema, &holding(planned), &holding(actual)))
}

fn number(text: &str) -> Value {
    text.parse::<Number>().unwrap().into()
}

#[test]
fn values_are_spelled_as_go_does() {
    let prefixed = Value::unknown(Type::String).not_null().refined(|promise| promise.prefix = "x-".into());
    let cases = [
        (number("999999"), "cty.NumberIntVal(999999)"),
        (number("-1048576"), "cty.NumberIntVal(-1.048576e+06)"),
        (number("0.00006103515625"), "cty.NumberFloatVal(6.103515625e-05)"),
        (number("0.1"), r#"cty.MustParseNumberVal("0.1")"#),
        (Value::set(Type::Bool, []), "cty.SetValEmpty(cty.Bool)"),
        (Value::map(Type::Bool, [("k", true.into())]), r#"cty.MapVal(map[string]cty.Value{"k":cty.True})"#),
        (
            Value::tuple([Value::null(Type::object([("n", Type::list(Type::Number))])), prefixed]),
            r#"cty.TupleVal([]cty.Value{cty.NullVal(cty.Object(map[string]cty.Type{"n":cty.List(cty.Number)})), cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("x-").NewValue()})"#,
        ),
    ];
    for (value, spelling) in cases {
        assert_eq!(
            changed(value.clone(), Value::null(value.ty().clone())),
            [format!(".a: was {spelling}, but now null")]
        );
    }
}

#[test]
fn every_violation_is_reported() {
    let list = |items: &[i64]| Value::list(Type::Number, items.iter().map(|&item| item.into()));
    let expected = [".a[1]: was cty.NumberIntVal(2), but now cty.NumberIntVal(3)", ".a: element 2 has vanished"];
    assert_eq!(changed(list(&[1, 2, 3]), list(&[1, 3])), expected);
    assert_eq!(changed(1.into(), "1".into()), [".a: wrong final value type: number required"]);
}

#[test]
fn secrets_are_in_no_violation() {
    let inner = Block::new().with("key", Attribute::new(Type::String).optional().sensitive());
    let schema = Block::new().with("a", Nested::new(Nesting::Set, inner.clone()));
    let [planned, actual] = ["hunter2", "hunter3"]
        .map(|key| holding(Value::set(inner.ty().clone(), [Value::object([("key", key.into())])])));
    let violations = contract::check_compatible(&schema, &planned, &actual);
    assert!(!format!("{violations:?}").contains("hunter"));
    assert_eq!(
        said(violations),
        [".a: planned set element (sensitive value) does not correlate with any element in actual"]
    );

    let marked = Value::tuple([Value::from("hunter2").marked(Marks::SENSITIVE), "x".into()]);
    assert_eq!(
        changed(marked, Value::tuple(["x".into(), "hunter2".into()])),
        [".a: inconsistent values for sensitive attribute"]
    );
}

#[test]
fn a_malformed_answer_is_located() {
    let ty = Type::object([("a", Type::list(Type::String)), ("b", Type::Bool), ("c", Type::Bool)]);
    let value = Value::object([
        ("a", Value::list(Type::String, ["x".into(), 1.into()])),
        ("b", Value::default()),
        ("d", true.into()),
    ]);
    let expected = [
        ".a[1]: string required, but received number",
        r#"unsupported attribute "d""#,
        r#"missing required attribute "c""#,
    ];
    assert_eq!(said(contract::check_shape(&ty, &value)), expected);
}

#[test]
fn legacy_blocks_are_never_null_or_unknown() {
    let inner = Block::new().with("n", Attribute::new(Type::Number).optional());
    let schema = Block::new().with("a", Nested::new(Nesting::List, inner.clone()));
    let (ty, list) =
        (Type::list(inner.ty().clone()), |items: Vec<Value>| holding(Value::list(inner.ty().clone(), items)));
    assert_eq!(contract::normalize_legacy(&schema, &holding(Value::null(ty.clone()))), list(vec![]));
    let stub = Value::object([("n", Value::unknown(Type::Number))]);
    assert_eq!(contract::normalize_legacy(&schema, &holding(Value::unknown(ty))), list(vec![stub]));
}

/// A set of rules, each with a computed `id` and attributes of every kind that the index looks at.
fn rules() -> (Block, Block) {
    let string = || Attribute::new(Type::String).optional();
    let leaf = || Block::new().with("x", string().computed());
    let rule = Block::new()
        .with("id", Attribute::new(Type::Number).computed())
        .with("list", Nested::new(Nesting::List, leaf()))
        .with("loose", string().computed())
        .with("plain", string())
        .with("set", Nested::new(Nesting::Set, leaf()));
    (Block::new().with("a", Nested::new(Nesting::Set, rule.clone())), rule)
}

fn set_of(elements: &[Value]) -> Value {
    holding(Value::set(rules().1.ty().clone(), elements.to_vec()))
}

fn elements(object: &Value) -> &[Value] {
    object.get("a").and_then(Value::elements).unwrap()
}

fn rule(unknowns: bool) -> impl Strategy<Value = Value> {
    let unknown = Value::unknown(Type::String);
    let mut choices = vec![
        Value::null(Type::String),
        "a".into(),
        "ab".into(),
        unknown.clone(),
        unknown.refined(|it| it.prefix = "ab".into()),
    ];
    choices.truncate(if unknowns { 5 } else { 3 });
    let string = || proptest::sample::select(choices.clone());
    let leaves = || vec(string().prop_map(|x| Value::object([("x", x)])), 0..2);
    (leaves(), string(), string(), leaves()).prop_map(|(list, loose, plain, set)| {
        let leaf = Type::object([("x", Type::String)]);
        Value::object_of(
            rules().1.ty(),
            [Value::null(Type::Number), Value::list(leaf.clone(), list), loose, plain, Value::set(leaf, set)],
        )
    })
}

// Sets of one element are never indexed, so they give the answer that a plain search would.
proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_index_pairs_prior_elements_as_a_plain_search_does(priors in vec(rule(false), 0..40), configs in vec(rule(true), 0..20)) {
        let numbered: Vec<_> = priors.iter().enumerate().map(|(id, it)| it.replaced(&["id".into()], id.into())).collect();
        let (schema, prior, config) = (rules().0, set_of(&numbered), set_of(&configs));
        let mut unused = elements(&prior).to_vec();
        let pair = |configured: &Value| {
            let merge = |prior: &[Value]| elements(&contract::propose(&schema, &set_of(prior), &set_of(std::slice::from_ref(configured))))[0].clone();
            let first = unused.chunks(1).position(|prior| !merge(prior).get("id").unwrap().is_null());
            merge(first.map(|at| unused.remove(at)).as_slice())
        };
        let expected: Vec<_> = elements(&config).iter().map(pair).collect();
        prop_assert_eq!(contract::propose(&schema, &prior, &config), set_of(&expected));
    }

    #[test]
    fn the_index_finds_counterparts_as_a_plain_search_does(plans in vec(rule(true), 0..20), actuals in vec(rule(false), 0..40)) {
        let (schema, planned, actual) = (rules().0, set_of(&plans), set_of(&actuals));
        let fits = |plan: &[Value], result: &[Value]| contract::check_compatible(&schema, &set_of(plan), &set_of(result)).is_empty();
        let lost = elements(&planned).chunks(1).filter(|plan| !elements(&actual).chunks(1).any(|result| fits(plan, result)));
        let reported = contract::check_compatible(&schema, &planned, &actual).into_iter();
        let reported = reported.filter(|it| it.breach == contract::Breach::PlannedElementUnmatched).map(|it| it.expected);
        prop_assert_eq!(reported.collect::<Vec<_>>(), lost.map(|plan| plan[0].clone()).collect::<Vec<_>>());
    }
}
