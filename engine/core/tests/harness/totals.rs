//! A configuration whose parts are each within their limits is still refused if it is too large in all.

use planproof::{Harness, Step};

/// A string of 30 MB, made without going through it.
const LARGE: &str = r#"locals {
  k = format("%1000s", "")
  m = join("", [for n in range(1000) : local.k])
  large = join("", [for n in range(30) : local.m])
}
"#;

fn refusal(step: impl Into<Step>) -> String {
    let failure = Harness::new().try_plan(step).expect_err("it should be too large");
    assert_eq!(failure.diagnostics()[0].summary, "Configuration too large");
    failure.diagnostics()[0].detail.clone()
}

fn with_locals(value: &str) -> String {
    (0..20).fold(LARGE.to_owned(), |config, n| format!("{config}locals {{ l{n} = {value} }}\n"))
}

#[test]
fn many_large_values_are_refused_unless_they_share_their_parts() {
    assert!(refusal(with_locals("\"${local.large}.\"")).contains("values of all expressions may take at most 512 MiB"));
    Harness::new().plan(with_locals("{ a = [local.large] }"));
}

#[test]
fn many_instances_with_a_large_argument_are_refused() {
    let config = format!("{LARGE}resource \"terraform_data\" \"a\" {{\ncount = 20\ntriggers_replace = local.large\n}}");
    assert!(refusal(config).contains("arguments of all resource instances may take at most 512 MiB"));
}

#[test]
fn many_large_files_are_refused() {
    let text = "{}".to_owned() + &" ".repeat(15 << 20);
    let files = (0..6).map(|n| (format!("{n}.tf.json"), text.clone()));
    assert!(refusal(Step::files(files)).contains("at most 64 MiB"));
}
