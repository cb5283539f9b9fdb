//! The parts of a lifecycle, one by one: `cargo bench -p planproof-benches`.

use std::sync::Arc;

use divan::{Bencher, black_box};
use planproof::model::contract::{check_compatible, check_plan, propose};
use planproof::model::schema::{Attribute, Block, Nested, Nesting};
use planproof::model::{SourceFile, Type, Value};
use planproof::{Harness, State, Step};
use planproof_benches::{Shape, factory};
use planproof_lang::config::{LoadOptions, load};
use planproof_lang::files::Memory;
use planproof_lang::{evaluate_constant, syntax};

const WIDGET: &str = include_str!("../go/create.tf");

fn main() {
    divan::main();
}

#[divan::bench]
fn lifecycle() {
    planproof_benches::lifecycle();
}

#[divan::bench]
fn load_configuration() -> bool {
    load(Arc::new(Memory::from_iter([("main.tf", black_box(WIDGET))])), &LoadOptions::default()).is_ok()
}

#[divan::bench]
fn evaluate_for(bencher: Bencher) {
    let text = r#"{ for n in [1, 2, 3, 4, 5, 6, 7, 8] : "key-${n}" => n * 2 if n % 2 == 0 }"#;
    let expr = syntax::parse_expression(&SourceFile::new("bench", text)).expect("it parses");
    bencher.bench(|| evaluate_constant(&expr));
}

#[divan::bench]
fn empty_plan(bencher: Bencher) {
    let mut tf = Harness::new().provider("bench", factory());
    tf.apply(WIDGET);
    bencher.bench_local(|| tf.plan(WIDGET).is_empty());
}

fn rule() -> Block {
    Block::new()
        .with("id", Attribute::new(Type::String).computed())
        .with("port", Attribute::new(Type::Number).required())
}

fn rules(count: usize, id: impl Fn(usize) -> Value) -> Value {
    let elements = (0..count).map(|port| Value::object([("id", id(port)), ("port", port.into())]));
    Value::object([("rule", Value::set(rule().ty().clone(), elements))])
}

#[divan::bench(args = [10, 1000])]
fn build_set(count: usize) -> Value {
    rules(count, |port| port.to_string().into())
}

#[divan::bench(args = [10, 1000])]
fn contract_on_set(bencher: Bencher, count: usize) {
    let block = Block::new().with("rule", Nested::new(Nesting::Set, rule()));
    let (prior, config) = (build_set(count), rules(count, |_| Value::null(Type::String)));
    let planned = rules(count, |_| Value::unknown(Type::String));
    bencher.bench(|| {
        (
            propose(&block, &prior, &config),
            check_plan(&block, &prior, &config, &planned),
            check_compatible(&block, &planned, &prior),
        )
    });
}

#[divan::bench]
fn state_round_trip(bencher: Bencher) {
    let mut tf = Harness::new();
    tf.apply(Step::files(Shape::named("paired count").expect("a shape").files(1000)).var("revision", 1));
    let state = tf.state();
    bencher.bench(|| State::from_json(&state.to_json().expect("it is written")).is_ok());
}
