//! Traces that are written out, for tests that need no provider.
//!
//! Each is about `x_thing.a`. A method that records a command assumes that all goes well, and the methods after it
//! say what went otherwise.

use planproof_intercept::{Access, Exchange, Fault as Failure};
use std::collections::BTreeMap;
use std::sync::Arc;

use planproof::Action as Planning;
use planproof_model::{Diagnostic, Origin, Path, Value};
use serde_json::{Value as Json, json};

use super::{Action, Change, Declared, Lookup, Planned, Record, Said, Stored, Trace, Whose};
use super::{Call, Exchanged};
use crate::case::{Address, Case, Input, Naming, Operation, Reference, Step, Target};
use crate::case::{Fault, Injection};

pub(crate) struct Written(pub Trace);

pub(crate) fn own() -> Address {
    Address::own("x_thing", 0)
}

pub(crate) fn parent() -> Address {
    Address::parent("x_group", "group")
}

pub(crate) fn value(json: &Json) -> Value {
    Value::from_untyped_json(&json.to_string()).unwrap()
}

/// An object with every attribute, of which those that are not given are null.
fn object(json: &Json) -> Value {
    let blank = json!({ "id": "1", "name": "n", "note": null, "flag": null, "derived": null, "secret": null, "group_id": null });
    changed(&value(&blank), json)
}

fn changed(object: &Value, changes: &Json) -> Value {
    changes
        .as_object()
        .unwrap()
        .iter()
        .fold(object.clone(), |it, (name, new)| it.replaced(&[name.as_str().into()], value(new)))
}

pub(crate) fn config(json: &Json) -> Input {
    let mut config = Input::from_value(&value(json));
    let reference = Reference { object: parent(), attribute: "id".into(), suffix: String::new() };
    config.set("group_id", config.get("group_id").map(|_| Input::Reference(reference)));
    config.set("name", Some(config.get("name").cloned().unwrap_or(Input::text("n"))));
    config
}

impl Written {
    pub fn new() -> Self {
        Self(Trace {
            case: Case::new("x_thing", Vec::new()),
            names: String::new(),
            inventory: None,
            records: Vec::new(),
            reached: Default::default(),
        })
    }

    /// An object that was created, and is at rest.
    pub fn created(json: Json) -> Self {
        Self::new().apply(json).plan()
    }

    pub fn step(mut self, step: impl Into<Step>) -> Self {
        self.0.case.steps.push(step.into());
        self
    }

    /// A command in the current step that changes nothing.
    pub fn record(mut self, action: Action) -> Self {
        let last = self.0.records.last();
        let state = last.map(|it| it.after.clone()).unwrap_or_default();
        let object = self.0.case.address(self.0.case.steps.last().map_or(&Target::Own(0), |step| &step.object));
        self.0.records.push(Record {
            step: self.0.case.steps.len() - 1,
            action,
            object,
            argument: None,
            fault: None,
            attempt: 0,
            is_clean_up: last.is_some_and(|it| it.is_clean_up),
            is_old_release: false,
            hcl: "".into(),
            declared: last.map(|it| it.declared.clone()).unwrap_or_default(),
            before: state.clone(),
            plan: Some(Planned { refreshed: state.clone(), ..Planned::default() }),
            after: state,
            said: Vec::new(),
            tolerated: Vec::new(),
            lookup: Lookup::Nothing,
            traffic: Vec::new(),
            logged: Vec::new(),
            inventory: None,
            broken_invariants: Vec::new(),
        });
        self
    }

    pub fn edit(mut self, edit: impl FnOnce(&mut Record)) -> Self {
        edit(self.0.records.last_mut().unwrap());
        self
    }

    pub fn plan(self) -> Self {
        self.record(Action::Plan)
    }

    pub fn apply(self, json: Json) -> Self {
        self.step(Step::apply(config(&json))).write(json)
    }

    /// A create or an update in the current step.
    pub fn write(self, json: Json) -> Self {
        self.record(Action::Update).edit(|it| {
            let (address, before) = (it.object.clone(), it.stored(&it.object));
            let action = if before.is_null() { Planning::Create } else { Planning::Update };
            it.action = if before.is_null() { Action::Create } else { Action::Update };
            put(it, &address, &json);
            if json.get("group_id").is_some() && !it.after.contains_key(&parent()) {
                put(it, &parent(), &json!({}));
            }
            plan_for(it, &address, action, before, object(&json));
        })
    }

    /// The state afterwards has these values.
    pub fn stores(self, changes: Json) -> Self {
        self.edit(|it| {
            let stored = Arc::make_mut(&mut it.after).get_mut(&it.object).unwrap();
            stored.value = changed(&stored.value, &changes);
        })
    }

    /// The refresh gives these values, and the plan is empty all the same.
    pub fn refreshes(self, address: &Address, changes: Json) -> Self {
        self.edit(|it| {
            let read = Arc::make_mut(&mut it.plan.as_mut().unwrap().refreshed).get_mut(address).unwrap();
            read.value = changed(&read.value, &changes);
        })
    }

    /// The refresh gives these values, and the plan would change them to what is configured.
    pub fn reads(self, address: &Address, changes: Json) -> Self {
        self.refreshes(address, changes).edit(|it| {
            let (read, wanted) = (it.refreshed(address).unwrap().value.clone(), it.stored(address));
            plan_for(it, address, Planning::Update, read, wanted);
        })
    }

