//! The proposed new state: the configuration, with what it leaves to the provider taken from the prior state.

use super::parts::{count, has, member, part, same};
use super::set_index::{Aspect, Probe, SetIndex};
use crate::schema::{Attribute, Block, Member, Nested, Nesting};
use crate::{Dialect, Path, Step, Text, Type, Value};

/// What Terraform proposes to a provider that is about to plan.
///
/// Nested objects are paired with prior ones by position in a list, by key in a map, and by their
/// configured content in a set.
pub fn propose(schema: &Block, prior: &Value, config: &Value) -> Value {
    propose_in(Dialect::Terraform, schema, prior, config)
}

/// As [`propose`], in a dialect.
#[doc(hidden)] // for the engine
pub fn propose_in(dialect: Dialect, schema: &Block, prior: &Value, config: &Value) -> Value {
    match (prior.is_null(), config.is_null()) {
        (true, false) => merge_block(dialect, schema, &schema.empty_value(), config),
        _ => merge_block(dialect, schema, prior, config),
    }
}

/// The planned value of a data source whose reading waits for apply: unknown wherever it is computed.
pub fn propose_read(schema: &Block, config: &Value) -> Value {
    merge_block(Dialect::Terraform, schema, &Value::unknown(schema.ty().clone()), config)
}

fn merge_block(dialect: Dialect, schema: &Block, prior: &Value, config: &Value) -> Value {
    if config.is_null() || config.is_unknown() { prior.clone() } else { merge_members(dialect, schema, prior, config) }
}

fn merge_object(dialect: Dialect, schema: &Block, prior: &Value, config: &Value) -> Value {
    if config.is_null() { config.clone() } else { merge_members(dialect, schema, prior, config) }
}

fn merge_members(dialect: Dialect, schema: &Block, prior: &Value, config: &Value) -> Value {
    let merge = |(position, (name, declared)): (usize, &(Text, Member))| {
        let (config, prior) = (member(config, position, name), || member(prior, position, name));
        match declared {
            Member::Attribute(attribute) if attribute.computed && config.is_null() => {
                let prior = prior();
                if was_configured(attribute, &prior) { config } else { prior }.into_owned()
            }
            Member::Attribute(Attribute { nested: Some(nested), .. }) => {
                merge_nested(dialect, nested, &prior(), &config, merge_object)
            }
            Member::Attribute(_) => config.into_owned(),
            Member::Block(nested) => merge_nested(dialect, nested, &prior(), &config, propose_in),
        }
    };
    Value::object_of(schema.ty(), schema.members().iter().enumerate().map(merge))
}

type Merge = fn(Dialect, &Block, &Value, &Value) -> Value;

fn merge_nested(dialect: Dialect, nested: &Nested, prior: &Value, config: &Value, merge: Merge) -> Value {
    let merge = |schema, prior: &Value, config: &Value| merge(dialect, schema, prior, config);
    let schema = &nested.block;
    match nested.nesting {
        _ if config.is_unknown() => config.clone(),
        Nesting::Group => merge(schema, prior, config),
        _ if config.is_null() => config.clone(),
        Nesting::Single => merge(schema, prior, config),
        _ if count(config) == 0 => config.clone(),
        Nesting::List => config.map_children(|step, object| match prior.is_unknown() || has(prior, &step) {
            true => merge(schema, &part(prior, &step), object),
            false => object.clone(),
        }),
        Nesting::Map => config.map_children(|step, object| match prior.at(&[step]) {
            Some(prior) => merge(schema, prior, object),
            None if !dialect.rules().merges_new_keys => object.clone(),
            None if prior.is_unknown() => merge(schema, &Value::unknown(object.ty().clone()), object),
            None => merge(schema, &Value::null(object.ty().clone()), object),
        }),
        Nesting::Set => {
            let priors = prior.elements().unwrap_or_default();
            let (mut index, mut taken) = (SetIndex::new(priors), vec![false; priors.len()]);
            config.map_children(|_, object| {
                let candidates = index.candidates(|| probes(schema, object));
                while candidates.pop_front_if(|at| taken[*at]).is_some() {}
                match candidates.iter().find(|at| !taken[**at] && object_fits(schema, &priors[**at], object)) {
                    Some(&at) => {
                        taken[at] = true;
                        merge(schema, &priors[at], object)
                    }
                    None => merge(schema, &Value::null(object.ty().clone()), object),
                }
            })
        }
    }
}

/// Whether an optional and computed nested attribute holds something that only a configuration can
/// have set. Then its removal from the configuration is a change.
fn was_configured(attribute: &Attribute, prior: &Value) -> bool {
    fn holds_uncomputed(nested: &Nested, value: &Value) -> bool {
        nested.objects(value).any(|(_, object)| {
            nested.block.attributes().any(|(name, attribute)| {
                object.get(name).is_some_and(|value| {
                    let inside = || attribute.nested.as_ref().is_some_and(|nested| holds_uncomputed(nested, value));
                    !value.is_null() && (!attribute.computed || inside())
                })
            })
        })
    }
    attribute.optional && attribute.nested.as_ref().is_some_and(|nested| holds_uncomputed(nested, prior))
}

/// Whether a prior element of a set can have come from this configuration.
fn object_fits(schema: &Block, prior: &Value, config: &Value) -> bool {
    parts_fit(prior, config, |step, prior, config| match step.name().and_then(|name| schema.get(name)) {
        // Sets inside sets cannot be paired, so they must be equal.
        _ if matches!(config.ty(), Type::Set(_)) => false,
        Some(member) if let Some(nested) = member.nested() => match nested.nesting {
            Nesting::Single | Nesting::Group => object_fits(&nested.block, prior, config),
            _ => parts_fit(prior, config, |_, prior, config| object_fits(&nested.block, prior, config)),
        },
        Some(Member::Attribute(attribute)) => attribute.computed && config.is_null(),
        _ => true,
    })
}

/// Whether each part of `prior` is in `config` too, and is the same there or else `fits`.
fn parts_fit(prior: &Value, config: &Value, fits: impl Fn(&Step, &Value, &Value) -> bool) -> bool {
    prior.children().all(|(step, prior)| {
        let configured = part(config, &step);
        (config.is_unknown() || has(config, &step)) && (same(prior, &configured) || fits(&step, prior, &configured))
    })
}

/// What `object_fits` requires to be equal, outermost first.
fn probes(schema: &Block, config: &Value) -> Vec<Probe> {
    let mut probes = Vec::new();
    let mut objects = std::collections::VecDeque::from([(Path::root(), schema, config)]);
    while let Some((path, schema, object)) = objects.pop_front() {
        for (name, member) in schema.members() {
            let Some(value) = object.get(name) else { continue };
            let path = path.clone().attr(name.clone());
            let is_set = matches!(value.ty(), Type::Set(_));
            match member.nested() {
                Some(nested) if !is_set => objects.extend(
                    nested
                        .objects(value)
                        .map(|(step, object)| (path.iter().cloned().chain(step).collect(), &nested.block, object)),
                ),
                _ if !is_set && value.is_null() && member.as_attribute().is_some_and(|it| it.computed) => {}
                _ => probes.extend(Probe::new(&path, Aspect::Whole, value)),
            }
        }
    }
    probes
}
