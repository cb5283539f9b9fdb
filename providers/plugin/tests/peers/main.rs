//! The plugin client against real providers, which `fixtures/install-peers` installs.

mod descriptors;
mod providers;
