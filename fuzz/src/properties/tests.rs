//! Each property, on traces that are written out.

use std::sync::Arc;

use planproof_model::schema::{Attribute, Block, ProviderSchema, Schema};
use planproof_model::{Origin, Type};
use serde_json::json;

use super::{Control, Judge};
use crate::case::{Fault, Input, Operation, Outlines, Siblings, Step};
use crate::knowledge::{Abilities, Knowledge};
use crate::trace::written::{Written, config, own, parent, value};
use crate::trace::{Action, Call, Lookup, Told};

const NOTHING: [&str; 0] = [];

/// The violations as `property attribute`, with the type if it is not the case's own, and `?` after a warning.
/// The properties get the controls in the order in which they ask for them, and must ask for all.
#[track_caller]
fn judged_with(Written(trace): Written, controls: Vec<Written>) -> Vec<String> {
    let text = || Attribute::new(Type::String);
    let block = Block::new()
        .with("id", text().computed())
        .with("name", text().required())
        .with("note", text().optional())
        .with("flag", Attribute::new(Type::Bool).optional())
        .with("derived", text().computed())
        .with("secret", text().optional().sensitive())
        .with("group_id", text().optional());
    let mut schema = ProviderSchema::default();
    ["x_thing", "x_group"]
        .into_iter()
        .for_each(|name| schema.resources.insert(name, Schema::default().block(block.clone())));
    let data = Block::new().with("name", text().required()).with("note", text().computed());
    let abilities =
        Abilities { data_source: Some(crate::case::Outline::new("x_thing", &data).into()), ..Abilities::default() };
    let outlines = Outlines::new(schema.into());
    let mut knowledge = Knowledge::new(outlines.of("x_thing"), &Block::new(), abilities, false);
    (knowledge.behaviour.is_remote, knowledge.behaviour.notices_absence) = (true, true);
    controls.iter().flat_map(|it| it.0.moments()).chain(trace.moments()).for_each(|now| knowledge.learn(now));

    let mut known: Vec<(Control, _)> = Vec::new();
    for Written(control) in controls {
        let wanted = Judge::new(&knowledge, &outlines, &known).judge(&trace).wanted.remove(0);
        assert_eq!(wanted.case.steps, control.case.steps);
        known.push((wanted, control));
    }
    let verdict = Judge::new(&knowledge, &outlines, &known).judge(&trace);
    assert!(verdict.wanted.is_empty(), "{:?}", verdict.wanted);
    let describe = |violation: super::Violation| {
        let symptom = violation.symptom;
        let resource = Some(symptom.resource.to_string()).filter(|it| it != "x_thing");
        let attribute = violation.attribute.map(|id| knowledge.outline[id].path.clone());
        let words: Vec<String> =
            [Some(symptom.property.to_string()), resource, attribute].into_iter().flatten().collect();
        words.join(" ") + if symptom.is_warning { "?" } else { "" }
    };
    verdict.violations.into_iter().map(describe).collect()
}

#[track_caller]
fn judged(written: Written) -> Vec<String> {
    judged_with(written, Vec::new())
}

fn noted() -> Written {
    Written::created(json!({ "note": "a" }))
}

fn child() -> Written {
    Written::created(json!({ "group_id": "1" }))
}

#[test]
fn a_sound_life_breaks_nothing() {
    let life = noted().import().plan().apply(json!({ "note": "b" })).plan().afresh(json!({ "note": "b" })).clean_up();
    assert_eq!(judged(life), NOTHING);
    assert_eq!(judged(Written::new().apply(json!({ "note": "a" })).fails("no such note")), NOTHING);
}

#[test]
fn no_panic_and_no_hang() {
    let create = |json| Written::new().apply(json);
    assert_eq!(judged(create(json!({})).fails_as(Origin::Crash, "panic: nil map")), ["no-panic"]);
    assert_eq!(judged(create(json!({})).fails_as(Origin::Timeout, "late")), ["no-hang"]);
    assert_eq!(judged(create(json!({ "note": "3600s" })).fails_as(Origin::Timeout, "late")), NOTHING);
}

