//! A Go provider behind the proxy: each of its planted bugs shows, and does not when it is mended.

use std::path::PathBuf;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use planproof::{Harness, Step};
use planproof_fixtures::depot::{self, Depot};
use planproof_intercept::{Access, Fault, Proxy, Rule};

static BINARY: LazyLock<PathBuf> = LazyLock::new(|| depot::build(env!("CARGO_TARGET_TMPDIR").as_ref()).unwrap());

/// One object of one type. The harness comes first, so that it cleans up while the rest is still there.
struct World {
    tf: Harness,
    proxy: Proxy,
    depot: Depot,
    is_mended: bool,
    kind: &'static str,
}

impl World {
    fn new(kind: &'static str, is_mended: bool) -> Self {
        let (depot, proxy) = (Depot::serve(&BINARY).unwrap(), Proxy::start().unwrap());
        let plugin = depot.plugin().env("DEPOT_ENDPOINT", proxy.route(&depot.variables["DEPOT_ENDPOINT"]).unwrap());
        Self { tf: Harness::new().fresh_providers(false).provider("depot", plugin), proxy, depot, is_mended, kind }
    }

    /// The first or the second configuration.
    fn config(&self, version: u8) -> String {
        let arguments = match self.kind {
            "ticket" => format!("title = 'v{version}'"),
            "bucket" => format!("name = 'a'; quota_gb = {version}"),
            "team" => format!("name = 'a'; purpose = 'v{version}'"),
            "database" => format!("name = 'a'; max_connections = {version}"),
            "volume" => format!("name = 'a'; size_gb = {version}"),
            "domain" => format!("name = 'a'; ttl = {version}"),
            "route" => format!("name = 'a'; weight = {version}"),
            "snapshot" => format!("name = 'a'; note = 'v{version}'"),
            "user" => format!("name = 'v{version}'; password = 'hunter2-hunter2'"),
            "credential" => format!("name = 'v{version}'; secret = 'hunter2-hunter2'"),
            _ => format!("name = 'v{version}'"),
        };
        let Self { is_mended, kind, .. } = self;
        let hcl =
            format!("provider 'depot' {{ mended = {is_mended} }}; resource 'depot_{kind}' 'a' {{; {arguments}; }}");
        hcl.replace('\'', "\"").replace(';', "\n")
    }

    fn create(&mut self) -> &mut Self {
        self.tf.apply(self.config(1));
        self.proxy.take_exchanges();
        self
    }

    /// What it failed with, if anything.
    fn meet(&mut self, rule: Rule, step: impl Into<Step>) -> String {
        self.proxy.during(rule, || self.tf.try_apply(step)).err().map(|it| it.to_string()).unwrap_or_default()
    }

    fn stored(&self) -> String {
        self.tf.state().to_json().unwrap()
    }

    fn has_forgotten(&self) -> bool {
        let stored = self.stored();
        let objects = self.depot.objects().unwrap();
        objects.iter().any(|path| !stored.contains(&format!("\"{}\"", path.split_once('/').unwrap().1)))
    }

    fn has_written(&self) -> bool {
        self.proxy.take_exchanges().iter().any(|it| it.access == Access::Write)
    }
}

#[track_caller]
fn shows(kind: &'static str, has_bug: impl Fn(&mut World) -> bool) {
    assert!(has_bug(&mut World::new(kind, false)), "the bug of {kind} does not show");
    assert!(!has_bug(&mut World::new(kind, true)), "the bug of {kind} shows when it is mended");
}

#[test]
fn a_failed_read_drops_the_object() {
    for (kind, fault) in [("queue", Fault::ServerError), ("team", Fault::Unauthorized), ("team", Fault::Forbidden)] {
        shows(kind, |it| {
            it.create().meet(fault.on_read(), Step::current().refresh_only());
            it.has_forgotten()
        });
    }
}

#[test]
fn a_create_forgets_an_object() {
    for (kind, rule) in [
        ("bucket", Fault::NotFoundAfterWrite.on_read()),
        ("database", Fault::ServerError.on_write().skip(1)),
        ("ticket", Fault::LostAnswer.on_write()),
    ] {
        shows(kind, |it| {
            it.meet(rule.clone(), it.config(1));
            it.has_forgotten()
        });
    }
}

#[test]
fn an_update_stores_what_the_api_does_not_have() {
    shows("alert", |it| {
        it.create();
        it.meet(Fault::ServerError.on_write(), it.config(2));
        it.stored().contains("v2")
    });
    shows("route", |it| {
        it.create().proxy.arm(Fault::StaleAfterWrite.on_read());
        it.tf.try_apply(it.config(2)).is_err_and(|failure| failure.to_string().contains("inconsistent result"))
    });
}

#[test]
fn a_delete_leaves_the_object() {
    shows("volume", |it| {
        it.create().meet(Fault::ServerError.on_write(), Step::current().destroy());
        it.has_forgotten()
    });
    shows("snapshot", |it| {
        it.create().tf.destroy();
        it.has_forgotten()
    });
}

#[test]
fn a_refresh_or_a_plan_writes() {
    shows("webhook", |it| {
        it.create().tf.refresh();
        it.has_written()
    });
    shows("domain", |it| {
        it.tf.plan(it.config(1));
        it.has_written()
    });
}

#[test]
fn a_secret_is_in_a_diagnostic() {
    shows("user", |it| {
        let config = it.config(1);
        let failure = it.proxy.during(Fault::ServerError.on_write(), || it.tf.try_apply(config)).unwrap_err();
        failure.diagnostics().iter().any(|said| said.detail.contains("hunter2"))
    });
}

#[test]
fn a_secret_is_in_the_log() {
    shows("credential", |it| {
        let (listener, lines) = mpsc::channel();
        it.tf.set_provider("depot", it.depot.plugin().on_log(move |line| _ = listener.send(line.to_owned())));
        it.create();
        let mut lines = std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(30)).ok());
        lines.find(|line| line.contains("creating credential")).unwrap().contains("hunter2")
    });
}

#[test]
fn a_mended_create_keeps_its_object_though_every_answer_is_lost() {
    for kind in ["bucket", "database", "ticket", "team"] {
        let mut it = World::new(kind, true);
        it.meet(Fault::LostAnswer.on_write().always(), it.config(1));
        assert_eq!((it.depot.objects().unwrap().len(), it.has_forgotten()), (1, false), "{kind}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn go_comes_through_by_the_variables_and_trusts_the_authority() {
    let depot = Depot::serve(&BINARY).unwrap();
    let proxy = Proxy::start_trusting(&depot.variables["DEPOT_CERT_FILE"]).unwrap();
    let endpoint = &depot.variables["DEPOT_HTTPS_ENDPOINT"];
    let plugin = depot.plugin().env("DEPOT_ENDPOINT", endpoint).envs(proxy.environment().unwrap());
    let mut tf = Harness::new().fresh_providers(false).provider("depot", plugin);
    let ticket = r#"resource "depot_ticket" "a" { title = "a" }"#;

    tf.expect_error(ticket, "Forbidden");
    assert_eq!(proxy.refused_hosts(), [&endpoint["https://".len()..]]);

    proxy.allow(endpoint).unwrap();
    proxy.during(Fault::LostAnswer.on_write(), || tf.apply(ticket));
    assert_eq!(depot.objects().unwrap(), ["tickets/1001", "tickets/1002"]);
    let exchanges = proxy.take_exchanges();
    assert_eq!(exchanges[1].to_string(), format!("POST {endpoint}/v1/tickets: 201"));
    assert!(!format!("{exchanges:?}").contains(&depot.variables["DEPOT_TOKEN"]));
}
