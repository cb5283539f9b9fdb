//! `moved` blocks, and the moves that adding or dropping `count` implies. They happen before a plan.

mod across_types;
mod endpoint;
mod mistakes;

use endpoint::Endpoint;
use planproof_lang::config::{Address, Config, Repetition};
use planproof_model::address::{AbsInstance, AbsResource, Key, Mode, ModulePath, Resource};
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Diagnostic, Diagnostics, Span};

use crate::connections::Connections;
use crate::edges::Edges;
use crate::graph::Graph;
use crate::state::State;
use crate::tasks::Targets;

struct Statement {
    module: ModulePath,
    from: Endpoint,
    to: Endpoint,
    /// The block's header.
    span: Span,
    /// `from` and `to` as they are written.
    written: [Address; 2],
}

pub(crate) struct Moves {
    statements: Vec<Statement>,
    /// Where each moved instance was before.
    pub previous: SortedMap<AbsInstance, AbsInstance>,
    /// What providers remarked as they converted objects.
    pub warnings: Diagnostics,
    /// Instances that stayed because something was already where they were to go.
    blocked: Vec<(AbsInstance, AbsInstance)>,
    /// Statements that follow each other in a circle, in which case nothing has moved.
    cycle: Vec<usize>,
}

impl Statement {
    fn follows(&self, other: &Self) -> bool {
        let is_nested = self.from.is_within(&other.to)
            || self.to.is_within(&other.to)
            || other.from.is_within(&self.from)
            || other.to.is_within(&self.from);
        let is_outer_rekeying = self.to.depth() < other.to.depth() && self.from.only_rekeys(&self.to);
        self.from.continues(&other.to) || (is_nested && !is_outer_rekeying)
    }
}

impl Moves {
    pub async fn apply(
        config: &Config,
        graph: &Graph,
        connections: &Connections,
        state: &mut State,
    ) -> Result<Self, Diagnostics> {
        let blocks = config.modules().flat_map(|module| module.moved.iter().map(move |moved| (module, moved)));
        let statements = blocks.map(|(module, moved)| {
            let (from, to) = Endpoint::pair(&module.path, &moved.from, &moved.to);
            let written = [moved.from.clone(), moved.to.clone()];
            Statement { module: module.path.clone(), from, to, span: moved.span.clone(), written }
        });
        let (previous, warnings, blocked, cycle) = Default::default();
        let mut moves = Self { statements: statements.collect(), previous, warnings, blocked, cycle };
        let Some(order) = moves.order() else { return Ok(moves) };

        for (from, to) in moves.implied(graph, state) {
            let is_free = !state.instances.contains_key(&to);
            moves.relocate(state, from, to, is_free);
        }
        if config.root.dialect.rules().implied_module_moves {
            moves.rekey_modules(config, state)?;
        }
        for position in order {
            let Statement { from, to, span, .. } = &moves.statements[position];
            let carried =
                state.instances.keys().filter_map(|address| Some((address.clone(), from.carry(to, address)?)));
            let carried: Vec<_> = carried.map(|(old, new)| (is_free(state, to, &new), old, new)).collect();
            let span = span.clone();
            for (is_free, old, new) in carried {
                if is_free {
                    moves.warnings.extend(across_types::convert(graph, connections, state, (&old, &new), &span).await?);
                }
                moves.relocate(state, old, new, is_free);
            }
        }
        Ok(moves)
    }

    /// The statements' positions, each after those that it follows.
    fn order(&mut self) -> Option<Vec<usize>> {
        if self.statements.is_empty() {
            return Some(Vec::new());
        }
        let mut edges = Edges::between(self.statements.len());
        for (later, statement) in self.statements.iter().enumerate() {
            let earlier =
                self.statements.iter().enumerate().filter(|(at, other)| *at != later && statement.follows(other));
            for (earlier, _) in earlier {
                edges.add(later, earlier);
            }
        }
        let mut order = Vec::new();
        edges.components(|group| if group.len() > 1 { self.cycle.extend(group) } else { order.extend(group) });
        self.cycle.is_empty().then_some(order)
    }

    fn implied(&self, graph: &Graph, state: &State) -> Vec<(AbsInstance, AbsInstance)> {
        let candidates = state.instances.keys().filter(|address| matches!(address.key, Key::None | Key::Index(0)));
        let implied = candidates.filter_map(|address| {
            let key = match (&graph.block_of(address)?.1.repetition, &address.key) {
                (Repetition::Count(_), Key::None) => Key::Index(0),
                (Repetition::Single | Repetition::Enabled(_), Key::Index(_)) => Key::None,
                _ => return None,
            };
            let is_explicit = |it: &Statement| it.from.names_resource_of(address) || it.to.names_resource_of(address);
            (!self.statements.iter().any(is_explicit)).then(|| (address.clone(), address.containing().instance(key)))
        });
        implied.collect()
    }

