//! Any value comes back from a state file and from a plan's JSON as it went in.

use planproof::model::Number;
use planproof::{Harness, State, Step, Type, Value};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CONFIG: &str = r#"
variable "key" {}
variable "value" {}
resource "terraform_data" "a" {
  for_each = { (var.key) = 1 }
  input    = var.value
}
resource "terraform_data" "b" { input = [sensitive(var.value), terraform_data.a[var.key].id] }
output "value" { value = [var.value] }
"#;

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        "-?[1-9][0-9]{0,30}(\\.[0-9]{0,8}[1-9])?".prop_map(|text| text.parse::<Number>().unwrap().into()),
        any::<String>().prop_map(Value::from),
        Just(Value::null(Type::String)),
        vec(".{0,3}", 0..3).prop_map(|all| Value::set(Type::String, all.into_iter().map(Value::from))),
        btree_map(".{0,3}", any::<i64>().prop_map(Value::from), 0..3).prop_map(|all| Value::map(Type::Number, all)),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::tuple),
            btree_map("type|value|.{0,3}", inner.clone(), 0..3).prop_map(Value::object),
            inner.prop_map(|item| Value::list(item.ty().clone(), [item.clone(), item])),
        ]
    })
}

fn plain_json(value: &Value) -> Value {
    Value::from_untyped_json(&value.to_json(value.ty()).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn through_a_state_file(key in "(?s).{0,4}|\\$\\{x\\}", value in values()) {
        let step = Step::hcl(CONFIG).var("key", key).var("value", &value);
        let text = Harness::new().apply(&step).state().to_json().unwrap();
        let read = State::from_json(&text).unwrap();
        prop_assert_eq!(&read.to_json().unwrap(), &text);
        prop_assert_eq!(read.get("output.value[0]"), Some(value));
        Harness::new().starting_state(read).plan(step).expect_empty();
    }

    #[test]
    fn through_a_plans_json(value in values()) {
        let plan = Harness::new().plan(Step::hcl(CONFIG).var("key", "k").var("value", &value));
        let json = Value::from_untyped_json(&plan.to_json().unwrap()).unwrap();
        let changes = json.get("resource_changes").and_then(Value::elements).unwrap();
        let input = |at: usize, view: &str| changes[at].at(&["change".into(), view.into(), "input".into()]).cloned().unwrap();
        prop_assert_eq!(input(0, "after"), plain_json(&value));
        prop_assert_eq!(input(1, "after"), Value::tuple([plain_json(&value), Value::default()]));
        prop_assert_eq!(input(1, "after_sensitive"), Value::tuple([true.into(), false.into()]));
        prop_assert_eq!(input(1, "after_unknown").at(&[1.into()]).cloned(), Some(true.into()));
    }
}
