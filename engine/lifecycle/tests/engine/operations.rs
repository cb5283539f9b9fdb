use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use planproof_engine::{Action, LiveState, PlanOptions, Progress, State, Work};
use planproof_lang::config::parse_instance;

use crate::{engine, errors, load, plan};

const ONE: &str = r#"resource "terraform_data" "a" { input = "one" }"#;
const CHAIN: &str = r#"
    resource "terraform_data" "a" {}
    resource "terraform_data" "b" { input = terraform_data.a.id }
"#;

#[tokio::test(flavor = "multi_thread")]
async fn every_operation_can_be_spawned() {
    let work = async {
        let (engine, configuration, state) = (engine(), load(&[("main.tf", ONE)]), LiveState::default());
        let (address, options) = (parse_instance("terraform_data.a").unwrap(), PlanOptions::default);
        assert!(engine.validate(&configuration).await.diagnostics.is_empty());
        assert!(engine.import(&configuration, &state, &address, "old", options()).await.diagnostics.is_empty());
        assert!(engine.refresh(&configuration, &state, options()).await.diagnostics.is_empty());
        assert_eq!(errors(&engine.query(&configuration, &state.get(), options()).await), ["No resources to query"]);
        assert!(engine.open_state_store(&configuration, "client").await.0.is_none());
        let plan = engine.plan(&configuration, &state.get(), options()).await.0.unwrap();
        assert_eq!(engine.apply(&plan, &state).await.operations, [(Action::Update, address)]);
        state.get()
    };
    let state = tokio::spawn(work).await.unwrap();
    assert_eq!(state.get("terraform_data.a.id"), Some("old".into()));
    assert_eq!((state.serial(), state.lineage().len()), (3, 36));
}

#[tokio::test]
async fn a_plan_fits_only_the_state_that_it_was_made_from() {
    let state = LiveState::default();
    let first = plan(ONE, &state, PlanOptions::default()).await;
    assert!(engine().apply(&first, &state).await.diagnostics.is_empty());
    assert_eq!(errors(&engine().apply(&first, &state).await), ["Saved plan is stale"]);

    let second = plan(CHAIN, &state, PlanOptions::default()).await;
    let mut edited = state.get();
    edited.taint("terraform_data.a");
    assert_eq!(errors(&engine().apply(&second, &LiveState::new(edited)).await), ["Saved plan is stale"]);
    let mut elsewhere = engine();
    elsewhere.workspace = "other".into();
    assert_eq!(errors(&elsewhere.apply(&second, &state).await), ["Saved plan is stale"]);
    let stranger = LiveState::default();
    assert_eq!(errors(&engine().apply(&second, &stranger).await), ["Saved plan does not match the given state"]);
    assert!(stranger.get().is_empty());

    let reread = LiveState::new(State::from_json(&state.get().to_json().unwrap()).unwrap());
    assert!(engine().apply(&second, &reread).await.diagnostics.is_empty());
}

#[tokio::test]
async fn an_interrupt_ends_the_apply_with_what_was_done_in_the_state() {
    let (state, mut engine) = (LiveState::default(), engine());
    let (stop, heard) = (Arc::new(AtomicBool::new(false)), Arc::new(Mutex::new(Vec::new())));
    let (asked, noted, seen) = (stop.clone(), heard.clone(), state.clone());
    engine.is_interrupted = Some(Arc::new(move || asked.load(SeqCst)));
    engine.observer = Some(Arc::new(move |event| {
        noted.lock().unwrap().push((event.work, event.progress == Progress::Ended, seen.get().is_empty()));
        stop.store(true, SeqCst);
    }));
    let report = engine.apply(&plan(CHAIN, &state, PlanOptions::default()).await, &state).await;

    assert_eq!(errors(&report), ["execution halted"]);
    let creating = Work::Change(Action::Create);
    assert_eq!(*heard.lock().unwrap(), [(creating, false, true), (creating, true, false)]);
    assert_eq!(state.get().addresses().map(ToString::to_string).collect::<Vec<_>>(), ["terraform_data.a"]);
}
