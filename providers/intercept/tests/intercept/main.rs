//! The proxy between a client and an API, both in this process and on loopback.

mod api;
mod client;
mod endpoints;
mod faults;
mod hosts;
mod passing;
mod recording;
