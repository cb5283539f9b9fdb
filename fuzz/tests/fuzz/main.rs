//! The fuzzer, on in-process providers.

mod alarms;
mod kinds;
mod learning;
mod names;
mod parents;
mod reach;
mod reports;
mod safety;
mod secrets;
mod settings;
mod spy;
mod stored;
mod wording;
mod zoo;
