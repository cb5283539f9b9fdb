//! Go providers under the Harness.

use std::time::Duration;

use planproof::{Harness, Match, Origin};
use planproof_fixtures::peers;
use planproof_plugin::Plugin;

fn plugin(name: &str) -> Plugin {
    Plugin::find(peers::plugin_folder(), name).unwrap()
}

#[test]
fn a_lifecycle_is_the_same_with_a_kept_process_and_with_fresh_ones() {
    for fresh in [true, false] {
        let offset = |days: u32| {
            format!(
                "resource \"time_offset\" \"a\" {{\nbase_rfc3339 = \"2024-02-28T00:00:00Z\"\noffset_days = {days}\n}}"
            )
        };
        let mut tf = Harness::new().fresh_providers(fresh).provider("time", plugin("time"));
        tf.apply(offset(1)).expect_value("time_offset.a.day", 29);
        tf.plan(offset(2)).expect_update("time_offset.a").apply().expect_value("time_offset.a.month", 3);
        tf.destroy().expect_absent("time_offset.a");
    }
}

#[test]
fn a_crash_shows_the_stack_trace_and_keeps_the_state_so_far() {
    let mut tf = Harness::new().provider("random", plugin("random"));
    let failure = tf.expect_error(
        r#"resource "random_string" "first" { length = 12 }
        resource "random_id" "huge" {
          byte_length = 9223372036854775807
          depends_on  = [random_string.first]
        }"#,
        "Plugin did not respond",
    );
    let error = &failure.diagnostics()[0];
    assert_eq!(error.origin, Origin::Crash);
    for part in ["ApplyResourceChange", "panic: runtime error: makeslice", "Resource).Create"] {
        assert!(error.detail.contains(part), "{error}");
    }
    failure.expect_value("random_string.first.result", Match::regex("^.{12}$")).expect_absent("random_id.huge");
    tf.destroy().expect_absent("random_string.first");
}

#[test]
fn a_hang_shows_where_the_provider_was() {
    let mut tf = Harness::new().provider("time", plugin("time").call_timeout(Duration::from_secs(3)));
    let failure = tf.expect_error(r#"resource "time_sleep" "a" { create_duration = "1h" }"#, "Provider call timed out");
    let error = &failure.diagnostics()[0];
    assert_eq!(error.origin, Origin::Timeout);
    assert!(error.detail.contains("(*timeSleepResource).Create"), "{error}");
}