    fn rekey_modules(&mut self, config: &Config, state: &mut State) -> Result<(), Diagnostic> {
        let rekeyed = |address: &AbsInstance| {
            let (mut module, mut calls) = (Some(&config.root), Vec::new());
            for (depth, (name, key)) in address.module.iter().enumerate() {
                let is_explicit =
                    |it: &Statement| [&it.from, &it.to].iter().any(|end| end.names_call(&address.module, depth));
                let key = match (module.and_then(|it| it.calls.get(name)).map(|call| &call.repetition), key) {
                    _ if self.statements.iter().any(is_explicit) => key.clone(),
                    (Some(Repetition::Count(_)), Key::None) => Key::Index(0),
                    (Some(Repetition::Single | Repetition::Enabled(_)), Key::Index(0)) => Key::None,
                    _ => key.clone(),
                };
                calls.push((name.clone(), key));
                module = module.and_then(|it| it.children.get(name));
            }
            let to = AbsInstance { module: calls.into_iter().collect(), ..address.clone() };
            (to != *address).then(|| (address.clone(), to))
        };
        for (from, to) in state.instances.keys().filter_map(rekeyed).collect::<Vec<_>>() {
            let depth = from.module.iter().zip(to.module.iter()).take_while(|(old, new)| old == new).count();
            if let Some(rival) = self.statements.iter().find(|it| it.to.names_call(&to.module, depth)) {
                let detail = format!("A change of `count` moves {from} to {to}, where this statement moves another.");
                return Err(Diagnostic::error("Ambiguous move statements", detail).at(&rival.span));
            }
            let is_free = !state.instances.contains_key(&to);
            self.relocate(state, from, to, is_free);
        }
        Ok(())
    }

    fn relocate(&mut self, state: &mut State, from: AbsInstance, to: AbsInstance, is_free: bool) {
        if !is_free {
            return self.blocked.push((from, to));
        }
        let instances = std::sync::Arc::make_mut(&mut state.instances);
        instances.remove(&from).map(|instance| instances.insert(to.clone(), instance));
        let origin = self.previous.remove(&from).unwrap_or(from);
        self.previous.insert(to, origin);
    }

    /// A plan must cover both ends of every move, or it would store a state that is half moved.
    pub fn check_targets(&self, targets: &Targets) -> Result<(), Diagnostic> {
        let ends = self.previous.iter().flat_map(|(to, from)| [to, from]).filter(|_| !targets.is_empty());
        let excluded: SortedSet<AbsResource> =
            ends.filter(|end| !targets.contains(end)).map(|it| it.containing()).collect();
        if excluded.is_empty() {
            return Ok(());
        }
        let options: String =
            excluded.iter().map(|resource| format!("\n  -target={:?}", resource.to_string())).collect();
        let detail = format!(
            "Resource instances in your current state have moved to new addresses in the latest configuration. \
             Terraform must include those resource instances while planning in order to ensure a correct result, but \
             your -target=... options do not fully cover all of those resource instances.\n\nTo create a valid plan, \
             either remove your -target=... options altogether or add the following additional target options:{options}\
             \n\nNote that adding these options may include further additional resource instances in your plan, in \
             order to respect object dependencies."
        );
        Err(Diagnostic::error("Moved resource instances excluded by targeting", detail))
    }

    pub fn blocked_warning(&self) -> Option<Diagnostic> {
        self.blocked.first()?;
        let lines: String =
            self.blocked.iter().map(|(from, to)| format!("\n  - {from} could not move to {to}")).collect();
        let detail = format!(
            "Terraform tried to adjust resource instance addresses in the prior state based on change information \
             recorded in the configuration, but some adjustments did not succeed due to existing objects already at \
             the intended addresses:{lines}\n\nTerraform has planned to destroy these objects. If Terraform's \
             proposed changes aren't appropriate, you must first resolve the conflicts using the \"terraform state\" \
             subcommands and then create a new plan."
        );
        Some(Diagnostic::warning("Unresolved resource instance address changes", detail))
    }
}

/// A module instance or a whole resource does not move into one that has anything in it.
fn is_free(state: &State, to: &Endpoint, address: &AbsInstance) -> bool {
    if to.is_module() {
        let resource = Resource { mode: Mode::Data, type_name: "".into(), name: "".into() };
        let first = AbsInstance { module: address.module.clone(), resource, key: Key::None };
        return state.instances.iter_from(&first).next().is_none_or(|(next, _)| next.module != address.module);
    }
    if to.is_whole() {
        state.instances_of(&address.containing()).next().is_none()
    } else {
        !state.instances.contains_key(address)
    }
}
