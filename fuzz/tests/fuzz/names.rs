//! Where a create is an upsert, the run still touches no object but its own.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use planproof_fuzz::Fuzz;
use planproof_sdk::{Attr, Context, Framework, Model, Resource, Result, Schema, Value};
use serde_json::json;

/// The keys that were written to or deleted.
type Touched = Arc<Mutex<BTreeSet<String>>>;

trait Keyed: Model {
    const KEY: &str;
}

/// A resource whose API keeps each object under the value of one attribute.
struct Upserted<K>(Value, PhantomData<fn() -> K>);

impl<K: Keyed> Model for Upserted<K> {
    fn schema() -> Schema {
        K::schema()
    }

    fn from_object(object: &Value) -> Result<Self> {
        Ok(Self(object.clone(), PhantomData))
    }

    fn to_object(&self) -> Value {
        self.0.clone()
    }
}

impl<K: Keyed> Upserted<K> {
    fn touch(self, touched: &Touched) -> Result<Self> {
        let key = self.0.get(K::KEY).and_then(Value::as_str).unwrap_or_default();
        touched.lock().unwrap().insert(key.to_owned());
        // A bug, so that shrinking has its turn.
        let rules = self.0.get("rules").and_then(Value::as_str).map(str::to_lowercase);
        let object = rules.map_or(self.0.clone(), |rules| self.0.replaced(&["rules".into()], rules.into()));
        Ok(Self(object.replaced(&["id".into()], key.into()), PhantomData))
    }
}

impl<K: Keyed> Resource for Upserted<K> {
    type Client = Touched;

    async fn create(self, touched: &Touched, _: &mut Context) -> Result<Self> {
        self.touch(touched)
    }

    async fn read(self, _: &Touched, _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: Self, touched: &Touched, _: &mut Context) -> Result<Self> {
        self.touch(touched)
    }

    async fn delete(self, touched: &Touched, _: &mut Context) -> Result<()> {
        self.touch(touched).map(drop)
    }
}

macro_rules! keyed {
    ($($model:ident by $(#[$meta:meta])* $key:ident: $ty:ty;)*) => {$(
        #[derive(Model)]
        struct $model {
            #[attr(computed)]
            id: Attr<String>,
            $(#[$meta])*
            $key: $ty,
            rules: Option<String>,
        }

        impl Keyed for $model {
            const KEY: &str = stringify!($key);
        }
    )*};
}

keyed! {
    Named by
        /// Valid values are `default`, `admin` and others.
        #[attr(requires_replace)]
        name: String;
    Titled by
        /// Valid values are `default`, `admin` and others.
        title: String;
    Defaulted by
        #[attr(default = "default")]
        name: String;
    Patterned by
        #[attr(pattern = "^[a-z]+-[0-9]$")]
        name: String;
}

fn expect_only_its_own<K: Keyed>() {
    let (folder, touched) = (tempfile::tempdir().unwrap(), Touched::default());
    let [example, saved] = ["example.tf", "saved.json"].map(|name| folder.path().join(name));
    std::fs::write(&example, format!("resource \"up_thing\" \"x\" {{\n {} = \"production\"\n}}", K::KEY)).unwrap();
    let history = json!([{ "operation": { "apply": { "map": { K::KEY: { "text": "default" } } } } }]);
    let entry = json!({
        "resource": "up_thing", "property": "contract", "attribute": null, "kind": "", "summary": "", "remote": true,
        "history": history,
    });
    std::fs::write(&saved, json!({ "version": 1, "findings": [entry] }).to_string()).unwrap();

    let client = touched.clone();
    let provider = move || Framework::with_client(client.clone()).resource::<Upserted<K>>("up_thing").build();
    let report = Fuzz::new(provider).jobs(1).examples(example).regressions(saved).cases(30).try_run().unwrap();
    assert!(report.resources[0].created > 20 && !report.findings.is_empty(), "{report}");
    // The run's letters are five consonants.
    let own = regex::Regex::new("(?i)[b-df-hj-np-tv-xz]{5}").unwrap();
    let foreign: Vec<String> = touched.lock().unwrap().iter().filter(|key| !own.is_match(key)).cloned().collect();
    assert_eq!(foreign, [""; 0]);
}

#[test]
fn a_name_is_always_the_run_s_own() {
    expect_only_its_own::<Named>();
    expect_only_its_own::<Patterned>();
}

#[test]
fn so_is_other_text_that_identifies_the_object() {
    expect_only_its_own::<Titled>();
}

#[test]
fn a_name_is_never_left_to_its_default() {
    expect_only_its_own::<Defaulted>();
}