#[test]
fn contract() {
    let breach = || Written::new().apply(json!({})).fails_as(Origin::Engine, "Provider produced inconsistent result");
    assert_eq!(judged(breach()), ["contract"]);
    assert_eq!(judged(breach().edit(|it| it.tolerated = std::mem::take(&mut it.said))), ["contract?"]);
    let in_parent = breach().edit(|it| it.said[0].whose = crate::trace::Whose::Object(parent()));
    assert_eq!(judged(in_parent), ["contract x_group"]);
}

#[test]
fn empty_plan() {
    assert_eq!(judged(noted().reads(&own(), json!({ "note": null }))), ["empty-plan note"]);
    assert_eq!(judged(noted().finds_gone(&own())), ["empty-plan"]);
    // An attribute that the parent leaves to its children, and one that it sets.
    assert_eq!(judged(child().reads(&parent(), json!({ "note": "the child's" }))), ["empty-plan?"]);
    assert_eq!(judged(child().reads(&parent(), json!({ "name": "N" }))), ["empty-plan x_group name"]);
}

#[test]
fn empty_plan_of_a_child_after_its_parent_changes() {
    let change = |json| child().step(Step::apply(config(&json)).on_parent(&parent())).write(json);
    assert_eq!(judged(change(json!({ "note": "b" })).plan().finds_gone(&own())), ["empty-plan x_group"]);
    assert_eq!(judged(change(json!({ "name": "m" })).plan().finds_gone(&own())), ["empty-plan x_group"]);
    let moved = change(json!({ "name": "m" })).edit(|it| {
        Arc::make_mut(&mut it.after).get_mut(&parent()).unwrap().value = value(&json!({ "id": "m", "name": "m" }))
    });
    assert_eq!(judged(moved.plan().finds_gone(&own())), NOTHING);
    assert_eq!(judged(change(json!({ "note": "b" })).replaces_for("note").plan().finds_gone(&own())), NOTHING);
}

#[test]
fn stable_refresh() {
    assert_eq!(judged(noted().refreshes(&own(), json!({ "note": "b" }))), ["stable-refresh note"]);
    assert_eq!(judged(noted().refreshes(&own(), json!({ "note": "A" }))), ["stable-refresh note?"]);
    assert_eq!(judged(noted().refreshes(&own(), json!({ "derived": "10:00:01" }))), NOTHING);
}

#[test]
fn readable() {
    assert_eq!(judged(noted().fails("bad id").again().fails("bad id")), ["readable"]);
    assert_eq!(judged(noted().step(Operation::Refresh).record(Action::Refresh).fails("bad id")), ["readable"]);
}

#[test]
fn destroyable() {
    let stuck = || noted().clean_up().fails("in use").again().fails("in use");
    assert_eq!(judged(stuck()), ["destroyable"]);
    assert_eq!(judged(stuck().write(json!({ "flag": false })).clean_up()), ["destroyable?"]);
    assert_eq!(judged(noted().clean_up().fails("busy").again()), ["destroyable"]);
}

#[test]
fn update_equals_create() {
    let updated = |derived| noted().apply(json!({ "note": "b" })).stores(derived).plan();
    assert_eq!(judged(updated(json!({ "note": "a" })).afresh(json!({ "note": "b" }))), ["update-equals-create note"]);
    assert_eq!(judged(updated(json!({ "derived": "a" })).afresh(json!({ "note": "b" }))), NOTHING);
}

#[test]
fn update_equals_create_when_the_update_is_refused() {
    let refused = |from: &str, to: &str| {
        let update = Written::created(json!({ "note": from })).apply(json!({ "note": to })).fails("no");
        update.plan().reads(&own(), json!({ "note": "other" }))
    };
    assert_eq!(judged_with(refused("a", "b"), vec![refused("b", "a")]), ["update-equals-create"]);
    let back = Written::created(json!({ "note": "b" })).apply(json!({ "note": "a" }));
    assert_eq!(judged_with(refused("a", "b"), vec![back]), ["update-equals-create?"]);
    assert_eq!(judged(refused("a", "never accepted")), NOTHING);
}

#[test]
fn justified_replacement() {
    let update = || noted().apply(json!({ "note": "b" }));
    assert_eq!(judged(update().replaces_for("note")), NOTHING);
    assert_eq!(judged(update().replaces_for("name")), ["justified-replacement name"]);
    assert_eq!(judged(update().replaces_for("derived")), ["justified-replacement derived?"]);
}

