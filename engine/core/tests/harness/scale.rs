//! Large configurations work on a test thread's default stack, in a debug build.

use planproof::{Harness, Match};

use crate::toy::{Toy, thing};

const LENGTH: usize = 10_000;

#[test]
fn a_long_chain_of_locals() {
    let links: String = (1..=LENGTH).map(|n| format!("l{n} = local.l{} + 1\n", n - 1)).collect();
    let config = format!("locals {{\nl0 = 0\n{links}}}\noutput \"last\" {{ value = local.l{LENGTH} }}");
    Harness::new().prove_empty_plan(false).apply(config).expect_value("output.last", LENGTH);
}

#[test]
fn a_long_chain_of_resources() {
    let link =
        |n: usize| format!("resource \"terraform_data\" \"r{n}\" {{ input = terraform_data.r{}.output }}\n", n - 1);
    let config =
        format!("resource \"terraform_data\" \"r0\" {{ input = 7 }}\n{}", (1..LENGTH).map(link).collect::<String>());
    let mut tf = Harness::new().prove_empty_plan(false);
    tf.apply(config).expect_value(&format!("terraform_data.r{}.output", LENGTH - 1), 7);
    assert_eq!(tf.destroy().operations().len(), LENGTH);
}

#[test]
fn thousands_of_set_blocks() {
    let rules = |last: usize| {
        thing(&format!(
            "dynamic \"rule\" {{\nfor_each = flatten([for a in range(3) : range(a * 1000, a * 1000 + {last})])\ncontent {{ port = rule.value }}\n}}"
        ))
    };
    let mut tf = Toy::new().harness();
    tf.apply(rules(1000));
    tf.apply(rules(999)).expect_value("toy_thing.a.rule", Match::size(2997));
}
