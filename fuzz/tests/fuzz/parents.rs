//! Types that hang from others: the links are found, and so are the bugs that lie between objects.

use planproof_fuzz::Report;
use planproof_sdk::{Attr, Context, Error, Framework, Model, Resource, Result};

use crate::zoo::family::{Api, KINDS};

#[test]
fn kinds_that_need_two_types_are_found_blamed_and_shrunk() {
    for (kind, property, resource, steps) in KINDS {
        let out = tempfile::tempdir().unwrap();
        let report = Api::with_bug(kind).fuzz().cases(24).fail_fast(true).out(&out).try_run().unwrap();
        let finding = report.findings.first().unwrap_or_else(|| panic!("{kind}: {report}"));
        assert_eq!((finding.property, finding.resource.as_str()), (property, resource), "{kind}: {report}");
        assert!(finding.steps.len() <= steps, "{kind}: {finding}");

        let replayed = |api: Api| api.fuzz().replay(finding.folder.as_ref().unwrap()).out(&out).try_run().unwrap();
        assert_eq!(replayed(Api::with_bug(kind)).findings.len(), 1, "{kind}");
        let mended = replayed(Api::default());
        assert!(mended.findings.is_empty() && mended.is_complete(), "{kind}: {mended}");
    }
}

#[test]
fn the_mended_family_is_clean_and_leaves_nothing() {
    let api = Api::default();
    let report = api.fuzz().cases(40).run();
    assert_eq!((report.warnings.len(), api.count()), (0, 0), "{report}");
    assert_eq!(report.resources[0].links["pen_id"], "zoo_pen.id");
}

#[test]
fn only_the_types_that_are_allowed_are_made() {
    let api = Api::default();
    let report = api.fuzz().resource("zoo_bowl").cases(3).try_run().unwrap();
    assert!(report.resources[0].problem.as_ref().unwrap().contains("allow zoo_pen as a parent"), "{report}");
    let report = api.fuzz().resource("zoo_bowl").parent("zoo_pen").cases(3).run();
    assert_eq!(report.resources.len(), 1, "{report}");
}

/// Its API takes a tape only on a shelf of the kind `tape`, by that shelf's code.
#[derive(Model)]
struct Shelf {
    name: String,
    /// Such as `book`.
    kind: String,
    #[attr(computed)]
    code: Attr<String>,
}

#[derive(Model)]
struct Tape {
    name: String,
    place: String,
}

macro_rules! stored {
    ($($model:ident: $write:expr;)*) => {$(
        impl Resource for $model {
            type Client = ();

            async fn create(self, (): &(), _: &mut Context) -> Result<Self> {
                $write(self)
            }

            async fn read(self, (): &(), _: &mut Context) -> Result<Option<Self>> {
                Ok(Some(self))
            }

            async fn update(self, _: Self, (): &(), _: &mut Context) -> Result<Self> {
                $write(self)
            }

            async fn delete(self, (): &(), _: &mut Context) -> Result<()> {
                Ok(())
            }
        }
    )*};
}

stored! {
    Shelf: |it: Shelf| match it.kind.as_str() {
        "book" | "tape" => Ok(Shelf { code: format!("tape-{}", it.name).into(), ..it }),
        kind => Err(Error::message(format!("there is no {kind}"))),
    };
    Tape: |it: Tape| if it.place.starts_with("tape-") { Ok(it) } else { Err(Error::message("no")) };
}

fn library() -> planproof_fuzz::Fuzz {
    let provider = || Framework::with_client(()).resource::<Shelf>("x_shelf").resource::<Tape>("x_tape").build();
    planproof_fuzz::Fuzz::new(provider).jobs(1).cases(2)
}

fn tape(report: &Report) -> &planproof_fuzz::Coverage {
    &report.resources[1]
}

#[test]
fn a_link_that_no_name_gives_away_is_learnt_from_the_checkout_s_docs_and_kept_for_the_next_run() {
    assert!(tape(&library().try_run().unwrap()).problem.is_some());

    let (checkout, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(checkout.path().join("go.mod"), "module example.invalid/terraform-provider-x\n").unwrap();
    std::fs::create_dir(checkout.path().join("docs")).unwrap();
    let page = "\u{feff}# Tapes\r\n```shell\r\nls\r\n```\r\n```hcl\r\nnot { HCL\r\n```\r\n```terraform\r\n\
        resource \"x_shelf\" \"s\" {\r\n  name = \"production\"\r\n  kind = \"tape\"\r\n}\r\n\
        resource \"x_tape\" \"t\" {\r\n  name = \"t\"\r\n  place = x_shelf.s.code\r\n}\r\n```";
    std::fs::write(checkout.path().join("docs/tape.md"), page).unwrap();
    let report = library().find_examples(checkout.path().join("bin/provider")).out(&out).run();
    assert_eq!(tape(&report).links["place"], "x_shelf.code", "{report}");

    let again = library().out(&out).run();
    assert_eq!((tape(&again).created, tape(&again).refused), (2, 0), "{again}");
    assert!(std::fs::read_to_string(out.path().join("learnt.json")).unwrap().starts_with("{\n  \"version\": 1,"));
}
