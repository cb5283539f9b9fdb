//! The fuzzer, on in-process providers.

mod alarms;
mod kinds;
mod learning;
mod names;
mod reach;
mod reports;
mod secrets;
mod settings;
mod spy;
mod stored;
mod wording;
mod zoo;
