use examplecloud::{Cloud, naive_provider, provider};
use planproof_fuzz::{Fuzz, Hooks, Property};
use planproof_sdk::Framework;

fn fuzz(provider: fn(Cloud) -> Framework) -> Fuzz {
    Fuzz::with_api(move || {
        let cloud = Cloud::default();
        let factory = cloud.factory(provider);
        (factory, Hooks::new().ids(move || cloud.ids().expect("it is in memory")))
    })
    .hcl_for("examplecloud_label", r#"resource "examplecloud_thing" "parent" {}"#)
    .expression("examplecloud_label.thing_id", "examplecloud_thing.parent.id")
}

#[test]
fn the_fuzzer_finds_the_naive_resources_bug() {
    let report = fuzz(naive_provider).resource("examplecloud_thing").cases(30).try_run().expect("it can run");
    assert!(report.findings.iter().any(|finding| finding.property == Property::Contract), "{report}");
}

#[test]
fn the_corrected_provider_gives_no_finding() {
    fuzz(provider).cases(60).run();
}

#[test]
#[ignore = "takes minutes"]
fn nor_does_it_in_20_000_cases() {
    println!("{}", fuzz(provider).seed(1).cases(20_000).run());
}
