//! Installation from folders, and from a registry and a mirror that the tests serve on loopback.

mod files;
mod folders;
mod modules;
mod network;
mod server;
mod world;
