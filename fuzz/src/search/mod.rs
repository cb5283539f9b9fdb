//! The loop: which case runs next and where, and how a violation becomes a finding.

mod campaign;
mod claims;
mod discover;
mod drive;
mod explore;
mod health;
mod investigate;
mod schedule;
mod triggers;
mod workers;

pub(crate) use campaign::run;
