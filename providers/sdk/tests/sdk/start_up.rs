use planproof::Harness;
use planproof_sdk::*;

use crate::echo::{Api, Echo, harness};

#[derive(Model)]
#[model(upgrade_from(0, Ok::<Inner, _>), customize = |schema| schema.attribute("blocks.missing", Attribute::computed))]
#[model(import_id = "{a}{b}", import_id = "{count}/{secrets}")]
struct Invalid {
    count: i64,
    #[attr(rename = "Upper")]
    upper: String,
    #[attr(default = "one")]
    wrong_default: i64,
    #[attr(length = 1..)]
    wrong_validator: i64,
    #[attr(range = 1..5)]
    open_range: i64,
    #[attr(pattern = "(")]
    wrong_pattern: String,
    #[attr(block)]
    wrong_block: Vec<String>,
    secrets: Set<Inner>,
    #[attr(pair_by = "id")]
    wrong_key: Vec<Inner>,
    dynamic: Vec<Value>,
    #[attr(empty_is_null)]
    never_empty: Option<bool>,
}

#[derive(Model)]
struct Inner {
    #[attr(write_only)]
    password: Option<String>,
}

#[test]
fn an_invalid_schema_is_refused_with_every_mistake() {
    let failure = harness::<Invalid>().try_schema("x").expect_err("it is invalid");
    let expected = [
        "\"count\" is a name that Terraform reserves",
        "The name \"Upper\" must hold only a-z",
        "\"wrong_default\" has a default of another type",
        "\"wrong_validator\" has a `length` validator that does not fit the type number",
        "\"open_range\" must have a range that includes its end",
        "\"wrong_pattern\" has an invalid pattern",
        "\"wrong_block\" is a block, and so must be a model",
        "\"secrets\" is a set, and so cannot be or hold a write-only attribute",
        "\"wrong_key\" has `pair_by`",
        "\"dynamic\" is a collection, and so cannot hold a dynamic value",
        "It upgrades from version 0, but is at version 0",
        "There is no attribute \"blocks.missing\" to change",
        "\"never_empty\" has `empty_is_null`",
        "The import id \"{a}{b}\" must name attributes in braces",
        "The import id names \"secrets\"",
    ];
    for mistake in expected {
        failure.expect_error(mistake);
    }
    assert_eq!(failure.diagnostics().len(), expected.len());
}

#[derive(Model)]
struct Identified {
    #[attr(identity)]
    name: String,
}

#[derive(Model)]
struct Search<const IDENTIFIED: bool>;

impl ListResource for Search<true> {
    type Resource = Echo<Identified>;

    async fn list(self, _: &mut ListResults<'_, Self::Resource>, _: &Api, _: &mut Context) -> Result<()> {
        Ok(())
    }
}

impl ListResource for Search<false> {
    type Resource = Echo<Inner>;

    async fn list(self, _: &mut ListResults<'_, Self::Resource>, _: &Api, _: &mut Context) -> Result<()> {
        Ok(())
    }
}

#[track_caller]
fn refused(serve: fn(FrameworkBuilder<Api>) -> FrameworkBuilder<Api>) -> planproof::Failure {
    let provider = move || serve(Framework::with_client(Api::new(str::to_owned))).build();
    Harness::new().provider("x", provider).try_schema("x").expect_err("it is refused")
}

#[test]
fn a_list_resource_needs_the_name_of_a_resource_with_an_identity() {
    refused(|x| x.resource::<Echo<Identified>>("x_server").list_resource::<Search<true>>("x_servers"))
        .expect_error("A list resource has the same name as the managed resource that it lists")
        .expect_error("Did you mean \"x_server\"?");
    refused(|x| x.list_resource::<Search<true>>("x_server")).expect_error("is not served at all");
    refused(|x| x.resource::<Echo<Inner>>("x_r").list_resource::<Search<false>>("x_r")).expect_error("has no identity");
}

#[test]
fn a_name_is_served_once() {
    refused(|x| x.resource::<Echo<Inner>>("x_r").resource::<Echo<Identified>>("x_r"))
        .expect_error("Duplicate Resource Type Defined");
}