#[test]
fn unknown_equals_known() {
    let mut unknown = config(&json!({}));
    unknown.set("note", Some(Input::text("a").later()));
    let refused = || {
        let create = Written::new().step(Step::apply(unknown.clone())).write(json!({ "note": "a" }));
        create.edit(|it| Arc::make_mut(&mut it.declared).get_mut(&own()).unwrap().config = unknown.clone()).fails("no")
    };
    assert_eq!(judged_with(refused(), vec![noted()]), ["unknown-equals-known"]);
    assert_eq!(judged_with(refused(), vec![Written::new().apply(json!({ "note": "a" })).fails("no")]), NOTHING);
}

#[test]
fn import_round_trip() {
    let lacking = |json: serde_json::Value, read: serde_json::Value| {
        let created = Written::created(json.clone()).0.records[0].after.clone();
        Written::created(json).import().stores(read.clone()).plan().edit(|it| it.after = created).reads(&own(), read)
    };
    assert_eq!(judged(lacking(json!({ "note": "a" }), json!({ "note": null }))), ["import-round-trip note"]);
    assert_eq!(judged(lacking(json!({ "note": "a" }), json!({ "note": "A" }))), ["import-round-trip note?"]);
    // Nothing tells a flag that is never read from an instruction, but a replacement does harm either way.
    let flag = || lacking(json!({ "flag": true }), json!({ "flag": null }));
    assert_eq!(judged(flag()), ["import-round-trip flag?"]);
    assert_eq!(judged(flag().replaces_for("flag")), ["import-round-trip flag"]);
    assert_eq!(judged(noted().import().plan().fails("bad id")), ["import-round-trip"]);
    assert_eq!(judged(noted().import().fails("bad id")), NOTHING);
}

#[test]
fn drift_noticed() {
    assert_eq!(judged(noted().drift(json!({ "note": "b" }))), ["drift-noticed note"]);
    assert_eq!(judged(noted().drift(json!({ "note": "b" })).reads(&own(), json!({ "note": "b" }))), NOTHING);
    let flag = || Written::created(json!({ "flag": true }));
    assert_eq!(judged(flag().drift(json!({ "flag": false }))), ["drift-noticed flag?"]);
    // The import shows that the API has it.
    assert_eq!(judged(flag().import().plan().drift(json!({ "flag": false }))), ["drift-noticed flag"]);
}

#[test]
fn vanished_recreated() {
    let vanished = || noted().step(Operation::Vanish).remove(Action::Vanish).stale_plan();
    assert_eq!(judged(vanished().finds_gone(&own())), NOTHING);
    assert_eq!(judged(vanished()), ["vanished-recreated"]);
    assert_eq!(judged(vanished().fails("404")), ["vanished-recreated"]);
    let orphaned = child().step(Step::from(Operation::Vanish).on_parent(&parent())).remove(Action::Vanish).stale_plan();
    assert_eq!(judged(orphaned.fails("no such group")), ["vanished-recreated"]);
}

#[test]
fn vanished_recreated_after_a_fault_in_a_destroy() {
    let destroyed = || gone(noted()).edit(|it| it.fault = Some(Fault::FailedRequest(1)));
    assert_eq!(judged(destroyed().stale_plan()), ["vanished-recreated"]);
    assert_eq!(judged(destroyed().stale_plan().finds_gone(&own())), NOTHING);
    let of_siblings = destroyed().plan().edit(|it| drop(Arc::make_mut(&mut it.declared).remove(&own())));
    assert_eq!(judged(of_siblings), NOTHING);
}

#[test]
fn failed_read_keeps() {
    let faulty = |written: Written| written.edit(|it| it.fault = Some(Fault::FailedRequest(1)));
    assert_eq!(judged(faulty(noted().step(Operation::Refresh).remove(Action::Refresh))), ["failed-read-keeps"]);
    assert_eq!(judged(faulty(noted().step(Operation::Refresh).record(Action::Refresh).fails("503"))), NOTHING);
}

