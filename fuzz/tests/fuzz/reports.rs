//! Findings as they are shown, saved and written out.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use planproof_fuzz::{Property, Report};
use planproof_sdk::{Error, Model, Result};

use crate::spy::{Behaviour, Spy};
use crate::zoo;

fn first_finding(kind: &str) -> Report {
    zoo::fuzz(kind, true).fail_fast(true).try_run().unwrap()
}

#[test]
fn a_finding_has_the_smallest_hcl_for_each_step() {
    let json = serde_json::json!(first_finding("unset-not-cleared"));
    let finding = &json["findings"][0];
    assert_eq!([&finding["resource"], &finding["property"], &finding["attribute"]], ["zoo_animal", "empty-plan", "x"]);
    let steps = finding["steps"].as_array().unwrap();
    assert_eq!(steps.iter().map(|step| &step["operation"]).collect::<Vec<_>>(), ["create", "update", "plan"]);
    let arguments = |at: usize| steps[at]["hcl"].as_str().unwrap().matches(" = ").count();
    assert_eq!([arguments(0), arguments(1)], [2, 1], "{finding:#}");
}

#[derive(Model)]
struct TwoBugs {
    first: Option<String>,
    second: Option<i64>,
}

impl Behaviour for TwoBugs {
    fn write(self, _: Option<Self>) -> Result<Self> {
        Ok(Self { first: self.first.or(Some(String::new())), second: self.second.map(|number| number.max(0)) })
    }
}

#[test]
fn the_run_goes_on_past_a_bug_that_every_plain_create_meets() {
    let report = Spy::default().fuzz::<TwoBugs>().cases(10).try_run().unwrap();
    let attributes: Vec<_> = report.findings.iter().map(|finding| finding.attribute.as_deref()).collect();
    assert_eq!(attributes, [Some("first"), Some("second")], "{report}");
    assert!(report.findings[1].steps[0].hcl.contains("second = -1\n"), "{report}");
}

