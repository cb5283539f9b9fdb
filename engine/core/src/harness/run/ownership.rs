//! Which of the state's objects the test did not make, and so must not destroy unasked.

use std::collections::HashSet;
use std::sync::Arc;

use planproof_engine::{Action, Object, Place, Plan, State};
use planproof_model::address::AbsInstance;
use planproof_model::sorted::SortedSet;
use planproof_model::{Text, Value};

#[derive(Default)]
pub(crate) struct Ownership {
    /// The objects that came with a state from elsewhere.
    pub foreign: SortedSet<Place>,
    /// The test's own objects in states that it has replaced. It may put one of those back, edited or not.
    own: HashSet<Name>,
}

/// What tells an object from others of its type: its id, or else its identity, or else all that it holds.
type Name = (Text, String);

fn name(address: &AbsInstance, object: &Object) -> Name {
    let attributes = object.shown().unmarked_deep();
    let named = [attributes.get("id").cloned().unwrap_or_default(), object.shown_identity()];
    let name: Value = named.into_iter().find(|name| !name.is_null()).unwrap_or(attributes);
    (address.resource.type_name.clone(), name.to_string())
}

impl Ownership {
    pub fn state_replaced(&mut self, old: &State, new: &State) {
        let own = old.managed().filter(|(place, _)| !self.foreign.contains(place));
        self.own.extend(own.map(|((address, _), object)| name(&address, object)));
        let foreign = new.managed().filter(|((address, _), object)| !self.own.contains(&name(address, object)));
        self.foreign = foreign.map(|(place, _)| place).collect();
    }

    /// An apply begins by storing the moves.
    pub fn follow_moves(&mut self, plan: &Plan) {
        self.foreign = plan.moves.follow(&self.foreign);
    }

    /// The successor of a foreign object is the test's own. The object itself stays foreign if it is only deposed.
    pub fn applied(&mut self, before: &State, operations: &[(Action, AbsInstance)], after: &State) {
        if self.foreign.is_empty() {
            return;
        }
        for (_, address) in operations.iter().filter(|(action, _)| *action == Action::Create) {
            let objects = before.object(address, None).zip(after.object(address, None));
            if !objects.is_some_and(|(old, new)| Arc::ptr_eq(old, new)) && self.foreign.remove(&(address.clone(), None))
            {
                let deposed = after.instance(address).into_iter().flat_map(|instance| instance.deposed.keys());
                let newly = deposed.filter(|key| before.object(address, Some(key)).is_none());
                self.foreign.extend(newly.map(|key| (address.clone(), Some(key.clone()))));
            }
        }
        self.foreign.retain(|(address, deposed)| after.object(address, deposed.as_ref()).is_some());
    }
}