#[test]
fn retry_converges() {
    let saved = || noted().apply(json!({ "note": "b" })).fails("no");
    assert_eq!(judged(saved().edit(|it| it.fault = Some(Fault::FailedRequest(1))).plan()), ["retry-converges"]);
    let create = || Written::new().apply(json!({ "note": "b" }));
    assert_eq!(judged_with(saved().plan(), vec![create().fails("no")]), ["retry-converges"]);
    assert_eq!(judged_with(saved().plan(), vec![create()]), NOTHING);
}

#[test]
fn nothing_left() {
    let failed = || Written::new().apply(json!({ "name": "qzqzqa" })).fails("too slow");
    assert_eq!(judged(failed().again().fails("it already exists")), ["nothing-left"]);
    assert_eq!(judged(failed().record(Action::Search).edit(|it| it.lookup = Lookup::Answer(true))), ["nothing-left"]);
    let taken = || failed().again().fails("not that one").again().fails("not that one");
    assert_eq!(judged_with(taken(), vec![failed()]), ["nothing-left"]);
    assert_eq!(
        judged_with(taken(), vec![Written::new().apply(json!({ "name": "qzqzqa" })).fails("not that one")]),
        NOTHING
    );

    let mut leaky =
        noted().clean_up().record(Action::Search).edit(|it| it.inventory = Some([("1".into(), json!(null))].into()));
    leaky.0.inventory = Some([].into());
    assert_eq!(judged(leaky), ["nothing-left"]);
}

#[test]
fn no_secret_leak() {
    let create = || Written::new().apply(json!({ "secret": "hushqzqzqa" }));
    assert_eq!(judged(create()), NOTHING);
    assert_eq!(judged(create().stores(json!({ "id": "n/hushbcdfga" }))), ["no-secret-leak secret"]);
    assert_eq!(judged(create().fails("hushbcdfga is too weak")), ["no-secret-leak secret"]);
}

#[test]
fn upgrade() {
    let upgrade = || noted().step(Operation::Upgrade).record(Action::Upgrade);
    assert_eq!(judged(upgrade()), NOTHING);
    assert_eq!(judged(upgrade().refreshes(&own(), json!({ "note": null }))), ["upgrade note"]);
    assert_eq!(judged(upgrade().fails("unknown version")), ["upgrade"]);
}

#[test]
fn listed_and_stable_identity() {
    let identify = |id: &'static str| {
        move |it: &mut crate::trace::Record| {
            Arc::make_mut(&mut it.after).get_mut(&own()).unwrap().identity = Some(id.into())
        }
    };
    let created = || Written::new().apply(json!({})).edit(identify("one")).plan();
    let list = |found: &str| {
        created().step(Operation::List).record(Action::List).edit(|it| it.lookup = Lookup::Listed(vec![found.into()]))
    };
    assert_eq!((judged(list("one")), judged(list("other"))), (Vec::new(), vec!["listed".to_owned()]));
    assert_eq!(judged(created().apply(json!({ "note": "b" })).edit(identify("one"))), NOTHING);
    assert_eq!(judged(created().apply(json!({ "note": "b" })).edit(identify("two"))), ["stable-identity"]);
}

#[test]
fn invariant() {
    assert_eq!(
        judged(Written::new().apply(json!({})).edit(|it| it.broken_invariants.push(("lucky".into(), "13".into())))),
        ["invariant"]
    );
}

#[test]
fn parallel_equals_serial() {
    let siblings = |at_once| {
        let siblings = Siblings { config: config(&json!({})), count: 8, varied: None, at_once };
        Written::new()
            .step(Operation::Siblings(siblings))
            .write(json!({}))
            .edit(|it| it.action = Action::CreateTogether)
    };
    let serial = || siblings(false).plan().remove(Action::DestroyTogether);
    assert_eq!(judged_with(siblings(true).fails("conflict"), vec![serial()]), ["parallel-equals-serial"]);
    assert_eq!(judged_with(siblings(true).plan().finds_gone(&own()), vec![serial()]), ["parallel-equals-serial"]);
    assert_eq!(judged_with(siblings(true).fails("only one"), vec![siblings(false).fails("only one")]), NOTHING);
}

