use planproof_model::{Bound, Number, Type, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{decode, encode};

fn number(text: &str) -> Value {
    text.parse::<Number>().unwrap().into()
}

#[track_caller]
fn spelled(value: Value, ty: &Type, bytes: &[u8]) {
    assert_eq!(encode(&value, ty).unwrap(), bytes);
    assert_eq!(decode(bytes, ty).unwrap(), value);
}

#[track_caller]
fn refusal(bytes: &[u8], ty: &Type) -> String {
    let error = decode(bytes, ty).unwrap_err();
    format!("{}: {}", error.path, error.message)
}

#[test]
fn a_number_takes_the_smallest_exact_form() {
    spelled(number("-1"), &Type::Number, b"\xff");
    spelled(number("300"), &Type::Number, b"\xcd\x01\x2c");
    spelled(number("1.5"), &Type::Number, b"\xcb\x3f\xf8\0\0\0\0\0\0");
    spelled(number("0.1"), &Type::Number, b"\xa30.1");
    spelled(number("18446744073709551616"), &Type::Number, b"\xb418446744073709551616");
    assert_eq!(decode(&[&[0xcf][..], &[0xff; 8]].concat(), &Type::Number), Ok(u64::MAX.into()));
}

#[test]
fn an_unknown_keeps_its_refinement() {
    spelled(Value::unknown(Type::String), &Type::String, b"\xd4\0\0");
    let url = Value::unknown(Type::String).not_null().refined(|it| it.prefix = "ab".into());
    spelled(url, &Type::String, b"\xc7\x07\x0c\x82\x01\xc2\x02\xa2ab");
    let lower = Some(Bound { number: 1.into(), inclusive: true });
    spelled(
        Value::unknown(Type::Number).refined(|it| it.lower = lower),
        &Type::Number,
        b"\xc7\x05\x0c\x81\x03\x92\x01\xc3",
    );
    let list = Type::list(Type::Bool);
    let few = Value::unknown(list.clone()).refined(|it| (it.min_length, it.max_length) = (1, Some(3)));
    spelled(few, &list, b"\xc7\x05\x0c\x82\x05\x01\x06\x03");
}

#[test]
fn a_long_prefix_is_cut_between_characters() {
    let long = Value::unknown(Type::String).refined(|it| it.prefix = "é".repeat(600).into());
    let back = decode(&encode(&long, &Type::String).unwrap(), &Type::String).unwrap();
    assert_eq!(back.refinement().unwrap().prefix, "é".repeat(127));
}

#[test]
fn a_dynamic_value_travels_with_its_type() {
    spelled(true.into(), &Type::Dynamic, b"\x92\xc4\x06\"bool\"\xc3");
    spelled(Value::null(Type::Bool), &Type::Dynamic, b"\x92\xc4\x06\"bool\"\xc0");
    spelled(Value::null(Type::Dynamic), &Type::Dynamic, b"\xc0");
}

#[test]
fn a_mismatch_names_its_path() {
    let ty = Type::object([("a", Type::list(Type::Bool))]);
    assert_eq!(refusal(b"\x81\xa1a\x92\xc3\x01", &ty), ".a[1]: bool is required");
    assert_eq!(refusal(b"\x81\xa1b\xc0", &ty), ".b: unsupported attribute");
    assert_eq!(refusal(b"\x80", &ty), ".a: attribute is required");
    assert_eq!(refusal(b"\x81\xa1a\xdd\xff\xff\xff\xff", &ty), ".a[0]: the value is cut short");
    let mixed = b"\x92\x92\xc4\x06\"bool\"\xc3\x92\xc4\x08\"number\"\x01";
    assert_eq!(refusal(mixed, &Type::list(Type::Dynamic)), ": all elements must have the same type");

    let wrong = encode(&Value::object([("a", Value::from("yes"))]), &ty).unwrap_err();
    assert_eq!((wrong.path.to_string().as_str(), wrong.message.as_str()), (".a", "list of bool is required"));
}

#[test]
fn endless_nesting_is_refused() {
    let bytes = b"\x92\xc4\x09\"dynamic\"".repeat(100_000);
    assert!(refusal(&bytes, &Type::Dynamic).contains("limit of 128 levels"));
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        "-?[0-9]{1,30}\\.[0-9]{1,30}".prop_map(|text| number(&text)),
        ".{0,40}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            inner.clone().prop_map(|it| Value::null(it.ty().clone())),
            inner.clone().prop_map(|it| Value::unknown(it.ty().clone()).not_null()),
            inner.clone().prop_map(|it| Value::list(it.ty().clone(), [it.clone(), it])),
            inner.clone().prop_map(|it| Value::set(it.ty().clone(), [it])),
            inner.clone().prop_map(|it| Value::map(it.ty().clone(), [("key", it)])),
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::tuple),
            prop::collection::vec(("[a-z]{1,3}", inner), 0..4).prop_map(Value::object),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_value_comes_back(value in values()) {
        for ty in [value.ty(), &Type::Dynamic] {
            prop_assert_eq!(&decode(&encode(&value, ty).unwrap(), ty).unwrap(), &value);
        }
    }

    #[test]
    fn no_part_of_a_value_passes_for_the_whole(value in values(), cut: prop::sample::Index) {
        let bytes = encode(&value, &Type::Dynamic).unwrap();
        prop_assert!(decode(&bytes[..cut.index(bytes.len())], &Type::Dynamic).is_err());
    }
}
