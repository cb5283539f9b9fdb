//! Configurations come out valid, whether the rules are data or only error messages.

use planproof_sdk::{Error, Model, Result};

use crate::spy::{Behaviour, Plain, Spy};

fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new("Bad request", message)) }
}

#[derive(Model)]
struct Declared {
    #[attr(pattern = r"^[A-Z]{3}-\d{4}$")]
    code: String,
    #[attr(one_of = ["free", "paid"])]
    tier: String,
    #[attr(range = 500..=600)]
    port: i64,
    #[attr(exactly_one_of = ["file"])]
    text: Option<String>,
    file: Option<String>,
}

impl Behaviour for Declared {}

#[test]
fn the_sdk_s_validators_are_read_so_that_nothing_is_refused() {
    let coverage = Spy::default().fuzz::<Declared>().cases(12).run().resources.remove(0);
    assert_eq!((coverage.refused, coverage.accepted), (0, 12));
}

/// Its rules are known only to its API, which names no attribute path.
#[derive(Model)]
struct Opaque {
    tier: String,
    port: i64,
    starts: String,
    range: Option<String>,
    left: Option<String>,
    right: Option<String>,
}

impl Behaviour for Opaque {
    fn write(self, _: Option<Self>) -> Result<Self> {
        require(["free", "paid"].contains(&self.tier.as_str()), "tier must be one of: free, paid")?;
        require((500..=600).contains(&self.port), "port must be between 500 and 600")?;
        require(self.starts.ends_with('Z') && self.starts.contains('T'), "starts is not an RFC3339 time")?;
        require(self.range.as_ref().is_none_or(|range| range.ends_with("/24")), "range: invalid CIDR address")?;
        require(self.left.is_some() != self.right.is_some(), "exactly one of left and right must be given")?;
        Ok(self)
    }
}

#[test]
fn rules_are_learned_from_error_messages() {
    let report = Spy::default().fuzz::<Opaque>().cases(26).run();
    let coverage = &report.resources[0];
    assert_eq!(coverage.never_set, [""; 0], "{report}");
    assert!(coverage.accepted >= 24, "{report}");
}

#[derive(Model)]
struct Locked {
    licence: String,
}

impl Behaviour for Locked {
    fn write(self, _: Option<Self>) -> Result<Self> {
        require(self.licence == "open sesame", "that licence will not do").map(|()| self)
    }
}

#[test]
fn a_run_that_creates_nothing_fails_and_says_what_to_supply() {
    let report = Spy::default().fuzz::<Locked>().try_run().unwrap();
    assert!(!report.is_complete());
    let problem = report.resources[0].problem.as_ref().unwrap();
    assert!(problem.contains("supply values for spy_thing.licence") && problem.contains("will not do"), "{problem}");

    Spy::default().fuzz::<Locked>().one_of("spy_thing.licence", ["open sesame"]).cases(3).run();
}

#[test]
fn examples_supply_values_but_not_names() {
    let folder = tempfile::tempdir().unwrap();
    let example = "\u{feff}resource \"spy_thing\" \"x\" {\r\n  licence = \"open sesame\"\r\n  count = var.n\r\n}";
    std::fs::write(folder.path().join("locked.tf"), example).unwrap();
    Spy::default().fuzz::<Locked>().examples(folder.path()).cases(3).run();

    let (spy, file) = (Spy::default(), folder.path().join("plain.tf"));
    std::fs::write(&file, "resource \"spy_thing\" \"x\" {\n name = \"production\"\n note = upper(\"hello\")\n}")
        .unwrap();
    spy.fuzz::<Plain>().examples(file).cases(6).run();
    assert!(spy.texts("note").contains(&"HELLO".to_owned()));
    assert!(!spy.texts("name").contains(&"production".to_owned()));
}

#[derive(Model)]
struct Located {
    /// Valid values are `/etc`, `../up`, `https://example.invalid` and `here`.
    place: String,
    #[attr(pattern = r"^(/|\.\./|ftp://)?[a-z]{3}$")]
    source: Option<String>,
}

impl Behaviour for Located {}

#[test]
fn generated_text_is_never_an_absolute_path_a_parent_path_or_a_url() {
    let spy = Spy::default();
    spy.fuzz::<Located>().cases(30).run();
    let texts = [spy.texts("place"), spy.texts("source")].concat();
    assert!(texts.contains(&"here".to_owned()) && !spy.texts("source").is_empty());
    for text in texts {
        assert!(!text.starts_with('/') && !text.contains("../") && !text.contains("://"), "{text}");
    }
}
