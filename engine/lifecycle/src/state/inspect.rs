//! Reading and editing a state by address, as a test does.

use std::fmt;
use std::sync::Arc;

use planproof_model::address::{AbsInstance, Mode};
use planproof_model::{Marks, Path, Type, Value};

use super::{Object, State};
use crate::locator::{self, Holder, Locator};

impl Object {
    /// The attributes without their schema, with the sensitive parts marked.
    pub fn shown(&self) -> Value {
        let mut value = self.attributes.to_value().unwrap_or_default();
        if !self.attributes.is_json() {
            return value.marked_at(&self.sensitive, Marks::SENSITIVE);
        }
        value = value.map_children(|_, attribute| without_type_tags(attribute));
        // If that was a wrong guess, a path now ends early, and all that it leads to is marked.
        let reach = |path: &Path| (0..=path.len()).rfind(|length| value.at(&path[..*length]).is_some()).unwrap_or(0);
        let paths: Vec<Path> =
            self.sensitive.iter().map(|path| path[..reach(path).max(path.len().min(1))].into()).collect();
        value.marked_at(&paths, Marks::SENSITIVE)
    }

    /// The identity, or null.
    pub fn shown_identity(&self) -> Value {
        self.identity.as_ref().and_then(|identity| identity.to_value().ok()).unwrap_or_default()
    }
}

/// A state file holds a dynamically typed value as `{"type": …, "value": …}`. With no schema at hand,
/// whatever reads as one is taken for one.
fn without_type_tags(json: &Value) -> Value {
    let tagged = match json.entries() {
        Some([(first, _), (second, _)]) if first == "type" && second == "value" => {
            json.to_json(json.ty()).and_then(|text| Value::from_json(&text, &Type::Dynamic)).ok()
        }
        _ => None,
    };
    tagged.unwrap_or_else(|| json.map_children(|_, part| without_type_tags(part)))
}

impl State {
    /// The addresses of all instances, data sources too, in order.
    pub fn addresses(&self) -> impl Iterator<Item = &AbsInstance> {
        self.instances.keys()
    }

    /// Whether there is no managed object.
    pub fn is_empty(&self) -> bool {
        self.addresses().all(|address| address.resource.mode != Mode::Managed)
    }

    /// An object, an output or a part of either: `cloud_queue.q`, `cloud_queue.q.skills[0].name`,
    /// `output.url`. Sensitive parts are marked.
    pub fn get(&self, path: &str) -> Option<Value> {
        let locator = Locator::parse(path).ok()?;
        locator.select(&self.held_by(&locator.holder)?)
    }

    /// An object's identity, if it has one.
    pub fn identity(&self, address: &str) -> Option<Value> {
        Some(self.current(address)?.shown_identity()).filter(|identity| !identity.is_null())
    }

    /// What the provider keeps about an object for itself.
    pub fn private(&self, address: &str) -> Option<&[u8]> {
        Some(&self.current(address)?.private)
    }

    /// Whether an object is tainted.
    pub fn is_tainted(&self, address: &str) -> bool {
        self.current(address).is_some_and(|object| object.tainted)
    }

    /// Forgets an instance, as `terraform state rm` does. Says whether there was one.
    pub fn remove(&mut self, address: &str) -> bool {
        locator::instance(address).is_ok_and(|address| Arc::make_mut(&mut self.instances).remove(&address).is_some())
    }

    /// Marks an object for replacement, as `terraform taint` does. Says whether there was one.
    pub fn taint(&mut self, address: &str) -> bool {
        self.edit(address, |object| object.tainted = true)
    }

    /// Undoes [`taint`](Self::taint). Says whether there was such an object.
    pub fn untaint(&mut self, address: &str) -> bool {
        self.edit(address, |object| object.tainted = false)
    }

    /// Pretends that an object was stored under another schema version. Says whether there was one.
    pub fn set_schema_version(&mut self, address: &str, version: u64) -> bool {
        self.edit(address, |object| object.schema_version = version)
    }

    /// A whole object or output, with its sensitive parts marked.
    pub fn held_by(&self, holder: &Holder) -> Option<Value> {
        match holder {
            Holder::Instance(address) => Some(self.object(address, None)?.shown()),
            Holder::Output(name) => {
                let output = self.outputs.get(name)?;
                Some(output.value.clone().marked(if output.sensitive { Marks::SENSITIVE } else { Marks::NONE }))
            }
        }
    }

    fn current(&self, address: &str) -> Option<&Arc<Object>> {
        self.object(&locator::instance(address).ok()?, None)
    }

    fn edit(&mut self, address: &str, change: impl FnOnce(&mut Object)) -> bool {
        let instance =
            locator::instance(address).ok().and_then(|address| Arc::make_mut(&mut self.instances).get_mut(&address));
        instance.and_then(|instance| instance.current.as_mut()).map(Arc::make_mut).map(change).is_some()
    }
}

/// Each current object and output by its address, with sensitive parts hidden.
impl fmt::Debug for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = self.addresses().map(|address| (address.to_string(), Holder::Instance(address.clone())));
        let outputs = self.outputs.keys().map(|name| (format!("output.{name}"), Holder::Output(name.clone())));
        out.debug_map()
            .entries(objects.chain(outputs).filter_map(|(name, holder)| Some((name, self.held_by(&holder)?))))
            .finish()
    }
}
