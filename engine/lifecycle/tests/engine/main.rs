//! The engine as a program that embeds it sees it.

mod operations;
mod plan_files;

use std::sync::Arc;

use planproof_engine::{Configuration, Engine, Factories, LiveState, LoadOptions, Plan, PlanOptions, Report};
use planproof_lang::files::Memory;

fn engine() -> Engine {
    Engine::new(Factories::new())
}

fn load(files: &[(&str, &str)]) -> Arc<Configuration> {
    Configuration::load_from(Arc::new(Memory::from_iter(files.iter().copied())), &LoadOptions::default()).unwrap()
}

async fn plan(text: &str, state: &LiveState, options: PlanOptions) -> Plan {
    let (plan, report) = engine().plan(&load(&[("main.tf", text)]), &state.get(), options).await;
    plan.unwrap_or_else(|| panic!("{}", report.diagnostics))
}

fn errors(report: &Report) -> Vec<&str> {
    report.diagnostics.errors().map(|error| error.summary.as_str()).collect()
}
