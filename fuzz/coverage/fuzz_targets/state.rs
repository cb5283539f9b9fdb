//! Any text is refused, or is a state that writes out as text that reads back the same.

#![no_main]

use planproof::State;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(state) = State::from_json(text) else { return };
    for address in state.addresses() {
        let _ = state.get(&address.to_string());
    }
    let written = state.to_json().expect("what was read can be written");
    let again = State::from_json(&written).expect("what was written can be read");
    assert_eq!(again.to_json().ok(), Some(written));
});
