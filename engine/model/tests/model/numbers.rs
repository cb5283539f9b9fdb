//! Numbers, held against the machine's own where the two must agree.

use std::hash::{BuildHasher, RandomState};

use planproof_model::Number;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn double(value: f64) -> Number {
    Number::from_binary_f64(value).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whole_numbers_are_exact(a in any::<i64>(), b in any::<i64>()) {
        let parsed = |value: i128| value.to_string().parse::<Number>().unwrap();
        let (a, b) = (i128::from(a), i128::from(b >> (a & 31)) | 1);
        prop_assert_eq!(parsed(a).checked_add(&parsed(b)), Ok(parsed(a + b)));
        prop_assert_eq!(parsed(a).checked_mul(&parsed(b)).unwrap().to_string(), (a * b).to_string());
        prop_assert_eq!(parsed(a).checked_rem(&parsed(b)), Ok(parsed(a % b)));
        prop_assert_eq!(parsed(a).checked_div(&parsed(b.abs())).unwrap().floor(), parsed(a.div_euclid(b.abs())));
    }

    #[test]
    fn a_fraction_is_one_number_however_it_is_spelt(text in "-?(0|[1-9][0-9]{0,30})\\.[0-9]{0,60}[1-9]") {
        let [plain, padded] = [text.clone(), format!("{text}0")].map(|text| text.parse::<Number>().unwrap());
        let hasher = RandomState::new();
        prop_assert_eq!((plain.to_f64(), plain.is_integer()), (padded.to_f64(), false));
        prop_assert_eq!((&plain, hasher.hash_one(&plain)), (&padded, hasher.hash_one(&padded)));
        prop_assert_eq!(plain.binary_parts(), padded.binary_parts());
    }

    #[test]
    fn doubles_round_and_display_as_doubles(a in -1e9..1e9_f64, b in 1e-9..1e3_f64) {
        prop_assert_eq!(double(a).checked_add(&double(b)).unwrap().as_exact_f64(), Some(a + b));
        prop_assert_eq!(double(a).checked_div(&double(b)).unwrap().as_exact_f64(), Some(a / b));
        prop_assert_eq!(double(b).to_string(), b.to_string());
    }

    #[test]
    fn decimal_text_comes_back_as_it_was(text in "-?[1-9][0-9]{0,40}\\.[0-9]{0,40}[1-9]") {
        let parsed = text.parse::<Number>().unwrap();
        prop_assert_eq!(parsed.checked_add(&0.into()).unwrap().to_string(), text.clone());
        prop_assert_eq!(parsed.to_string(), text);
    }
}

#[test]
fn fractions_that_display_alike_are_equal() {
    let (binary, decimal) = (double(0.1), "0.1".parse::<Number>().unwrap());
    let hasher = RandomState::new();
    assert_eq!((&binary, hasher.hash_one(&binary)), (&decimal, hasher.hash_one(&decimal)));
    assert!(binary.cmp_exact(&decimal).is_gt());
}
