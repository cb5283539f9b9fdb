//! The clean-up destroys what the test made, and nothing else.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use planproof::{Diagnostic, State, Step};

use crate::toy::{Toy, text, thing};

const MINE: &str = "resource \"toy_thing\" \"mine\" { name = \"mine\" }\n";

/// The state of somebody else's object, as read from its file.
fn theirs(toy: &Toy, config: &str) -> State {
    State::from_json(&toy.harness().destroy_on_drop(false).apply(config).state().to_json().unwrap()).unwrap()
}

fn names(toy: &Toy) -> Vec<String> {
    toy.api.lock().unwrap().objects.values().map(|object| text(object, "name").to_owned()).collect()
}

#[test]
fn a_starting_state_is_left_and_what_the_test_adds_is_destroyed() {
    let (toy, config) = (Toy::new(), thing("name = \"theirs\"\nlifecycle { prevent_destroy = true }"));
    let checked = |state: &State| match (state.get("toy_thing.mine"), state.get("toy_thing.a")) {
        (Some(_), None) => Ok(()),
        _ => Err(format!("the check was given {state:?}")),
    };
    toy.harness().starting_state(theirs(&toy, &config)).check_destroy(checked).apply(config.clone() + MINE);
    assert_eq!(names(&toy), ["theirs"]);
}

#[test]
fn an_object_that_was_updated_or_moved_is_still_not_the_tests() {
    let toy = Toy::new();
    let moved =
        "resource \"toy_thing\" \"b\" { name = \"updated\" }\nmoved {\nfrom = toy_thing.a\nto = toy_thing.b\n}\n";
    let state = theirs(&toy, &thing(""));
    toy.harness().starting_state(state.clone()).apply(moved.to_owned() + MINE);
    assert_eq!(names(&toy), ["updated"]);

    // Here it is the clean-up's own plan that moves it.
    let mut tf = toy.harness().starting_state(state);
    let text = tf.apply(moved.to_owned() + MINE).state().to_json().unwrap();
    tf.set_state(State::from_json(&text.replace("\"name\": \"b\"", "\"name\": \"a\"")).unwrap());
    assert!(tf.state().get("toy_thing.a").is_some());
    drop(tf);
    assert_eq!(names(&toy), ["updated"]);
}

#[test]
fn a_successor_is_the_tests_own_but_a_deposed_predecessor_is_not() {
    let toy = Toy::new().try_on("delete", |it| match text(&it, "name") {
        "theirs" => Err(Diagnostic::error("In use", "")),
        _ => Ok(it),
    });
    let mut tf = toy.harness().starting_state(theirs(&toy, &thing("name = \"theirs\"")));
    tf.expect_error(thing("name = \"new\"\nzone = \"z\"\nlifecycle { create_before_destroy = true }"), "In use");
    assert_eq!(names(&toy), ["theirs", "new"]);
    drop(tf);
    assert_eq!(names(&toy), ["theirs"]);
}

#[test]
fn the_tests_own_state_stays_its_own_through_a_file() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    let text = tf.apply(MINE).state().to_json().unwrap();
    tf.set_state(State::default());
    tf.set_state(State::from_json(&text).unwrap());
    drop(tf);
    assert_eq!(toy.count(), 0);
}

#[test]
fn an_import_is_destroyed_and_the_author_can_ask_for_the_rest() {
    let toy = Toy::new();
    theirs(&toy, &thing(""));
    toy.harness().import(thing(""), "toy_thing.a", "thing-1");
    assert_eq!(toy.count(), 0);

    toy.harness().starting_state(theirs(&toy, &thing(""))).destroy_starting_state(true).apply(thing(""));
    assert_eq!(toy.count(), 0);
    toy.harness().starting_state(theirs(&toy, &thing(""))).apply(Step::hcl(thing("")).destroy());
    assert_eq!(toy.count(), 0);
}

#[test]
fn what_cannot_be_destroyed_is_saved_without_what_is_not_the_tests() {
    let toy = Toy::new().try_on("delete", |_| Err(Diagnostic::error("In use", "")));
    let mut tf = toy.harness().starting_state(theirs(&toy, &thing("")));
    tf.apply(thing("") + MINE);
    let panic = catch_unwind(AssertUnwindSafe(|| drop(tf))).unwrap_err();
    let (_, rest) = panic.downcast_ref::<String>().unwrap().split_once("the state is in ").unwrap();
    let file = Path::new(rest.split_once(": ").unwrap().0);
    let (state, main) = (State::load(file).unwrap(), std::fs::read_to_string(file.with_file_name("main.tf")).unwrap());
    std::fs::remove_dir_all(file.parent().unwrap()).unwrap();
    assert_eq!(Vec::from_iter(state.addresses().map(ToString::to_string)), ["toy_thing.mine"]);
    assert!(main.contains("provider \"toy\"") && !main.contains("not known"), "{main}");
}
