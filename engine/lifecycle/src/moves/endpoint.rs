//! One side of a `moved` block: an address that holds in every instance of the block's module.

use planproof_lang::config::Address;
use planproof_model::Text;
use planproof_model::address::{AbsInstance, Key, ModuleInstance, ModulePath, Resource};

/// `None` stands for any key.
type Call = (Text, Option<Key>);

#[derive(Clone)]
pub(super) struct Endpoint {
    /// From the root: the calls to the block's module, then those that the address names.
    calls: Vec<Call>,
    /// How many of the calls lead to the block's module.
    depth: usize,
    resource: Option<(Resource, Option<Key>)>,
}

/// An endpoint in one instance of the block's module.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub module: ModuleInstance,
    pub resource: Option<(Resource, Key)>,
    /// It is a whole call or resource, whose last key is not given.
    pub is_whole: bool,
}

impl Endpoint {
    /// A block moves a whole call or resource if neither of its addresses ends in a key.
    pub fn pair(base: &ModulePath, from: &Address, to: &Address) -> (Self, Self) {
        let is_keyed = |address: &Address| match address {
            Address::Module(module) => module.last().is_some_and(|(_, key)| *key != Key::None),
            Address::Resource(instance) => instance.key != Key::None,
        };
        let is_whole = !is_keyed(from) && !is_keyed(to);
        let endpoint = |address: &Address| {
            let (module, resource) = match address {
                Address::Module(module) => (module, None),
                Address::Resource(it) => (&it.module, Some((it.resource.clone(), Some(it.key.clone())))),
            };
            let named = module.iter().map(|(name, key)| (name.clone(), Some(key.clone())));
            let calls = base.iter().map(|name| (name.clone(), None)).chain(named).collect();
            let mut endpoint = Self { calls, depth: base.len(), resource };
            match (&mut endpoint.resource, endpoint.calls.last_mut()) {
                (Some((_, key)), _) | (None, Some((_, key))) if is_whole => *key = None,
                _ => {}
            }
            endpoint
        };
        (endpoint(from), endpoint(to))
    }

    pub fn is_module(&self) -> bool {
        self.resource.is_none()
    }

    pub fn is_whole(&self) -> bool {
        match &self.resource {
            Some((_, key)) => key.is_none(),
            None => self.calls.last().is_some_and(|(_, key)| key.is_none()),
        }
    }

    fn starts(&self, module: &ModuleInstance) -> bool {
        let fits = |((name, key), (other, given)): (&Call, &(Text, Key))| {
            name == other && key.as_ref().is_none_or(|key| key == given)
        };
        self.calls.len() <= module.len() && self.calls.iter().zip(module.iter()).all(fits)
    }

    /// Whether it names the call at one depth of a module instance, under that key.
    pub fn names_call(&self, module: &ModuleInstance, depth: usize) -> bool {
        self.is_module() && self.calls.len() == depth + 1 && self.starts(module)
    }

    /// Whether it names the instance's resource, under whatever key.
    pub fn names_resource_of(&self, address: &AbsInstance) -> bool {
        self.resource.as_ref().is_some_and(|(resource, _)| *resource == address.resource)
            && self.calls.len() == address.module.len()
            && self.starts(&address.module)
    }

    /// Where a move from here to `to` takes an instance, if it concerns it.
    pub fn carry(&self, to: &Self, address: &AbsInstance) -> Option<AbsInstance> {
        let selected = match &self.resource {
            Some((_, key)) => self.names_resource_of(address) && key.as_ref().is_none_or(|key| *key == address.key),
            None => self.starts(&address.module),
        };
        let (above, below) = address.module.split_at_checked(self.calls.len()).filter(|_| selected)?;
        let own_key = || above.last().map(|(_, key)| key.clone()).unwrap_or_default();
        let named = to.calls[to.depth..].iter().map(|(name, key)| (name.clone(), key.clone().unwrap_or_else(own_key)));
        let module = above[..self.depth].iter().cloned().chain(named).chain(below.iter().cloned()).collect();
        let (resource, key) = to.resource.clone().unwrap_or_else(|| (address.resource.clone(), None));
        Some(AbsInstance { module, resource, key: key.unwrap_or_else(|| address.key.clone()) })
    }

    pub fn place(&self, base: &ModuleInstance) -> Place {
        let named = self.calls[self.depth..].iter().map(|(name, key)| (name.clone(), key.clone().unwrap_or_default()));
        Place {
            module: base.iter().cloned().chain(named).collect(),
            resource: self.resource.clone().map(|(resource, key)| (resource, key.unwrap_or_default())),
            is_whole: self.is_whole(),
        }
    }

    /// Whether the first calls of `other` can be these.
    fn overlaps(&self, other: &Self) -> bool {
        let fits = |(left, right): (&Call, &Call)| {
            left.0 == right.0 && left.1.as_ref().zip(right.1.as_ref()).is_none_or(|(left, right)| left == right)
        };
        self.calls.len() <= other.calls.len() && self.calls.iter().zip(&other.calls).all(fits)
    }

    /// Whether what moves to `earlier` can move on from here.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.resource == earlier.resource && self.calls.len() == earlier.calls.len() && self.overlaps(earlier)
    }

    pub fn is_within(&self, outer: &Self) -> bool {
        let is_deeper = self.calls.len() > outer.calls.len();
        outer.overlaps(self)
            && match (&outer.resource, &self.resource) {
                (None, None) => is_deeper || (outer.is_whole() && !self.is_whole()),
                (None, Some(_)) => true,
                (Some((whole, None)), Some((resource, Some(_)))) => !is_deeper && whole == resource,
                (Some(_), _) => false,
            }
    }

    /// Whether a move from here to `to` changes only a module's keys.
    pub fn only_rekeys(&self, to: &Self) -> bool {
        self.is_module() && self.calls.iter().map(|call| &call.0).eq(to.calls.iter().map(|call| &call.0))
    }

    pub fn depth(&self) -> usize {
        self.depth
    }
}

impl Place {
    pub fn noun(&self) -> &'static str {
        match (&self.resource, self.is_whole) {
            (None, true) => "module call",
            (None, false) => "module instance",
            (Some(_), true) => "resource",
            (Some(_), false) => "resource instance",
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.resource.clone() {
            Some((resource, key)) => AbsInstance { module: self.module.clone(), resource, key }.fmt(out),
            None => self.module.fmt(out),
        }
    }
}
