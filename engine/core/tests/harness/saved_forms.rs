//! Files as editors really save them give the result of clean ones, or a message that names the cause.

use std::fs;
use std::path::Path;

use planproof::{Harness, State, Step, Value};

const NATIVE: &str = r#"# Größen
variable "größe" {
  type = number
}

resource "terraform_data" "名前" {
  input = [for n in [var.größe] : // one
    "${n}${local.é}"]
}

output "größen" {
  value = terraform_data.名前.output
}
"#;
const JSON: &str = "{\n  \"locals\": {\"é\": \"ü\"}\n}\n";
const VARIABLES: &str = "größe = 3\n";
const FILES: [(&str, &str); 3] = [("main.tf", NATIVE), ("more.tf.json", JSON), ("terraform.tfvars", VARIABLES)];

type Save = fn(&str) -> Vec<u8>;

const CRLF: Save = |text| text.replace('\n', "\r\n").into();
const NO_FINAL_NEWLINE: Save = |text| text.trim_end().into();
const BYTE_ORDER_MARK: Save = |text| format!("\u{feff}{text}").into();
const UTF_16: Save = |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
const LATIN_1: Save = |text| text.chars().map(|c| u8::try_from(c).unwrap_or(b'x')).collect();

/// Applies the files, with one of them saved in another way.
fn apply(odd_file: &str, save: Save) -> Result<State, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        fs::write(folder.path().join(name), if name == odd_file { save(text) } else { text.into() }).unwrap();
    }
    let outcome = Harness::new().try_apply(Step::folder(folder.path()));
    outcome.map(|outcome| outcome.state().clone()).map_err(|failure| failure.to_string())
}

fn load(folder: &Path, save: Save) -> Result<State, String> {
    let path = folder.join("terraform.tfstate");
    fs::write(&path, save(&apply("", CRLF).unwrap().to_json().unwrap())).unwrap();
    State::load(path).map_err(|errors| errors.to_string())
}

#[track_caller]
fn assert_right(state: Result<State, String>) {
    let state = state.unwrap();
    assert!(state.get("terraform_data.名前.id").is_some());
    assert_eq!(state.get("output.größen"), Some(Value::tuple(["3ü".into()])));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for save in [CRLF, NO_FINAL_NEWLINE, BYTE_ORDER_MARK] {
        assert_right(apply("main.tf", save));
        assert_right(apply("terraform.tfvars", save));
        assert_right(load(folder.path(), save));
    }
    assert_right(apply("more.tf.json", CRLF));
    assert_right(apply("more.tf.json", NO_FINAL_NEWLINE));
}

#[test]
fn json_syntax_refuses_a_byte_order_mark_as_terraform_does() {
    let error = apply("more.tf.json", BYTE_ORDER_MARK).unwrap_err();
    assert!(error.contains("byte-order mark") && error.contains("more.tf.json"), "{error}");
}

#[test]
fn another_encoding_is_refused_with_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for save in [UTF_16, LATIN_1] {
        let configuration = FILES.map(|(name, _)| (name, apply(name, save)));
        for (name, outcome) in configuration.into_iter().chain([("terraform.tfstate", load(folder.path(), save))]) {
            let error = outcome.unwrap_err();
            assert!(error.contains("UTF-8") && error.contains(name), "{error}");
        }
    }
}

#[test]
fn the_deepest_value_that_an_expression_builds_is_read_back_from_state() {
    let depth = planproof_lang::limits::MAX_VALUE_DEPTH;
    let value = format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let hcl = format!("resource \"terraform_data\" \"a\" {{ input = {value} }}\noutput \"a\" {{ value = {value} }}\n");
    let written = Harness::new().apply(&hcl).state().to_json().unwrap();
    Harness::new().starting_state(State::from_json(&written).unwrap()).plan(&hcl).expect_empty();
}
