//! The author's credentials reach the provider, and nothing that the run writes.

use std::path::Path;
use std::sync::{Arc, Mutex};

use planproof_fuzz::Fuzz;
use planproof_sdk::{Context, Framework, Model, Resource, Result};

#[derive(Model)]
struct Login {
    user: Option<String>,
    #[attr(sensitive)]
    password: Option<String>,
}

#[derive(Model)]
struct Settings {
    #[attr(sensitive)]
    tokens: Option<Vec<String>>,
    #[attr(sensitive)]
    key: Option<String>,
    #[attr(block)]
    login: Vec<Login>,
    proxy: Option<Login>,
}

/// Every credential that the provider was given.
type Given = Arc<Mutex<Vec<String>>>;

#[derive(Model)]
struct Account {
    name: String,
    note: Option<String>,
    #[attr(sensitive)]
    pin: Option<String>,
}

impl Resource for Account {
    type Client = Given;

    async fn create(self, given: &Given, cx: &mut Context) -> Result<Self> {
        let mut given = given.lock().unwrap();
        given.extend(self.pin.clone());
        given.retain(|it| it.contains("SECRET"));
        given.sort();
        given.dedup();
        cx.warn("Logged in", given.join(" "));
        // A bug, which also quotes them.
        Ok(Self { note: self.note.map(|_| given.join(" ")), ..self })
    }

    async fn read(self, _: &Given, _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: Self, _: &Given, _: &mut Context) -> Result<Self> {
        Ok(self)
    }

    async fn delete(self, _: &Given, _: &mut Context) -> Result<()> {
        Ok(())
    }
}

fn fuzz(given: &Given) -> Fuzz {
    let given = given.clone();
    let provider = move || {
        let given = given.clone();
        let connect = move |Settings { tokens, key, login, proxy }| {
            let passwords = login.into_iter().chain(proxy).flat_map(|login: Login| login.password);
            given.lock().unwrap().extend(tokens.into_iter().flatten().chain(key).chain(passwords));
            std::future::ready(Ok(given.clone()))
        };
        Framework::configured(connect).resource::<Account>("bank_account").build()
    };
    Fuzz::new(provider).jobs(1)
}

const SURROUNDINGS: &str = r#"
variable "plain" { default = "SECRET-default" }
locals {
  region = "north"
  creds  = { user = "shown-user", password = "SECRET-local" }
  logins = toset(["SECRET-each"])
}
provider "bank" {
  tokens = ["SECRET-\"quoted\"", "SECRET-${local.region}", base64decode("U0VDUkVULWVuY29kZWQ="), var.plain]
  key    = <<-END
    SECRET-heredoc
    END
  login {
    user     = local.creds.user
    password = local.creds.password
  }
  dynamic "login" {
    for_each = local.logins
    content { password = login.value }
  }
  proxy = { user = "shown-proxy", password = "SECRET-nested" }
}
resource "terraform_data" "source" { input = "SECRET-input" }
resource "bank_account" "parent" {
  name = "parent"
  pin  = "SECRET-beside-${terraform_data.source.output}"
}
"#;

fn all_text(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| all_text(&entry.unwrap().path())).collect(),
        Err(_) => {
            #[cfg(unix)]
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
            std::fs::read_to_string(path).unwrap()
        }
    }
}

#[test]
fn credentials_in_any_form_become_variables() {
    let (given, out) = (Given::default(), tempfile::tempdir().unwrap());
    let fuzz = fuzz(&given).hcl(SURROUNDINGS).expression("bank_account.pin", r#""SECRET-supplied""#);
    let report = fuzz.cases(3).out(&out).try_run().unwrap();
    assert!(!report.findings.is_empty(), "{report}");
    let received = given.lock().unwrap().join(" ");
    for form in "default local each \"quoted\" north encoded heredoc\n nested beside-SECRET-input supplied".split(' ') {
        assert!(received.contains(&format!("SECRET-{form}")), "{form}: {received}");
    }
    let written = format!("{report}{}{}", serde_json::json!(report), all_text(out.path()));
    assert!(!written.contains("SECRET") && !written.contains("U0VDUkVU"), "{report}");
    assert!(
        written.contains("shown-user") && written.contains("shown-proxy") && written.contains("Logged in"),
        "{report}"
    );
}

#[test]
fn a_mistake_beside_a_credential_does_not_quote_it() {
    let error = fuzz(&Given::default()).hcl(r#"provider "bank" { key = "SECRET" oops }"#).try_run().unwrap_err();
    assert!(error.to_string().contains("line 1") && !error.to_string().contains("SECRET"), "{error}");

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\nhlc = 'provider \"bank\" { key = \"SECRET\" }'").unwrap();
    let error = fuzz(&Given::default()).config_file(&file).try_run().unwrap_err();
    assert!(error.to_string().contains("line 2") && !error.to_string().contains("SECRET"), "{error}");
}
