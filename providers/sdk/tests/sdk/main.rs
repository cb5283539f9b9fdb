//! The SDK, driven through the harness.

mod echo;
mod fields;
mod kinds;
mod legacy;
mod lifecycle;
mod mux;
mod planning;
mod start_up;
mod upgrades;
mod validation;