#[test]
fn data_source_agrees() {
    let read = |note| {
        let step = noted().step(Operation::ReadData([("name".into(), "name".into())].into())).record(Action::ReadData);
        step.edit(|it| it.lookup = Lookup::Data(value(&json!({ "name": "n", "note": note }))))
    };
    assert_eq!(judged(read("a")), NOTHING);
    assert_eq!(judged(read("b")), ["data-source-agrees note"]);
}

/// An object whose create was seen, so that it is known where the API tells an id.
fn seen() -> Written {
    let id = Written::created(json!({})).0.records[0].stored(&own()).get("id").unwrap().as_str().unwrap().to_owned();
    Written::new().apply(json!({})).exchange(Call::Create, "POST /things 201", json!({ "id": id })).plan()
}

fn gone(written: Written) -> Written {
    written.step(Operation::Destroy).remove(Action::Destroy)
}

#[test]
fn an_object_that_the_api_made_is_in_the_state_or_was_deleted() {
    let again = || gone(seen()).exchange(Call::Delete, "DELETE /things/1 204", json!(null)).apply(json!({}));
    let made = |status: &str| again().exchange(Call::Create, &format!("POST /things {status}"), json!({ "id": "x" }));
    let halfway = || made("201").exchange(Call::Create, "PUT /things/x/tags !500", json!(null));
    assert_eq!(judged(halfway().fails("500")), ["nothing-left"]);
    assert_eq!(judged(halfway().exchange(Call::Create, "DELETE /things/x 204", json!(null)).fails("500")), NOTHING);
    assert_eq!(judged(made("?").fails("reset")), ["nothing-left?"]);
    assert_eq!(judged(again().exchange(Call::Create, "POST /things !500", json!(null)).fails("500")), NOTHING);

    let repeated =
        |id| made("?").exchange(Call::Create, "POST /things 201", json!({ "id": id })).stores(json!({ "id": id }));
    assert_eq!(judged(repeated("y")), ["retry-makes-one"]);
    assert_eq!(judged(repeated("x")), NOTHING);
}

#[test]
fn failed_update_keeps() {
    let failed = |line| seen().apply(json!({ "note": "b" })).exchange(Call::Update, line, json!(null)).fails("no");
    assert_eq!(judged(failed("PUT /things/1 !500").stores(json!({ "note": "b" }))), ["failed-update-keeps"]);
    assert_eq!(judged(failed("PUT /things/1 ?").stores(json!({ "note": "b" }))), NOTHING);
    assert_eq!(judged(failed("PUT /things/1 !500")), NOTHING);
}

#[test]
fn failed_delete_keeps() {
    let failed = || gone(seen()).exchange(Call::Delete, "DELETE /things/1 !500", json!(null));
    assert_eq!(judged(failed()), ["failed-delete-keeps"]);
    assert_eq!(judged(failed().exchange(Call::Delete, "DELETE /things/1 204", json!(null))), NOTHING);
}

#[test]
fn destroy_deletes() {
    assert_eq!(judged(gone(seen()).exchange(Call::Delete, "DELETE /things/n 404", json!(null))), ["destroy-deletes"]);
    assert_eq!(judged(gone(seen())), ["destroy-deletes"]);
    assert_eq!(judged(gone(seen()).exchange(Call::Delete, "POST /things/1/remove 200", json!(null))), NOTHING);
}

#[test]
fn reads_do_not_write() {
    let read = |line| judged(seen().exchange(Call::Read, line, json!(null)));
    assert_eq!(read("PATCH /things/1 200"), ["reads-do-not-write"]);
    for line in ["GET /things/1 200", "PUT /things/lookup-id 200", "POST /api 200", "PATCH /things/1?dryRun=All 200"] {
        assert_eq!(read(line), NOTHING, "{line}");
    }
}

#[test]
fn a_secret_in_the_log() {
    let logged = |line: &str| {
        let created = Written::created(json!({ "secret": "hushqzqzqa" }));
        judged(created.edit(|it| {
            let line = it.declared[&own()].naming.spell(line);
            it.logged.push(Told { line, has_credential: false });
        }))
    };
    assert_eq!(logged("sending hushqzqzqa"), ["no-secret-leak secret"]);
    assert_eq!(logged("hushed"), NOTHING);
}
