use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use planproof::model::Text;
use planproof::model::provider::*;
use planproof::model::schema::{ProviderSchema, Schema};
use planproof::{Diagnostic, Diagnostics, Harness, State, Step};

const CONFIG: &str = r#"
terraform {
  required_providers {
    vault = { source = "acme/vault" }
  }
  state_store "vault_memory" {
    provider "vault" {}
  }
}
resource "terraform_data" "a" { input = terraform.workspace }
"#;

#[derive(Clone, Copy, Default, PartialEq)]
enum Flaw {
    #[default]
    None,
    NoLocks,
    AnyoneUnlocks,
    AnonymousHolder,
    LocksDieWithTheProcess,
    KeepsOneChunk,
    KeepsHalfAWrite,
}

#[derive(Clone, Default)]
struct Vault {
    flaw: Flaw,
    states: Arc<Mutex<BTreeMap<Text, Vec<u8>>>>,
    locks: Arc<Mutex<BTreeMap<Text, Text>>>,
}

impl Vault {
    fn harness(&self) -> Harness {
        let vault = self.clone();
        Harness::new().provider("acme/vault", move || Process(vault.clone()))
    }

    fn stored(&self, workspace: &str) -> State {
        State::from_json(str::from_utf8(&self.states.lock().unwrap()[workspace]).unwrap()).unwrap()
    }
}

struct Process(Vault);

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.flaw == Flaw::LocksDieWithTheProcess {
            self.0.locks.lock().unwrap().clear();
        }
    }
}

#[async_trait]
impl Provider for Process {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let mut schema = ProviderSchema::default();
        schema.state_stores.insert("vault_memory", Schema::default());
        Ok(Arc::new(schema))
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        const CHUNK: usize = 256;
        let (mut states, mut locks) = (self.0.states.lock().unwrap(), self.0.locks.lock().unwrap());
        let (workspace, flaw, done) = (request.workspace, self.0.flaw, StoreResponse::default());
        let refuse = |detail: String| StoreResponse::default().diagnostics(Diagnostic::error("Refused", detail));
        match request.operation {
            StoreOperation::Configure(..) => return done.chunk_size(CHUNK),
            StoreOperation::Workspaces => return done.workspaces(states.keys().cloned().collect::<Vec<_>>()),
            StoreOperation::Read => {
                return done.state(StateChunks::split(states.get(&workspace).map_or(&[], Vec::as_slice), CHUNK));
            }
            StoreOperation::Write(state) => match state.join() {
                _ if state.chunks.iter().any(|chunk| chunk.len() > CHUNK) => {
                    return refuse("a chunk is too large".into());
                }
                Some(_) if flaw == Flaw::KeepsOneChunk => drop(states.insert(workspace, state.chunks[0].clone())),
                None if flaw != Flaw::KeepsHalfAWrite => return refuse("cut short".into()),
                _ => drop(states.insert(workspace, state.chunks.concat())),
            },
            StoreOperation::Lock(_) => match locks.get(&workspace).filter(|_| flaw != Flaw::NoLocks) {
                Some(_) if flaw == Flaw::AnonymousHolder => return refuse("locked".into()),
                Some(holder) => return refuse(format!("locked by {holder}")),
                None => return done.lock_id(locks.entry(workspace).or_insert("lock-7".into()).clone()),
            },
            StoreOperation::Unlock(id) if flaw == Flaw::AnyoneUnlocks || locks.get(&workspace) == Some(&id) => {
                drop(locks.remove(&workspace))
            }
            StoreOperation::Delete => drop(states.remove(&workspace)),
            _ => {}
        }
        done
    }
}

#[test]
fn the_state_lives_in_the_store_by_workspace() {
    let vault = Vault::default();
    let mut tf = vault.harness();
    tf.apply(CONFIG);
    tf.set_workspace("blue");
    tf.apply(CONFIG);
    assert_eq!(tf.workspaces(), ["blue", "default"]);
    vault.harness().workspace("blue").plan(CONFIG).expect_empty().expect_value("terraform_data.a.output", "blue");
    drop(tf);
    assert!(
        vault.stored("blue").is_empty() && vault.stored("default").is_empty() && vault.locks.lock().unwrap().is_empty()
    );
}

#[test]
fn a_held_lock_stops_the_step_and_a_failed_step_unlocks() {
    let vault = Vault::default();
    vault.harness().expect_error(format!("{CONFIG}output \"o\" {{ value = local.nope }}"), "undeclared local");
    assert!(vault.locks.lock().unwrap().insert("default".into(), "someone".into()).is_none());
    vault.harness().expect_error(CONFIG, "Error acquiring the state lock").expect_error("locked by someone");
}

#[test]
fn a_plan_is_stale_once_another_client_has_written() {
    let vault = Vault::default();
    let (mut ours, mut theirs) = (vault.harness(), vault.harness());
    ours.apply(CONFIG);
    let plan = ours.plan(Step::current().replace("terraform_data.a"));
    theirs.apply(Step::hcl(CONFIG).replace("terraform_data.a"));
    plan.try_apply().unwrap_err().expect_error("Saved plan is stale");
}

#[test]
fn the_contract_test_passes_a_sound_store_and_finds_each_flaw() {
    let sound = Vault::default();
    sound.harness().verify_state_store(CONFIG);
    assert!(sound.states.lock().unwrap().is_empty());
    let flaws = [
        (Flaw::NoLocks, "both got the lock"),
        (Flaw::AnyoneUnlocks, "only by its own id"),
        (Flaw::AnonymousHolder, "must name its holder"),
        (Flaw::LocksDieWithTheProcess, "holder was killed"),
        (Flaw::KeepsOneChunk, "must come back whole"),
        (Flaw::KeepsHalfAWrite, "must leave the old state"),
    ];
    for (flaw, rule) in flaws {
        Vault { flaw, ..Vault::default() }.harness().try_verify_state_store(CONFIG).unwrap_err().expect_error(rule);
    }
}
