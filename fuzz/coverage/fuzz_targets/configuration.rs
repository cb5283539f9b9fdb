//! Any folder loads, or is refused with an error.
//!
//! The input is `main.tf`. Each form feed in it starts another file, whose first line is its path.

#![no_main]

use std::sync::Arc;

use planproof_lang::config::{LoadOptions, load};
use planproof_lang::files::Memory;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\x0c');
    let main = parts.next().map(|content| ("main.tf", content));
    let files = Memory::from_iter(main.into_iter().chain(parts.filter_map(|part| part.split_once('\n'))));
    if let Err(diagnostics) = load(Arc::new(files), &LoadOptions::default().query(true)) {
        assert!(diagnostics.has_errors());
        drop(diagnostics.to_string());
    }
});
