//! A finding as a test to paste.

use std::fmt::Write;

use super::text::headline;
use crate::properties::Sign;
use crate::settings::placeholder;
use crate::{Action, Finding, Property, Step};

impl Finding {
    /// The finding as a `#[test]` that fails until the bug is mended. It calls a function `provider()`,
    /// which is to return the provider's factory.
    pub fn to_rust_test(&self) -> String {
        let replay = &self.replay;
        let has_upgrade = self.steps.iter().any(|step| step.operation == Action::Upgrade);
        let first = if has_upgrade { "old_provider" } else { "provider" };
        let mut harness =
            format!("let mut tf = planproof::Harness::new().provider({:?}, {first}())", replay.setup.provider);
        for (name, is_collection) in &replay.setup.variables {
            let text = format!("std::env::var(\"TF_VAR_{name}\").unwrap()");
            let value =
                if *is_collection { format!("planproof::Value::from_untyped_json(&{text}).unwrap()") } else { text };
            _ = write!(harness, ".var({name:?}, {value})");
        }
        let is_tolerated = self.property == Property::Contract && replay.sign == Sign::Unseen;
        let mut lines = vec![harness + if is_tolerated { ".strict_legacy(true);" } else { ";" }];

        let watched = replay.shown_in.as_ref().filter(|_| replay.sign == Sign::ChangedValue);
        let watched =
            watched.zip(self.steps.last()).map(|(name, step)| format!("tf.state().get(\"{}.{name}\")", step.address));
        for (at, step) in self.steps.iter().enumerate() {
            let is_last = at + 1 == self.steps.len();
            lines.push(String::new());
            lines.extend(
                watched.iter().filter(|_| at == self.last_change()).map(|value| format!("let before = {value};")),
            );
            lines.extend(step.fault.iter().map(|fault| format!("// Arrange here that {fault}.")));
            if step.operation == Action::Import && at == self.last_change() && step.argument.as_deref() == Some("{id}")
            {
                lines.push(format!("tf.verify_import({:?});", step.address));
                break;
            }
            lines.push(statement(step, is_last.then_some(replay.sign), &replay.setup.provider));
        }
        match watched {
            Some(value) => lines.extend(["tf.refresh();".to_owned(), format!("assert_eq!({value}, before);")]),
            None if replay.sign == Sign::Disagreement => {
                let path = self
                    .steps
                    .last()
                    .zip(replay.shown_in.as_ref())
                    .map(|(step, name)| format!("{}.{name}", step.address));
                lines.extend(
                    path.map(|path| format!("assert_eq!(tf.state().get(\"data.{path}\"), tf.state().get({path:?}));")),
                );
            }
            None if !replay.sign.can_be_asserted() && !is_tolerated => {
                lines.push(format!("todo!(\"check that this is not so: {{}}\", {:?});", self.summary))
            }
            None => {}
        }
        let mut test = format!("// {}\n#[test]\nfn {}() {{\n", headline(self), self.slug());
        for line in lines {
            _ = writeln!(test, "{}", format!("    {line}").trim_end());
        }
        test + "}\n"
    }
}

/// What a step is in Rust. `sign` is how the finding shows, if it does in this step.
fn statement(step: &Step, sign: Option<Sign>, provider: &str) -> String {
    let (hcl, address, argument) = (raw_string(&step.hcl), &step.address, step.argument.as_deref().unwrap_or_default());
    let expectation = match sign {
        Some(Sign::NoChanges) => ".expect_non_empty()",
        Some(Sign::Changes) => ".expect_empty()",
        _ => "",
    };
    match step.operation {
        Action::Update if sign == Some(Sign::Replacement) => format!("tf.plan({hcl}).expect_update({address:?});"),
        _ if step.fault.is_some() && step.operation == Action::Refresh => "_ = tf.try_refresh();".to_owned(),
        _ if (step.fault.is_some() || step.fails) && sign.is_none() => format!("_ = tf.try_apply({hcl});"),
        Action::Create
        | Action::Update
        | Action::Destroy
        | Action::ReadData
        | Action::CreateTogether
        | Action::DestroyTogether => format!("tf.apply({hcl});"),
        Action::Search => format!("assert!(tf.try_import({hcl}, {address:?}, {argument:?}).is_err());"),
        // Its children go with it.
        Action::Vanish if is_about_parent(step) => format!("tf.apply_out_of_band({hcl});"),
        Action::Replace => format!("tf.apply(planproof::Step::hcl({hcl}).replace({address:?}));"),
        Action::CreateAfresh => format!("tf.destroy();\n    tf.apply({hcl});"),
        Action::Plan | Action::Move => format!("tf.plan({hcl}){expectation};"),
        Action::Refresh => "tf.refresh();".to_owned(),
        Action::Vanish => format!("tf.delete_out_of_band({address:?});"),
        Action::Drift => format!("tf.apply_out_of_band({hcl});"),
        Action::Import => {
            let parts = placeholder().captures_iter(argument).map(|groups| format!(", part({:?})", &groups[1]));
            let literals = placeholder().split(argument).map(|text| text.replace('{', "{{").replace('}', "}}"));
            let template = literals.collect::<Vec<_>>().join("{}");
            [
                "let mut state = tf.state();".to_owned(),
                format!("let object = state.get({address:?}).unwrap().unmarked_deep();"),
                "let part = |name| object.get(name).map(|it| it.as_str().map_or(it.to_string(), String::from)).unwrap();".to_owned(),
                format!("let id = format!({template:?}{});", parts.collect::<String>()),
                format!("state.remove({address:?});"),
                "tf.set_state(state);".to_owned(),
                format!("tf.import({hcl}, {address:?}, &id);"),
            ]
            .join("\n    ")
        }
        Action::ImportByIdentity => format!("tf.verify_import(planproof::Import::of({address:?}).by_identity());"),
        Action::List => {
            format!("tf.query(planproof::Step::hcl({hcl}).file(\"main.tfquery.hcl\", {}));", raw_string(argument))
        }
        Action::Tamper => format!("// Change the object here as the hook {argument:?} does."),
        Action::Backdate => format!(
            "let mut state = tf.state();\n    state.set_schema_version({address:?}, {argument});\n    tf.set_state(state);\n    tf.plan({hcl});"
        ),
        Action::Upgrade => format!("tf.set_provider({provider:?}, provider());\n    tf.plan({hcl}){expectation};"),
    }
}

fn is_about_parent(step: &Step) -> bool {
    crate::case::Address::try_from(step.address.clone()).is_ok_and(|address| address.is_parent())
}

/// Text as a raw string literal, with enough hashes that nothing in it can end it.
fn raw_string(text: &str) -> String {
    let hashes =
        (1..).map(|count| "#".repeat(count)).find(|hashes| !text.contains(&format!("\"{hashes}"))).unwrap_or_default();
    format!("r{hashes}\"\n{}\"{hashes}", text.replace('\r', ""))
}
