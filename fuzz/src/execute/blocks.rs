//! The configuration of a case under way.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Execution;
use crate::case::{Address, Declaration, Input, Lifecycle, Naming};
use crate::trace::Declared;

#[derive(Clone)]
pub(super) struct Block {
    pub config: Input,
    pub naming: Naming,
    pub hcl: String,
    /// Its object exists, and its plan was last seen empty.
    pub is_settled: bool,
}

impl Execution<'_> {
    /// Puts an object in the configuration, with the parents that it is the first to need.
    pub(super) fn declare(&mut self, object: &Address, config: &Input, mut lifecycle: Lifecycle) {
        lifecycle.ignored.extend(self.trace.case.parent(object).into_iter().flat_map(|it| it.ignored.clone()));
        let naming = Naming::of(object, &self.trace.names, &self.stage.subject.prefix);
        let hcl = self.print(object, config, &naming, &lifecycle);
        self.session.journal.add_letters(&naming.letters);
        self.known.insert(object.to_string(), object.clone());
        self.blocks.insert(object.clone(), Block { config: config.clone(), naming, hcl, is_settled: false });
        self.declare_parents(&config.parents());
    }

    pub(super) fn declare_parents(&mut self, parents: &[Address]) {
        for address in parents {
            if let Some(parent) = self.trace.case.parent(address).filter(|_| !self.blocks.contains_key(address)) {
                self.declare(address, &parent.config.clone(), Lifecycle::default());
            }
        }
    }

    pub(super) fn print(
        &mut self,
        address: &Address,
        config: &Input,
        naming: &Naming,
        lifecycle: &Lifecycle,
    ) -> String {
        self.declarations += 1;
        let outline = &self.stage.outlines.of(&address.type_name);
        Declaration { outline, address, config, naming, lifecycle, generation: self.declarations }.print()
    }

    /// Takes out the parents that could not be made, once nothing refers to them.
    pub(super) fn drop_failed_parents(&mut self) {
        while let Some(unused) = self.blocks.keys().find(|&address| {
            let exists = self.objects.get(address).is_some_and(|stored| !stored.is_tainted);
            address.is_parent() && !exists && self.children_of(address).is_empty()
        }) {
            self.blocks.remove(&unused.clone());
        }
    }

    fn children_of(&self, parent: &Address) -> Vec<Address> {
        self.blocks.iter().filter(|(_, it)| it.config.parents().contains(parent)).map(|(it, _)| it.clone()).collect()
    }

    /// Takes an object out of the configuration, with all that refers to it.
    pub(super) fn undeclare(&mut self, object: &Address) {
        if self.blocks.remove(object).is_some() {
            self.children_of(object).iter().for_each(|child| self.undeclare(child));
        }
    }

    /// The whole configuration, with each block after those that it refers to.
    pub(super) fn hcl(&self) -> String {
        let mut blocks: Vec<_> = self.blocks.iter().collect();
        blocks.sort_by_key(|(address, block)| (!address.is_parent(), block.config.parents().len()));
        let blocks: Vec<&str> = blocks.iter().map(|(_, block)| block.hcl.as_str()).collect();
        format!("{}{}", self.stage.subject.surroundings, blocks.join("\n"))
    }

    pub(super) fn declared(&self) -> Arc<BTreeMap<Address, Declared>> {
        let declared = |block: &Block| Declared { config: block.config.clone(), naming: block.naming.clone() };
        Arc::new(self.blocks.iter().map(|(address, block)| (address.clone(), declared(block))).collect())
    }
}
