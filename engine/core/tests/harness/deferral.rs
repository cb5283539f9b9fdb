use planproof::Step;
use planproof::model::provider::Deferred;

use crate::toy::{Toy, thing};

const STAGES: &str = r#"
resource "toy_thing" "a" { name = "a" }
resource "toy_thing" "b" { name = "after a" }
resource "toy_thing" "c" { name = "after after a" }
resource "toy_thing" "d" { count = length(toy_thing.a.id) }
"#;

#[test]
fn an_apply_goes_round_after_round() {
    let mut tf = Toy::new().harness().allow_deferral(true);
    let plan = tf
        .plan(STAGES)
        .expect_deferred_because("toy_thing.b", Deferred::AbsentPrerequisite)
        .expect_deferred("toy_thing.d[*]");
    assert_eq!(plan.apply().expect_exists("toy_thing.c").expect_exists("toy_thing.d[6]").rounds(), 3);
}

#[test]
fn a_single_round_leaves_the_rest() {
    let mut tf = Toy::new().harness().allow_deferral(true);
    tf.apply(Step::hcl(STAGES).single_round()).expect_exists("toy_thing.a").expect_absent("toy_thing.b");
}

#[test]
fn a_round_without_progress_fails() {
    let mut tf = Toy::new().harness().allow_deferral(true);
    tf.expect_error(thing(r#"name = "after nothing""#), "make no progress")
        .expect_error("toy_thing.a is deferred because a prerequisite");
}