#[test]
fn saved_findings_are_replayed_first_and_serve_as_a_baseline() {
    let out = tempfile::tempdir().unwrap();
    let saved = out.path().join("regressions.json");
    let report = zoo::fuzz("read-ignores-drift", true).fail_fast(true).out(out.path()).try_run().unwrap();
    assert!(report.findings[0].case > 1);
    let folder = report.findings[0].folder.as_ref().unwrap();
    for file in ["steps/1-create.tf", "steps/2-drift.tf", "steps/3-plan.tf", "reproduce.sh", "test.rs", "README.txt"] {
        assert!(folder.join(file).exists(), "{file}");
    }

    let replayed = |buggy| zoo::fuzz("read-ignores-drift", buggy).regressions(&saved).cases(1);
    assert_eq!(replayed(true).try_run().unwrap().findings[0].case, 1);
    assert_eq!(replayed(true).baseline(&saved).run().known.len(), 1);
    replayed(false).run();
    assert_eq!(zoo::fuzz("case-folded", true).baseline(&saved).cases(7).try_run().unwrap().findings.len(), 1);

    std::fs::write(&saved, r#"{"version": 3}"#).unwrap();
    assert!(replayed(true).try_run().unwrap_err().to_string().contains("it is of version 3"));
}

#[test]
fn runs_that_share_a_folder_keep_each_other_s_findings() {
    let (out, other) = (tempfile::tempdir().unwrap(), Arc::new(OnceLock::new()));
    let run = |kind, out: &Path| zoo::fuzz(kind, true).fail_fast(true).out(out);
    // The other run begins after this one, and ends before it.
    let (shared, theirs) = (out.path().to_owned(), other.clone());
    let meanwhile = move |_: &_| _ = theirs.get_or_init(|| run("default-on-non-computed", &shared).try_run().unwrap());
    let own = run("null-becomes-zero", out.path()).on_progress(meanwhile).try_run().unwrap();

    let saved = std::fs::read_to_string(out.path().join("regressions.json")).unwrap();
    assert_eq!(saved.matches("\"history\"").count(), 2, "{saved}");
    for finding in [&own.findings[0], &other.get().unwrap().findings[0]] {
        let readme = std::fs::read_to_string(finding.folder.as_ref().unwrap().join("README.txt")).unwrap();
        assert!(readme.contains(&finding.summary), "{readme}");
    }
}

#[derive(Model)]
struct Dated {
    #[attr(deprecated = "Use the other one.")]
    old: Option<i64>,
}

impl Behaviour for Dated {
    fn write(self, _: Option<Self>) -> Result<Self> {
        if self.old == Some(3) { Err(Error::new("Not three", "")) } else { Ok(self) }
    }
}

#[test]
fn what_the_provider_says_is_reported_once() {
    let report = Spy::default().fuzz::<Dated>().cases(4).run();
    let text = report.to_string();
    assert_eq!(text.matches("Use the other one.").count(), 1, "{text}");
    assert!(text.contains("the provider warned about old") && text.contains("Not three"), "{text}");
    assert!(serde_json::json!(report)["resources"][0]["messages"][0]["count"].as_u64() > Some(1));
}

/// The tests in `written/` are what the fuzzer writes, and are compiled here as a user would paste them.
mod written {
    use super::*;

    macro_rules! pasted {
        ($($module:ident: $kind:literal,)*) => {$(
            mod $module {
                /// The mended twin, on which the test passes.
                fn provider() -> impl Fn() -> planproof_sdk::Framework {
                    let (api, provider) = (crate::zoo::Api::default(), crate::zoo::provider($kind, false));
                    move || provider(api.clone())
                }

                include!(concat!("written/", $kind, ".rs.txt"));

                #[test]
                fn is_what_the_fuzzer_writes() {
                    let written = super::first_finding($kind).findings[0].to_rust_test();
                    let written = regex::Regex::new(r#"name = "\w+""#).unwrap().replace_all(&written, r#"name = "unique""#);
                    assert_eq!(written, include_str!(concat!("written/", $kind, ".rs.txt")), "\n{written}");
                }
            }
        )*};
    }

    pasted! {
        import: "import-incomplete",
        drift: "read-ignores-drift",
    }
}

#[derive(Model)]
struct Stubborn {
    name: String,
}

impl Behaviour for Stubborn {
    fn delete(self) -> Result<()> {
        Err(Error::new("No\u{1b}[2J", "It stays."))
    }
}

#[test]
fn what_cannot_be_destroyed_is_listed_with_its_state() {
    let out = tempfile::tempdir().unwrap();
    let report = Spy::default().fuzz::<Stubborn>().cases(1).out(out.path()).try_run().unwrap();
    assert_eq!(report.findings[0].property, Property::Destroyable);
    let leftover = &report.leftovers[0];
    assert_eq!(leftover.objects, ["spy_thing.a"]);
    assert!(planproof::State::load(leftover.state_file.as_ref().unwrap()).unwrap().get("spy_thing.a.name").is_some());
    let text = report.to_string();
    assert!(text.contains("could not be destroyed") && !text.contains('\u{1b}'), "{text}");
}

#[derive(Model)]
struct Lossy {
    colour: Option<String>,
    shape: Option<String>,
    size: Option<i64>,
}

impl Behaviour for Lossy {
    fn write(self, _: Option<Self>) -> Result<Self> {
        assert!(self.size != Some(-1), "<script>@all | `negative`");
        Ok(Self { colour: None, shape: None, ..self })
    }
}

#[test]
fn a_cause_comes_once_with_its_other_attributes_and_the_worst_comes_first() {
    let out = tempfile::tempdir().unwrap();
    let report = Spy::default().fuzz::<Lossy>().cases(12).out(&out).try_run().unwrap();
    let places = |finding: &planproof_fuzz::Finding| {
        let all = finding.attribute.iter().chain(finding.also.iter().flat_map(|it| &it.attribute));
        all.cloned().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(report.findings.iter().map(places).collect::<Vec<_>>(), ["size", "colour shape"], "{report}");

    let [page, summary] =
        ["report.html", "summary.md"].map(|name| std::fs::read_to_string(out.path().join(name)).unwrap());
    assert!(
        page.contains("&lt;script&gt;") && !page.contains("<script") && page.contains("<ins>+   size = -1</ins>"),
        "{page}"
    );
    assert!(
        page.contains("<b title=\"set\">s</b>")
            && page.contains("<s title=\"never set\">s</s>")
            && !page.contains("src=")
            && !page.contains("href="),
        "{page}"
    );
    assert!(
        summary.contains("\\<script\\>@\u{200b}all \\| \\`negative\\`") && summary.contains("| spy_thing (shape) |"),
        "{summary}"
    );
}

#[derive(Model)]
struct Reworded<const WORDING: usize> {
    name: String,
}

impl<const WORDING: usize> Behaviour for Reworded<WORDING> {
    fn delete(self) -> Result<()> {
        Err(Error::new(["It stays", "Deleting is not allowed"][WORDING], ""))
    }
}

#[test]
fn a_baseline_outlasts_another_seed_and_another_wording() {
    let out = tempfile::tempdir().unwrap();
    Spy::default().fuzz::<Reworded<0>>().cases(1).out(&out).try_run().unwrap();
    let later = Spy::default().fuzz::<Reworded<1>>().seed(7).cases(1).out(out.path().join("later"));
    assert_eq!(later.baseline(out.path().join("regressions.json")).run().known.len(), 1);
}
