//! The fuzzer, on in-process providers.

mod alarms;
mod kinds;
mod learning;
mod reach;
mod reports;
mod settings;
mod spy;
mod zoo;
