//! Counts the runs that reach each part of a configuration.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use planproof_engine::Plan;
use planproof_lang::config::{Config, Module};
use planproof_lang::{BranchObserver, Expr, Reference, Target};
use planproof_model::{Span, Step};

use crate::harness::lock;
use crate::suite::order::references;

/// What a run did with the block or condition at some place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Planned,
    Asserted,
    Was(bool),
}

type Key = (String, Range<usize>, Fact);

fn key(span: &Span, fact: Fact) -> Key {
    (span.file().name().to_owned(), span.range(), fact)
}

/// For a whole suite.
#[derive(Default)]
pub(in crate::suite) struct Tally(Mutex<HashMap<Key, usize>>);

impl Tally {
    pub(super) fn runs(&self, span: &Span, fact: Fact) -> usize {
        lock(&self.0).get(&key(span, fact)).copied().unwrap_or(0)
    }

    pub fn add(&self, reached: &Reached) {
        let mut counts = lock(&self.0);
        lock(&reached.0).drain().for_each(|key| *counts.entry(key).or_default() += 1);
    }
}

/// For one run.
#[derive(Clone, Default)]
pub(in crate::suite) struct Reached(Arc<Mutex<HashSet<Key>>>);

impl Reached {
    /// Whether it is news.
    fn note(&self, span: &Span, fact: Fact) -> bool {
        lock(&self.0).insert(key(span, fact))
    }

    pub fn observer(&self) -> Arc<BranchObserver> {
        let this = self.clone();
        Arc::new(move |condition, value| _ = this.note(condition, Fact::Was(value)))
    }

    pub fn planned(&self, plan: &Plan, config: &Config) {
        let kept = plan.changes.iter().filter(|change| !change.after.is_null()).map(|change| &change.address);
        let read = plan.prior_state.addresses().filter(|it| it.resource.mode == planproof_model::address::Mode::Data);
        let blocks: HashSet<_> = kept.chain(read).map(|address| address.config()).collect();
        blocks.iter().filter_map(|it| config.resource(it)).for_each(|block| _ = self.note(&block.span, Fact::Planned));
    }

    /// Follows an assertion's references through local values and outputs.
    pub fn asserted(&self, condition: &Expr, root: &Module) {
        let mut pending: Vec<(&Module, Reference)> = references([condition]).into_iter().map(|it| (root, it)).collect();
        while let Some((module, Reference { target, rest, .. })) = pending.pop() {
            let mut follow = |module, span: &Span, expr: Option<&Expr>| {
                if self.note(span, Fact::Asserted) {
                    pending.extend(references(expr).into_iter().map(|reference| (module, reference)));
                }
            };
            match &target {
                Target::Resource(it) if let Some(block) = module.resources.get(it) => follow(module, &block.span, None),
                Target::Local(it) if let Some(it) = module.locals.get(it) => follow(module, &it.span, Some(&it.value)),
                Target::Output(it) if let Some(it) = module.outputs.get(it) => {
                    follow(module, &it.span, Some(&it.value))
                }
                Target::Module(name) if let Some(child) = module.children.get(name) => {
                    let wanted = rest.iter().find_map(|step| if let Step::Attr(it) = step { Some(it) } else { None });
                    let outputs = child.outputs.iter().filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name));
                    outputs.for_each(|(_, output)| follow(child, &output.span, Some(&output.value)));
                }
                _ => {}
            }
        }
    }
}
