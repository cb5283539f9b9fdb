use planproof_sdk::*;

use crate::echo::{harness, r, with_later};

#[derive(Model)]
struct Checked {
    #[attr(one_of = ["a", "b"])]
    choice: Option<String>,
    #[attr(length = 2..4, pattern = "^[a-z]*$")]
    code: Option<String>,
    #[attr(range = 1..=10)]
    amount: Option<i64>,
    #[attr(size = 1..=2, each(length = 1..))]
    tags: Option<Vec<String>>,
    #[attr(validator = even)]
    even: Option<i64>,
    #[attr(sensitive, pattern = "^ok")]
    secret: Option<String>,
    #[attr(sensitive)]
    secret_document: Option<Json>,
    #[attr(deprecated = "Use `code`.")]
    old: Option<String>,
    #[attr(conflicts_with = ["code"], also_requires = ["amount"])]
    alias: Option<String>,
    #[attr(block)]
    source: Vec<Source>,
}

#[derive(Model)]
struct Source {
    #[attr(exactly_one_of = ["url"])]
    file: Option<String>,
    #[attr(at_least_one_of = ["file"])]
    url: Option<String>,
}

fn even(number: i64) -> Result<()> {
    if number % 2 == 0 { Ok(()) } else { Err(Error::message("It is odd.")) }
}

#[test]
fn each_validator_has_the_frameworks_message() {
    for (body, error) in [
        ("choice = \"c\"", r#"Attribute choice value must be one of: ["a" "b"], got: "c""#),
        ("code = \"abcd\"", "Attribute code string length must be between 2 and 3, got: 4"),
        ("code = \"AB\"", "Attribute code value must match regular expression '^[a-z]*$', got: AB"),
        ("amount = 11", "Attribute amount value must be between 1 and 10, got: 11"),
        ("tags = []", "Attribute tags list must contain at least 1 elements and at most 2 elements, got: 0"),
        ("tags = [\"a\", \"\"]", "Attribute tags[1] string length must be at least 1, got: 0"),
        ("even = 1", "It is odd."),
        ("alias = \"a\"", r#"Attribute "amount" must be specified when "alias" is specified"#),
        ("alias = \"a\"\ncode = \"ab\"", r#"Attribute "code" cannot be specified when "alias" is specified"#),
        ("source {}", "No attribute specified when one (and only one) of [source[0].file,source[0].url] is required"),
        ("source {}", "At least one attribute out of [source[0].url,source[0].file] must be specified"),
        ("source {\nfile = \"a\"\nurl = \"b\"\n}", "2 attributes specified when one (and only one) of"),
    ] {
        harness::<Checked>().try_validate(r(body)).expect_err(body).expect_error(error);
    }
}

#[test]
fn a_number_that_does_not_fit_is_all_that_is_said_of_its_top_level_attribute() {
    #[derive(Model)]
    struct Pool {
        #[attr(at_least_one_of = ["size"])]
        name: Option<String>,
        #[attr(also_requires = ["name"])]
        size: Option<i64>,
        members: Option<Vec<Member>>,
        spares: Option<Set<Member>>,
    }
    #[derive(Model)]
    struct Member {
        #[attr(length = 1..)]
        name: String,
        weight: i64,
    }
    let errors = |body: &str| {
        let failure = harness::<Pool>().try_validate(r(body)).expect_err(body);
        let describe = |error: &Diagnostic| format!("{} {}", error.path.clone().unwrap_or_default(), error.summary);
        let mut errors: Vec<_> = failure.diagnostics().errors().map(describe).collect();
        errors.sort();
        (errors, failure)
    };
    let (found, failure) =
        errors("name = \"a\"\nmembers = [{ name = \"\", weight = 1 }, { name = \"\", weight = 0.5 }]");
    assert_eq!(found, [".members Configuration Read Error"]);
    failure.expect_error("members[1].weight").expect_error("Value 0.5 is not an integer");
    assert_eq!(errors("size = 0.5").0, [".name Invalid Attribute Combination", ".size Configuration Read Error"]);
    let (found, failure) =
        errors("size = 0.5\nspares = [for weight in [0.5, 1, 1.5] : { name = \"\", weight = weight }]");
    assert_eq!(found, [" Unable to Convert Attribute Path"; 2], "one in a set is all that is said of the block");
    failure.expect_error("spares[...].weight");
}

#[test]
fn values_on_the_limits_pass() {
    let body = "choice = \"b\"\ncode = \"abc\"\namount = 10\ntags = [\"a\", \"b\"]\neven = 0\nsource { url = \"u\" }";
    harness::<Checked>().validate(r(body)).expect_no_warnings();
}

#[test]
fn an_unknown_value_is_checked_once_it_is_known() {
    let mut tf = harness::<Checked>();
    let plan = tf.plan(with_later("c", "choice = later\ntags = [later]\nsource {\nfile = later\nurl = \"u\"\n}"));
    plan.try_apply().expect_err("it is known now").expect_error("must be one of").expect_error("2 attributes");
}

#[test]
fn a_sensitive_value_stays_out_of_messages() {
    let config = r("secret = format(\"hun%s\", \"ter2\")\nsecret_document = format(\"{hun%s\", \"ter2\")");
    let failure = harness::<Checked>().try_validate(config).expect_err("both are invalid");
    assert_eq!(failure.diagnostics().errors().count(), 2);
    assert!(!format!("{:?}", failure.diagnostics()).contains("hunter2"));
}

#[test]
fn deprecation_warns_those_who_use_the_thing() {
    #[derive(Model)]
    #[model(deprecated = "Use x_s.")]
    struct Retired;
    harness::<Checked>()
        .validate(r("old = \"a\""))
        .expect_warning("Attribute Deprecated")
        .expect_warning("Use `code`.");
    harness::<Retired>().validate(r("")).expect_warning("Use x_s.");
}

#[test]
fn validators_are_data_in_the_schema() {
    let schema = harness::<Checked>().try_schema("x").expect("it is valid");
    let block = &schema.resources.get("x_r").expect("it is served").block;
    let constraints = |name| &block.get(name).and_then(|member| member.as_attribute()).expect(name).constraints[..];
    assert_eq!(constraints("amount"), [Constraint::Integer, Constraint::Range(Some(1.into()), Some(10.into()))]);
    assert_eq!(constraints("tags")[1], Constraint::Each(Constraint::Length(Some(1), None).into()));
    assert_eq!(constraints("secret_document"), [Constraint::Json]);
}
