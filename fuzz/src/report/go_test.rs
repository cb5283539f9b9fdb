//! A finding as a test for terraform-plugin-testing, to paste.

use std::fmt::Write;

use super::text::headline;
use crate::properties::Sign;
use crate::settings::placeholder;
use crate::{Action, Finding, Step};

const LIBRARY: &str = "github.com/hashicorp/terraform-plugin-testing";

/// What each package is used by, and its path.
const PACKAGES: [(&str, &str); 12] = [
    ("fmt.", "fmt"),
    ("os.", "os"),
    ("filepath.", "path/filepath"),
    ("regexp.", "regexp"),
    ("testing.", "testing"),
    ("compare.", "/compare"),
    ("config.", "/config"),
    ("resource.", "/helper/resource"),
    ("plancheck.", "/plancheck"),
    ("statecheck.", "/statecheck"),
    ("terraform.State", "/terraform"),
    ("tfjsonpath.", "/tfjsonpath"),
];

/// For changes behind Terraform's back, which are made through the provider.
const STATE_HELPERS: &str = r#"	dir := t.TempDir()
	var kept []byte
	withState := func(use func(string) error) func() {
		return func() {
			found, _ := filepath.Glob(filepath.Join(dir, "*", "terraform.tfstate"))
			if len(found) != 1 || use(found[0]) != nil {
				t.Fatal("the state file could not be reached")
			}
		}
	}
	keepState := withState(func(file string) (err error) { kept, err = os.ReadFile(file); return })
	restoreState := withState(func(file string) error { return os.WriteFile(file, kept, 0o600) })
"#;

/// Stands for a literal until the code has been searched for packages.
const HOLE: char = '\u{0}';

#[derive(Default)]
struct Writer {
    literals: Vec<String>,
}

