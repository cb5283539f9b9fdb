//! A provider whose one data source does whatever it is told, and the means to tell it.

use std::process::{self, Command};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use planproof_model::provider::*;
use planproof_model::schema::{Attribute, Block, ProviderSchema, Schema};
use planproof_model::{Diagnostic, Diagnostics, Type, Value};
use planproof_plugin::Plugin;

#[derive(Default)]
pub struct Unruly {
    regions: Mutex<Vec<String>>,
}

#[async_trait]
impl Provider for Unruly {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let block = Block::new().with("text", Attribute::new(Type::String).optional());
        let mut schema = ProviderSchema::default().provider(block.clone());
        schema.data_sources.insert("order", Schema::from(block));
        Ok(Arc::new(schema))
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        self.regions.lock().unwrap().push(text(&request.config).into());
        match text(&request.config) {
            "atlantis" => Diagnostic::error("No such region", "").into(),
            "old" => Diagnostic::warning("Deprecated region", "").into(),
            _ => Diagnostics::new(),
        }
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        let order = text(&request.config);
        let answer = match order.split_once(' ').unwrap_or((order, "")) {
            ("pid", _) => process::id().to_string(),
            ("regions", _) => self.regions.lock().unwrap().join(" "),
            ("env", name) => env::var(name).unwrap_or("unset".into()),
            ("cwd", _) => env::current_dir().unwrap().display().to_string(),
            ("allocate", bytes) => vec![1_u8; bytes.parse().unwrap()].leak().len().to_string(),
            ("spawn", _) => Command::new("sleep").arg("600").spawn().map(|child| child.id()).unwrap().to_string(),
            ("chatter", _) => chatter(),
            ("await", file) => await_file(file).await,
            ("hang", _) => std::future::pending().await,
            ("panic", _) => panic!("index out of range"),
            ("crash", _) => crash(),
            _ => return ValueResponse::default().value(Value::object([("text", Value::from(true))])),
        };
        ValueResponse::default().value(object(&answer))
    }
}

/// More than a pipe holds.
fn chatter() -> String {
    let line = "x".repeat(100_000);
    for _ in 0..10 {
        println!("{line}");
        eprintln!("{line}");
    }
    "done".into()
}

async fn await_file(file: &str) -> String {
    while !fs::exists(file).unwrap() {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    "found".into()
}

fn crash() -> ! {
    eprintln!("unrelated noise");
    eprintln!("panic: assignment to entry in nil map\n\ngoroutine 7 [running]:");
    eprintln!("{{\"@level\":\"debug\",\"@message\":\"token hunter2\"}}\n2026/01/02 03:04:05 [DEBUG] token hunter2");
    eprintln!("main.(*order).Read()\n\t/src/order.go:42");
    process::exit(2)
}

fn text(object: &Value) -> &str {
    object.get("text").and_then(Value::as_str).unwrap_or_default()
}

fn object(text: &str) -> Value {
    Value::object([("text", Value::from(text))])
}

/// This program as that provider.
pub fn plugin() -> Plugin {
    Plugin::at(env::current_exe().unwrap()).arg("--play").arg("provider")
}

/// Each time on a new runtime without timers or sockets, since a plugin may depend on none.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
}

pub fn configure(provider: &Arc<dyn Provider>, region: &str) -> Diagnostics {
    block_on(provider.configure(ConfigureRequest::default().config(object(region))))
}

pub async fn order(provider: &Arc<dyn Provider>, order: &str) -> Result<String, Diagnostic> {
    let response = provider.read_data(ConfigRequest::default().type_name("order").config(object(order))).await;
    response.diagnostics.into_iter().next().map_or_else(|| Ok(text(&response.value).into()), Err)
}

#[track_caller]
pub fn ask(provider: &Arc<dyn Provider>, what: &str) -> String {
    block_on(order(provider, what)).unwrap()
}

#[track_caller]
pub fn refusal(provider: &Arc<dyn Provider>, what: &str) -> Diagnostic {
    block_on(order(provider, what)).unwrap_err()
}

/// An orphan that nobody has waited for yet is not running.
pub fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
