//! Each trap of the API, with one scenario that the naive provider fails and the careful one passes.

use std::error::Error;

use genesys::{QueueState, Quirks, Simulation};
use planproof::{Harness, Step};

use crate::{QUEUE, config, start};

type Verdict = Result<(), Box<dyn Error>>;

/// Leaves nothing to the API's defaults, which are a trap of their own.
const PLAIN: &str = "name = \"Sales\"\ndescription = \"Calls\"\nenabled = true\n";

fn many(count: usize) -> String {
    format!("count = {count}\n{}", PLAIN.replace("Sales", "Queue ${count.index}"))
}

fn careful() -> Harness {
    Harness::new().provider("genesys", || {
        genesys::provider_with_environment(|name| match name {
            "GENESYS_CLIENT_ID" => Some(Simulation::CLIENT_ID.into()),
            "GENESYS_CLIENT_SECRET" => Some(Simulation::CLIENT_SECRET.into()),
            "GENESYS_ORG_REGION" => Some(Simulation::REGION.into()),
            _ => None,
        })
    })
}

/// Runs the scenario with each provider against an API of its own, which goes away with all its queues.
#[track_caller]
fn trap(quirks: Quirks, naive_failure: &str, scenario: impl Fn(Harness, &Simulation) -> Verdict) {
    let run = |tf: Harness| scenario(tf.destroy_on_drop(false), &start(quirks)).map_err(|error| error.to_string());
    let failure =
        run(Harness::new().provider("genesys", genesys::naive_provider)).expect_err("the naive provider fails");
    assert!(failure.contains(naive_failure), "the naive provider failed in another way:\n{failure}");
    run(careful()).unwrap_or_else(|failure| panic!("the careful provider failed:\n{failure}"));
}

fn require(holds: bool, failure: &str) -> Verdict {
    if holds { Ok(()) } else { Err(failure.into()) }
}

fn applies(body: &str) -> impl Fn(Harness, &Simulation) -> Verdict {
    move |mut tf, api| Ok(tf.try_apply(config(api, body)).map(drop)?)
}

#[test]
fn the_naive_provider_works_where_there_is_no_trap() {
    let api = start(Quirks::default());
    let mut tf = Harness::new().provider("genesys", genesys::naive_provider);
    tf.apply(config(&api, PLAIN));
    tf.apply(config(&api, &format!("{PLAIN}acw_timelimit = 30")));
    tf.verify_import(QUEUE);
}

#[test]
fn server_defaults() {
    trap(Quirks::default(), r#".description: was null, but now cty.StringVal("Created"#, applies("name = \"Sales\""));
}

#[test]
fn reordered_skills() {
    let skills = r#"skills = [{ name = "Welsh", proficiency = 1 }, { name = "Billing", proficiency = 1 }]"#;
    trap(Quirks::default(), r#".skills[0].name: was cty.StringVal("Welsh")"#, applies(&format!("{PLAIN}{skills}")));
}

#[test]
fn metadata_added_to_skills() {
    let skills = r#"skills = [{ name = "Welsh", proficiency = 1 }]"#;
    trap(Quirks::default(), ".skills[0].id: was null", applies(&format!("{PLAIN}{skills}")));
}

#[test]
fn credentials_in_the_environment() {
    trap(Quirks::default(), "Missing required argument", |mut tf, api| {
        let queue = format!("resource \"genesys_routing_queue\" \"q\" {{\n{PLAIN}}}");
        Ok(tf.try_apply(format!("provider \"genesys\" {{ endpoint = \"{}\" }}\n{queue}", api.endpoint())).map(drop)?)
    });
}

#[test]
fn a_token_that_expires_in_mid_apply() {
    let quirks = Quirks { token_uses: Some(25), ..Quirks::default() };
    trap(quirks, "The token has expired", |mut tf, api| {
        let plan = tf.try_plan(config(api, &many(30)))?;
        api.set_quirks(quirks);
        plan.try_apply()?;
        // The apply and the plan after it each start with a token, and share each new one.
        let counts = api.counts();
        require(counts.tokens <= counts.served / 25 + 2, "tokens were fetched needlessly")
    });
}

#[test]
fn another_api_version() {
    trap(Quirks { newer_version: Some(3), ..Quirks::default() }, "the plan went ahead", |mut tf, api| {
        let failure = tf.try_plan(config(api, PLAIN)).err().ok_or("the plan went ahead")?;
        require(failure.to_string().contains("Unsupported API version"), "the error does not say why")
    });
}

#[test]
fn slow_provisioning() {
    trap(Quirks { provisioning_reads: 4, ..Quirks::default() }, "still provisioning", |tf, api| {
        applies(PLAIN)(tf, api)?;
        require(api.queues()[0].state == QueueState::Active, "the queue is still provisioning")
    });
}

#[test]
fn failed_provisioning() {
    trap(Quirks { provisioning_fails: true, ..Quirks::default() }, "reported success", |mut tf, api| {
        let failure = tf.try_apply(config(api, PLAIN)).err().ok_or("the apply reported success")?;
        failure.expect_error("Provisioning failed").expect_tainted(QUEUE);
        api.set_quirks(Quirks::default());
        tf.try_plan(config(api, PLAIN))?.expect_replace(QUEUE).try_apply()?;
        require(api.queues().len() == 1, "the failed queue was left behind")
    });
}

#[test]
fn a_stale_read_after_a_create() {
    trap(Quirks { stale_reads: 2, ..Quirks::default() }, "404 Not Found", applies(PLAIN));
}

#[test]
fn a_stale_read_after_an_update() {
    trap(Quirks::default(), ".acw_timelimit: was cty.NumberIntVal(30), but now null", |mut tf, api| {
        tf.try_apply(config(api, PLAIN))?;
        api.set_quirks(Quirks { stale_reads: 2, ..Quirks::default() });
        applies(&format!("{PLAIN}acw_timelimit = 30"))(tf, api)
    });
}

#[test]
fn an_archived_queue_that_can_still_be_read() {
    trap(Quirks::default(), "still in the state", |mut tf, api| {
        tf.try_apply(config(api, PLAIN))?;
        api.archive(&api.queues()[0].id);
        require(tf.try_refresh()?.state().is_empty(), "the archived queue is still in the state")
    });
}

#[test]
fn a_name_that_an_archived_queue_reserves() {
    trap(Quirks::default(), "409 Conflict", |mut tf, api| {
        tf.try_apply(config(api, PLAIN))?;
        Ok(tf.try_apply(Step::current().replace(QUEUE)).map(drop)?)
    });
}

fn refreshing_300_queues_under_a_rate_limit(parallelism: u32) {
    trap(Quirks::default(), "429 Too Many Requests", |tf, api| {
        let mut tf = tf.parallelism(parallelism as usize).prove_empty_plan(false);
        tf.try_apply(config(api, &many(300)))?;
        api.set_quirks(Quirks { request_quota: Some(200), ..Quirks::default() });
        require(tf.try_plan(Step::current())?.is_empty(), "the plan is not empty")?;
        // Only the requests that were under way when the limit was reached are refused.
        require((1..=parallelism).contains(&api.counts().throttled), "Retry-After was not honoured")
    });
}

#[test]
fn a_rate_limit_at_parallelism_10() {
    refreshing_300_queues_under_a_rate_limit(10);
}

#[test]
fn a_rate_limit_at_parallelism_4() {
    refreshing_300_queues_under_a_rate_limit(4);
}
