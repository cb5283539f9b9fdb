//! Loading a configuration, where no recorded case can say what is right: limits, downloads, and what is unsupported.

use std::sync::Arc;

use planproof_lang::config::{Address, Config, Inputs, LoadOptions, load, parse_instance};
use planproof_lang::files::Memory;
use planproof_model::{Diagnostics, Value};

fn try_load<T: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (impl AsRef<std::path::Path>, T)>,
) -> Result<Config, Diagnostics> {
    load(Arc::new(Memory::from_iter(files)), &LoadOptions::default())
}

fn summaries(diagnostics: &Diagnostics) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic.summary.as_str()).collect()
}

#[track_caller]
fn assert_refused(files: &[(&str, &str)], summary: &str) {
    assert_eq!(summaries(&try_load(files.iter().copied()).unwrap_err()), [summary]);
}

#[test]
fn mistakes_in_all_files_are_reported_in_order_with_their_lines() {
    let errors = try_load([
        ("b.tf", "\nresorce \"a\" \"b\" {}"),
        ("a.tf", "output \"o\" {}\nlocals {"),
        ("c.tf.json", "{\n\n,}"),
    ]);
    let errors = errors.unwrap_err();
    let places: Vec<_> =
        errors.iter().flat_map(|error| &error.span).map(|span| (span.file().name(), span.position().0)).collect();
    assert_eq!(places, [("a.tf", 2), ("b.tf", 2), ("c.tf.json", 3)]);
    assert!(errors[1].detail.ends_with("Did you mean \"resource\"?"), "{errors}");
}

#[test]
fn what_is_out_of_scope_is_named() {
    assert_refused(
        &[("main.tf", "resource \"a\" \"b\" {\n provisioner \"ansible\" {}\n}")],
        "Missing required provisioner plugin",
    );
    assert_refused(&[("main.tf", "module \"m\" { source = \"acme/net/cloud\" }")], "Module not installed");
    assert_refused(&[("readme.txt", "")], "No configuration files");
    for (block, warning) in
        [("backend \"s3\"", "Backend configuration ignored"), ("cloud", "Cloud configuration ignored")]
    {
        let config = try_load([("main.tf", format!("terraform {{\n {block} {{}}\n}}"))]).unwrap();
        assert_eq!(summaries(&config.warnings), [warning]);
    }
}

#[test]
fn a_downloaded_module_is_found_through_the_manifest() {
    let manifest = r#"{"Modules": [{"Key": "", "Source": "", "Dir": "."},
        {"Key": "net", "Source": "registry.terraform.io/acme/net/cloud",
         "Version": "1.2.3", "Dir": ".terraform/modules/net"}]}"#;
    let calling = |source: &str, version: &str| {
        try_load([
            ("main.tf", &*format!("module \"net\" {{\n source = \"{source}\"\n version = \"{version}\"\n}}")),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/net/main.tf", "module \"zone\" { source = \"./zone\" }"),
            (".terraform/modules/net/zone/main.tf", ""),
        ])
    };
    let config = calling("acme/net/cloud", "~> 1.1").unwrap();
    assert_eq!(config.modules().last().unwrap().folder.to_str(), Some(".terraform/modules/net/zone"));
    assert_eq!(
        summaries(&calling("acme/net/cloud", "~> 1.1.0").unwrap_err()),
        ["Module version requirements have changed"]
    );
    assert_eq!(summaries(&calling("other/net/cloud", "1.2.3").unwrap_err()), ["Module source has changed"]);
}

#[test]
fn endless_and_exploding_module_trees_are_refused() {
    assert_refused(
        &[("main.tf", "module \"a\" { source = \"./a\" }"), ("a/main.tf", "module \"up\" { source = \"../\" }")],
        "Recursive module call",
    );
    let chain = |levels: usize, calls: usize| {
        let module = |level: usize| {
            (0..calls).map(|at| format!("module \"m{at}\" {{ source = \"/{}\" }}\n", level + 1)).collect::<String>()
        };
        let below = (1..=levels)
            .map(|level| (format!("/{level}/main.tf"), if level < levels { module(level) } else { String::new() }));
        try_load(below.chain([("main.tf".into(), module(0))]))
    };
    assert_eq!(chain(64, 1).unwrap().modules().count(), 65);
    assert_eq!(summaries(&chain(65, 1).unwrap_err()), ["Modules nested too deeply"]);
    assert_eq!(summaries(&chain(40, 2).unwrap_err()), ["Configuration too large"]);
}

#[test]
fn json_that_is_too_deep_or_marked_is_refused_by_its_cause() {
    let deep = format!("{{\"locals\": {{\"a\": {}{}}}}}", "[".repeat(20_000), "]".repeat(20_000));
    assert_refused(&[("main.tf.json", &deep)], "Nesting too deep");
    assert!(try_load([("main.tf.json", "\u{feff}{}")]).unwrap_err().to_string().contains("byte-order mark"));
}

#[test]
fn a_file_of_repeats_gives_a_bounded_report() {
    assert_eq!(try_load([("main.tf", "variable \"v\" {}\n".repeat(2000))]).unwrap_err().len(), 100);
}

#[test]
fn later_inputs_win_and_the_environment_loses() {
    let declared = "variable \"a\" {}\nvariable \"b\" {}\nvariable \"c\" {}\nvariable \"d\" {}";
    let config = try_load([
        ("main.tf", declared),
        ("terraform.tfvars", "b = \"auto\""),
        ("x.tfvars", "c = \"file\"\nd = \"file\""),
    ]);
    let inputs = Inputs::default().text("c", "text").file("x.tfvars").value("d", "value");
    let inputs = inputs.environment("a", "environment").environment("b", "environment").environment("stranger", "");
    let values = config.unwrap().root_values(&inputs, &mut Diagnostics::new()).unwrap().values;
    assert_eq!(Vec::from_iter(values.into_values()), ["environment", "auto", "file", "value"].map(Value::from));
}

#[test]
fn a_secret_that_does_not_parse_is_not_quoted() {
    let config = try_load([("main.tf", "variable \"v\" {\n type = list(string)\n sensitive = true\n}")]).unwrap();
    let errors = config.root_values(&Inputs::default().text("v", "[\"hunter2\""), &mut Diagnostics::new()).unwrap_err();
    assert_eq!(errors[0].span.as_ref().unwrap().file().name(), "main.tf");
}

#[test]
fn only_the_last_key_of_a_target_may_be_left_out() {
    let instance = parse_instance("module.a[0].data.b.c[\"k\"]").unwrap();
    for (target, selects) in [
        ("module.a", true),
        ("module.a[0].data.b.c", true),
        ("module.a[1]", false),
        ("module.a.data.b.c", false),
        ("module.a[0].b.c", false),
    ] {
        let address: Address = target.parse().unwrap();
        assert_eq!((address.contains(&instance), address.to_string()), (selects, target.to_owned()));
    }
    for text in ["module.a", "a", "a.b.c", "a.b[-1]", "a.b[var.c]", "module", "var.a", ""] {
        assert!(parse_instance(text).is_err(), "{text}");
    }
}
