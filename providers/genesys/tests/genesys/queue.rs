use genesys::Quirks;
use planproof::Harness;

use crate::{QUEUE, config, start};

#[test]
fn a_queue_goes_through_its_whole_life_with_every_quirk_at_once() {
    let api = start(Quirks { token_uses: Some(3), ..Quirks::all() });
    let mut tf = Harness::new().provider("genesys", genesys::provider);
    tf.apply(config(&api, r#"name = "Sales""#));
    let changed = r#"
        name                 = "Support / 支持"
        description          = ""
        enabled              = false
        acw_timelimit        = 0
        wrapup_code_required = true
        skills               = [{ name = "Welsh", proficiency = 5 }, { name = "Billing", proficiency = 1 }]"#;
    tf.plan(config(&api, changed)).expect_update(QUEUE).expect_known("genesys_routing_queue.q.id").apply();
    tf.verify_import(QUEUE);
    tf.apply(config(&api, r#"name = "Sales""#)).expect_value("genesys_routing_queue.q.wrapup_code_required", false);
    tf.destroy();
    assert_eq!(api.queues(), []);
}

#[test]
fn a_name_that_is_in_use_is_an_error() {
    let api = start(Quirks::default());
    let mut tf = Harness::new().provider("genesys", genesys::provider);
    tf.expect_error(config(&api, "count = 2\nname = \"Sales\""), "The name is already in use");
    assert_eq!(api.queues().len(), 1);
}

#[test]
fn an_import_id_stays_one_step_of_the_path() {
    let api = start(Quirks::default());
    let mut tf = Harness::new().provider("genesys", genesys::provider);
    let config = config(&api, "count = 1\nname = \"Sales\"");
    tf.apply(&config);
    let failure = tf.try_import(config.replace("count = 1", "count = 2"), &format!("{QUEUE}[1]"), "queue1?a b");
    failure.expect_err("no queue has that id").expect_error("Cannot import non-existent remote object");
}

#[test]
fn wrong_or_missing_credentials_are_named() {
    let api = start(Quirks::default());
    let mut tf = Harness::new().provider("genesys", || genesys::provider_with_environment(|_| None));
    let config = config(&api, r#"name = "Sales""#);
    tf.expect_error(config.replace("simulated-secret", "wrong"), "Authentication failed");
    tf.expect_error(config.replace("region =", "# region ="), "GENESYS_ORG_REGION");
    tf.expect_error(config.replace("endpoint =", "# endpoint ="), "Missing required argument");
}