impl Finding {
    /// The finding as a Go test that fails until the bug is mended. It uses `testAccProtoV6ProviderFactories`, as
    /// the scaffolding of a provider names it.
    pub fn to_go_test(&self) -> String {
        let (mut writer, mut body) = (Writer::default(), String::new());
        let rewinds = self.steps.iter().any(|step| matches!(step.operation, Action::Vanish | Action::Drift));
        body += if rewinds { STATE_HELPERS } else { "" };
        let is_compared =
            self.replay.sign == Sign::ChangedValue && self.replay.shown_in.is_some() && !self.ends_in_import();
        body += if is_compared { "\tsame := statecheck.CompareValue(compare.ValuesSame())\n" } else { "" };
        let variables = &self.replay.setup.variables;
        if !variables.is_empty() {
            let variable = |(name, _): &(String, bool)| {
                let (key, from) = (writer.literal(name), writer.literal(&format!("TF_VAR_{name}")));
                format!("\t\t{key}: config.StringVariable(os.Getenv({from})),\n")
            };
            _ = writeln!(
                body,
                "\tvariables := config.Variables{{\n{}\t}}",
                variables.iter().map(variable).collect::<String>()
            );
        }
        body +=
            "\tresource.Test(t, resource.TestCase{\n\t\tProtoV6ProviderFactories: testAccProtoV6ProviderFactories,\n";
        body += if rewinds { "\t\tWorkingDir:               dir,\n" } else { "" };
        body += "\t\tSteps: []resource.TestStep{\n";
        for at in 0..self.steps.len() {
            let mut fields = self.go_fields(at, is_compared, &mut writer);
            if fields.iter().any(|field| field.starts_with("Config:")) && !variables.is_empty() {
                fields.push("ConfigVariables: variables".to_owned());
            }
            let line = |field: &String| format!("\t\t\t\t{field}{}\n", if field.starts_with("//") { "" } else { "," });
            if !fields.is_empty() {
                _ = writeln!(body, "\t\t\t{{\n{}\t\t\t}},", fields.iter().map(line).collect::<String>());
            }
        }
        body += "\t\t},\n\t})\n";
        if !self.replay.sign.can_be_asserted()
            || self.steps.iter().any(|step| is_beyond_the_library(step) || step.fault.is_some())
        {
            _ = writeln!(
                body,
                "\tt.Fatal({})",
                writer.literal(&format!("add a check that this is not so: {}", self.summary))
            );
        }

        let name: String = self
            .slug()
            .split('_')
            .flat_map(|word| word.char_indices().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c }))
            .collect();
        let code = format!("func TestAcc{name}(t *testing.T) {{\n{body}}}\n");
        let imports = |is_library: bool| {
            let used =
                PACKAGES.iter().filter(|(user, path)| code.contains(user) && path.starts_with('/') == is_library);
            used.map(|(_, path)| format!("\t\"{}{path}\"\n", if is_library { LIBRARY } else { "" })).collect::<String>()
        };
        let header =
            format!("package provider\n\nimport (\n{}\n{})\n\n// {}\n", imports(false), imports(true), headline(self));
        let filled = code.split(HOLE).enumerate().map(|(at, part)| match part.parse::<usize>() {
            Ok(number) if at % 2 == 1 => writer.literals[number].as_str(),
            _ => part,
        });
        header + &filled.collect::<String>()
    }

    fn ends_in_import(&self) -> bool {
        self.steps
            .get(self.last_change())
            .is_some_and(|step| matches!(step.operation, Action::Import | Action::ImportByIdentity))
    }

    /// The fields of the `TestStep` for a step. There are none for a plan that the library makes anyway.
    fn go_fields(&self, at: usize, is_compared: bool, writer: &mut Writer) -> Vec<String> {
        let (step, previous) = (&self.steps[at], at.checked_sub(1).map(|it| &self.steps[it]));
        let sign = (at + 1 == self.steps.len()).then_some(self.replay.sign);
        // The library takes an empty configuration for none.
        let hcl = if step.hcl.trim().is_empty() { "# nothing" } else { &step.hcl };
        let (config, address) = (format!("Config: {}", writer.literal(hcl)), writer.literal(&step.address));
        let attribute = self.replay.shown_in.as_ref().map(|name| format!("tfjsonpath.New({})", writer.literal(name)));
        let is_rewound = previous.is_some_and(|it| matches!(it.operation, Action::Vanish | Action::Drift));
        let mut fields = Vec::from_iter(is_rewound.then(|| "PreConfig: restoreState".to_owned()));
        fields.extend(step.fault.iter().map(|fault| format!("// Arrange here that {fault}.")));
        match step.operation {
            Action::Plan if is_rewound || previous.is_some_and(|it| it.fails) => {
                fields.extend([config, "PlanOnly: true".to_owned(), "ExpectNonEmptyPlan: true".to_owned()]);
            }
            Action::Plan if is_compared => fields.push(config),
            Action::Plan => return Vec::new(),
            Action::Refresh => fields.push("RefreshState: true".to_owned()),
            Action::Vanish | Action::Drift => fields.extend(["PreConfig: keepState".to_owned(), config]),
            Action::Replace | Action::CreateAfresh => fields.extend([config, format!("Taint: []string{{{address}}}")]),
            Action::Import | Action::ImportByIdentity => {
                fields.extend([format!("ResourceName: {address}"), "ImportState: true".to_owned()]);
                fields.extend(self.go_import(step, at, &address, writer));
            }
            Action::Search => {
                let id = writer.literal(step.argument.as_deref().unwrap_or_default());
                fields.extend([
                    config,
                    format!("ResourceName: {address}"),
                    "ImportState: true".to_owned(),
                    format!("ImportStateId: {id}"),
                ]);
                fields.push("ExpectError: regexp.MustCompile(\"non-existent\")".to_owned());
            }
            _ if is_beyond_the_library(step) => {
                fields.extend([format!("// Here the finding does: {}.", step.operation), config])
            }
            _ => fields.push(config),
        }
        if step.fails && sign.is_none() {
            fields.push("ExpectError: regexp.MustCompile(\".\")".to_owned());
        }
        let checks = |check: String| format!("ConfigStateChecks: []statecheck.StateCheck{{{check}}}");
        match (sign, attribute) {
            (Some(Sign::Replacement), _) => fields.push(format!(
                "ConfigPlanChecks: resource.ConfigPlanChecks{{PreApply: []plancheck.PlanCheck{{plancheck.ExpectResourceAction({address}, plancheck.ResourceActionUpdate)}}}}"
            )),
            (Some(Sign::Disagreement), Some(path)) => {
                fields.push(checks(format!("statecheck.CompareValuePairs({address}, {path}, \"data.\"+{address}, {path}, compare.ValuesSame())")));
            }
            (_, Some(path)) if is_compared && at + 2 >= self.steps.len() => fields.push(checks(format!("same.AddStateValue({address}, {path})"))),
            _ => {}
        }
        fields
    }

    fn go_import(&self, step: &Step, at: usize, address: &str, writer: &mut Writer) -> Vec<String> {
        let is_verified = at == self.last_change();
        let mut fields = Vec::from_iter(match step.operation {
            Action::ImportByIdentity => Some("ImportStateKind: resource.ImportBlockWithResourceIdentity".to_owned()),
            _ if is_verified && self.replay.sign == Sign::ChangedValue => Some("ImportStateVerify: true".to_owned()),
            _ => is_verified.then(|| "ImportStateKind: resource.ImportBlockWithID".to_owned()),
        });
        if let Some(template) = step.argument.as_ref().filter(|template| *template != "{id}") {
            let format = writer.literal(&placeholder().replace_all(&template.replace('%', "%%"), "%s"));
            let parts: String = placeholder()
                .captures_iter(template)
                .map(|it| format!(", object[{}]", writer.literal(&it[1])))
                .collect();
            fields.push(format!(
                "ImportStateIdFunc: func(state *terraform.State) (string, error) {{\n\t\t\t\t\t\
                 object := state.RootModule().Resources[{address}].Primary.Attributes\n\t\t\t\t\t\
                 return fmt.Sprintf({format}{parts}), nil\n\t\t\t\t}}"
            ));
        }
        fields
    }
}

fn is_beyond_the_library(step: &Step) -> bool {
    matches!(step.operation, Action::List | Action::Tamper | Action::Backdate | Action::Upgrade)
}

impl Writer {
    /// Text as a Go string, raw if it has several lines and nothing that a raw one cannot hold.
    fn literal(&mut self, text: &str) -> String {
        let can_be_raw = !text.contains(|c: char| c == '`' || c == '\u{feff}' || (c.is_control() && c != '\n'));
        // JSON's escapes are Go's too.
        let quoted = || serde_json::Value::from(text).to_string().replace('\u{feff}', "\\ufeff");
        self.literals.push(if text.contains('\n') && can_be_raw { format!("`\n{text}`") } else { quoted() });
        format!("{HOLE}{}{HOLE}", self.literals.len() - 1)
    }
}
