//! The Harness, as a provider's author uses it.

mod checks;
mod clean_up;
mod deferral;
mod explanations;
mod faults;
mod fresh_providers;
mod function_results;
mod imports;
mod lifecycle;
mod migration;
mod plans;
mod round_trips;
mod saved_forms;
mod scale;
mod secrets;
mod state_files;
mod state_stores;
mod totals;
mod toy;
mod warnings;