    pub fn finds_gone(self, address: &Address) -> Self {
        self.edit(|it| {
            Arc::make_mut(&mut it.plan.as_mut().unwrap().refreshed).remove(address);
            plan_for(it, address, Planning::Create, Value::default(), it.stored(address));
        })
    }

    pub fn replaces_for(self, attribute: &str) -> Self {
        self.edit(|it| {
            let change = it.plan.as_mut().unwrap().changes.get_mut(&it.object).unwrap();
            (change.action, change.replace_paths) = (Planning::DeleteThenCreate, vec![Path::root().attr(attribute)]);
        })
    }

    /// It ends in an error about the case's own object, and the state stays as it was.
    pub fn fails_as(self, origin: Origin, text: &str) -> Self {
        self.edit(|it| {
            let mut diagnostic = Diagnostic::error(text, text);
            diagnostic.origin = origin;
            it.said.push(Said {
                diagnostic,
                whose: Whose::Object(own()),
                rendered: text.to_owned(),
                has_credential: false,
            });
            it.after = it.before.clone();
            it.plan = it.plan.take().filter(|_| it.action.applies());
        })
    }

    pub fn fails(self, text: &str) -> Self {
        self.fails_as(Origin::Provider, text)
    }

    /// The last command once more, with no fault and no error.
    pub fn again(mut self) -> Self {
        let last = self.0.records.last().unwrap().clone();
        let plan = last.plan.clone().or(Some(Planned { refreshed: last.before.clone(), ..Planned::default() }));
        self.0.records.push(Record { attempt: last.attempt + 1, fault: None, said: Vec::new(), plan, ..last });
        self
    }

    /// Takes the step's object out of the state.
    pub fn remove(self, action: Action) -> Self {
        self.record(action).edit(|it| {
            let address = it.object.clone();
            plan_for(it, &address, Planning::Delete, it.stored(&address), Value::default());
            Arc::make_mut(&mut it.after).remove(&address);
        })
    }

    /// A plan with the state as it was before the last command.
    pub fn stale_plan(self) -> Self {
        let stale = self.0.records.last().unwrap().before.clone();
        self.plan().edit(|it| {
            it.plan = Some(Planned { refreshed: stale.clone(), ..Planned::default() });
            (it.before, it.after) = (stale.clone(), stale);
        })
    }

    pub fn import(self) -> Self {
        self.step(Operation::Import).record(Action::Import).edit(|it| it.argument = Some("{id}".into()))
    }

    pub fn drift(self, json: Json) -> Self {
        let before = self.0.records.last().unwrap().after.clone();
        let drifted = self.step(Operation::Drift(config(&json))).write(json).plan();
        drifted.record(Action::Drift).edit(|it| it.before = before).stale_plan()
    }

    pub fn afresh(self, json: Json) -> Self {
        let created = self.step(Operation::CreateAfresh).remove(Action::Destroy).write(json);
        created.edit(|it| it.action = Action::CreateAfresh).plan()
    }

    /// An exchange, as `METHOD PATH STATUS`. A status after `!` is injected, and a lone `?` is an answer that was lost.
    pub fn exchange(self, call: Call, line: &str, answer: Json) -> Self {
        let [method, path, status] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let seen_status = status.trim_start_matches('!').parse().ok();
        let fault =
            [("!", Failure::ServerError), ("?", Failure::LostAnswer)].into_iter().find(|it| status.starts_with(it.0));
        let exchange = Exchange {
            method: method.into(),
            url: format!("http://127.0.0.1{path}"),
            access: if method == "GET" { Access::Read } else { Access::Write },
            response_body: answer.to_string().as_str().into(),
            is_forwarded: !status.starts_with('!'),
            api_status: seen_status.or(Some(201)).filter(|_| !status.starts_with('!')),
            seen_status,
            fault: fault.map(|it| it.1),
            ..Exchange::default()
        };
        self.edit(|it| {
            it.fault = it.fault.or(exchange.fault.map(|failure| Fault::Injected(Injection::once(failure, None, 0))));
            it.traffic.push(Exchanged { call, type_name: "x_thing".into(), is_in_apply: true, exchange });
        })
    }

    pub fn clean_up(self) -> Self {
        self.remove(Action::Destroy).edit(|it| it.is_clean_up = true)
    }
}

fn put(record: &mut Record, address: &Address, json: &Json) {
    let naming = Naming { letters: "bcdfg".into(), prefix: String::new() };
    let stored =
        Stored { value: object(&serde_json::from_str(&naming.spell(&json.to_string())).unwrap()), ..Stored::default() };
    Arc::make_mut(&mut record.after).insert(address.clone(), stored);
    Arc::make_mut(&mut record.declared).insert(address.clone(), Declared { config: config(json), naming });
}

fn plan_for(record: &mut Record, address: &Address, action: Planning, before: Value, after: Value) {
    let changes: &mut BTreeMap<_, _> = &mut record.plan.as_mut().unwrap().changes;
    changes.insert(address.clone(), Change { action, before, after, replace_paths: Vec::new() });
}
