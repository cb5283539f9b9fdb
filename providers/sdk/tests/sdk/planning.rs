use planproof_sdk::*;

use crate::echo::{harness, r, with_later};

#[derive(Model)]
struct Planned {
    name: Option<String>,
    #[attr(default = 30)]
    timeout: i64,
    #[attr(computed)]
    revision: Attr<String>,
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    #[attr(computed, use_state_for_unknown)]
    stays_null: Attr<bool>,
    #[attr(computed, use_non_null_state_for_unknown)]
    may_appear: Attr<bool>,
    #[attr(write_only)]
    password: Option<String>,
}

#[test]
fn computed_attributes_turn_unknown_only_when_something_changes() {
    let mut tf = harness::<Planned>();
    tf.plan(r("")).expect_value("x_r.a.timeout", 30).expect_unknown("x_r.a.id").apply();
    tf.plan(r("password = \"not a change\"")).expect_empty();
    tf.plan(r("name = \"b\""))
        .expect_unknown("x_r.a.revision")
        .expect_known("x_r.a.id")
        .expect_known("x_r.a.stays_null")
        .expect_unknown("x_r.a.may_appear");
}

#[test]
fn unsetting_an_attribute_brings_its_default_back() {
    let mut tf = harness::<Planned>();
    tf.apply(r("timeout = 5"));
    tf.plan(r("")).expect_value("x_r.a.timeout", 30).expect_unknown("x_r.a.revision");
}

#[derive(Model)]
struct Replaced {
    #[attr(requires_replace)]
    zone: Option<String>,
    #[attr(requires_replace_if_configured)]
    image: Option<String>,
    #[attr(requires_replace_if = shrinks)]
    disk: Option<i64>,
    #[attr(block)]
    port: Set<Port>,
}

#[derive(Model)]
struct Port {
    #[attr(requires_replace)]
    number: i64,
}

fn shrinks(disk: &AttributePlan) -> Result<bool> {
    Ok(disk.planned::<i64>()?.into_known() < disk.prior()?.into_known())
}

#[test]
fn the_three_kinds_of_requires_replace() {
    let mut tf = harness::<Replaced>();
    tf.apply(r("zone = \"a\"\nimage = \"a\"\ndisk = 2"));
    tf.plan(r("zone = \"a\"\ndisk = 3")).expect_update("x_r.a");
    tf.plan(r("image = \"b\"\ndisk = 1")).expect_replace_paths("x_r.a", ["disk", "image", "zone"]);
    tf.plan(with_later("a", "zone = later\ndisk = 2")).expect_replace_paths("x_r.a", ["zone"]);
    tf.plan(r("zone = \"a\"\ndisk = 2\nport { number = 1 }")).expect_replace_paths("x_r.a", ["port"]);
}

#[derive(Model)]
struct Rules {
    by_position: Option<Vec<Rule>>,
    #[attr(pair_by = "key")]
    by_key: Option<Vec<Rule>>,
    as_set: Option<Set<Rule>>,
}

#[derive(Model)]
struct Rule {
    key: String,
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
}

fn rules(attribute: &str, keys: &[&str]) -> String {
    r(&format!("{attribute} = [for key in {keys:?} : {{ key = key }}]"))
}

#[test]
fn list_elements_are_paired_by_position_unless_by_key() {
    let mut tf = harness::<Rules>();
    tf.apply(rules("by_position", &["a", "b"]));
    tf.plan(rules("by_position", &["b"])).expect_value("x_r.a.by_position[0].id", "G1");

    let mut tf = harness::<Rules>();
    tf.apply(rules("by_key", &["a", "b"]));
    tf.plan(rules("by_key", &["c", "b", "a"]))
        .expect_unknown("x_r.a.by_key[0].id")
        .expect_value("x_r.a.by_key[1].id", "G2")
        .expect_value("x_r.a.by_key[2].id", "G1")
        .apply();
}

#[test]
fn a_set_with_modifiers_inside_is_planned_as_a_set() {
    let mut tf = harness::<Rules>();
    tf.apply(rules("as_set", &["a", "b", "c"])).expect_value("x_r.a.as_set", planproof::Match::size(3));
    tf.plan(rules("as_set", &["c", "a", "b"])).expect_empty();
}

#[test]
fn defaults_must_not_make_two_elements_of_a_top_level_set_equal() {
    #[derive(Model)]
    struct Firewall {
        own: Option<Set<Verdict>>,
        zone: Option<Zone>,
    }
    #[derive(Model)]
    struct Zone {
        inner: Set<Verdict>,
    }
    #[derive(Model)]
    struct Verdict {
        #[attr(default = "allow")]
        action: String,
    }
    let twice = "[{}, { action = \"allow\" }]";
    let failure = harness::<Firewall>().expect_error(r(&format!("own = {twice}")), "Duplicate Set Element");
    assert_eq!(failure.diagnostics()[0].path, Some("own".into()));
    // The Framework does not look inside, and Terraform finds an element missing.
    harness::<Firewall>().expect_error(r(&format!("zone = {{ inner = {twice} }}")), "Provider produced invalid plan");
}

#[derive(Model)]
struct Site {
    name: String,
    #[attr(computed, modifier = host_from_name)]
    host: Attr<String>,
}

fn host_from_name(host: &mut AttributePlan) -> Result<()> {
    let name = host.resource().planned.get::<String>("name")?;
    if name.as_deref() == Some("") {
        return Err(Error::message("A host needs a name."));
    }
    host.set(name.map(|name| format!("{name}.test")));
    Ok(())
}

#[test]
fn an_authors_modifier_sees_the_resource_and_is_blamed_for_its_errors() {
    let mut tf = harness::<Site>();
    tf.plan(r("name = \"a\"")).expect_value("x_r.a.host", "a.test");
    tf.plan(with_later("b", "name = later")).expect_unknown("x_r.a.host").apply().expect_value("x_r.a.host", "b.test");
    let failure = tf.expect_error(r("name = \"\""), "Error planning x_r");
    assert_eq!(failure.diagnostics()[0].path, Some("host".into()));
}
