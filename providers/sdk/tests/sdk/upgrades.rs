use planproof::{Harness, Match};
use planproof_sdk::{Attr, Framework, Model, Result};

use crate::echo::{Api, Echo, harness, provider, r};

#[derive(Model)]
struct Old {
    #[attr(computed, identity)]
    id: Attr<String>,
    port: String,
    #[attr(block)]
    rule: Vec<OldRule>,
}

#[derive(Model)]
struct OldRule {
    dropped: Option<bool>,
}

const OLD: &str = "port = \"80\"\nrule { dropped = true }";

#[derive(Model)]
#[model(version = 1, upgrade_from(0, upgrade), move_from("x_old", upgrade))]
#[model(identity_version = 1, upgrade_identity_from(0, |old: OldIdentity| Ok(NewIdentity { key: old.id })))]
struct New {
    #[attr(computed, identity)]
    key: Attr<String>,
    port: u16,
}

#[derive(Model)]
struct OldIdentity {
    id: String,
}

#[derive(Model)]
struct NewIdentity {
    key: String,
}

fn upgrade(old: Old) -> Result<New> {
    Ok(New { key: old.id, port: old.port.parse()? })
}

#[test]
fn upgraders_bring_the_state_and_the_identity_up_to_date() {
    let mut tf = harness::<Old>();
    tf.apply(r(OLD));
    tf.set_provider("x", provider::<New>);
    let outcome = tf.plan(r("port = 80")).expect_empty().apply();
    outcome.expect_value("x_r.a.key", "G1").expect_identity("x_r.a", Match::object([("key", "G1")]));
}

#[test]
fn a_failing_or_missing_upgrader_is_an_error() {
    #[derive(Model)]
    #[model(version = 2)]
    struct Newer;
    let mut tf = harness::<Old>().destroy_on_drop(false);
    tf.apply(r("port = \"http\""));
    tf.set_provider("x", provider::<New>);
    tf.expect_error(r("port = 80"), "Unable to Upgrade Resource State").expect_error("invalid digit");
    tf.set_provider("x", provider::<Newer>);
    tf.expect_error(r(""), "has no upgrade from version 0");
}

#[test]
fn attributes_and_blocks_come_and_go_without_a_new_version() {
    #[derive(Model)]
    struct Changed {
        #[attr(computed, identity)]
        id: Attr<String>,
        #[attr(block)]
        rule: Vec<Empty>,
        #[attr(block)]
        added: Vec<Empty>,
    }
    #[derive(Model)]
    struct Empty;
    let mut tf = harness::<Old>();
    tf.apply(r(OLD));
    tf.set_provider("x", provider::<Changed>);
    tf.plan(r("rule {}")).expect_empty().apply();
}

#[test]
fn a_moved_block_changes_the_type_where_the_target_allows_it() {
    let mut tf = Harness::new().provider("x", || {
        let x = Framework::with_client(Api::new(str::to_owned));
        x.resource::<Echo<Old>>("x_old").resource::<Echo<New>>("x_r").build()
    });
    let old = r(OLD).replace("x_r", "x_old");
    tf.apply(&old);
    tf.apply(r("port = 80") + "moved {\nfrom = x_old.a\nto = x_r.a\n}").expect_value("x_r.a.key", "G1");
    tf.expect_error(old + "moved {\nfrom = x_r.a\nto = x_old.a\n}", "Unable to Move Resource State");
}
