//! `ignore_changes`: putting prior values in place of configured ones.

use planproof_lang::config::Lifecycle;
use planproof_model::schema::Block;
use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Kind, Step, Type, Value};

/// `config` with the ignored parts taken from `prior`.
///
/// Without a schema, `all` keeps even what only the provider sets, as a legacy provider's plan needs.
pub(super) fn restore(lifecycle: &Lifecycle, schema: Option<&Block>, prior: &Value, config: &Value) -> Value {
    if prior.is_null() {
        return config.clone();
    }
    if lifecycle.ignore_all_changes {
        return schema.map_or_else(|| prior.clone(), |schema| without_read_only(schema, prior));
    }
    let mut paths: Vec<&[Step]> = lifecycle.ignore_changes.iter().map(|(path, _)| &path[..]).collect();
    sorted::sort_by_key(&mut paths, |path| std::cmp::Reverse(path.len()));
    paths.into_iter().fold(config.clone(), |config, path| restore_path(prior, &config, path).unwrap_or(config))
}

fn restore_path(prior: &Value, config: &Value, path: &[Step]) -> Option<Value> {
    // A map may lack the key on either side, so the map itself is what is looked up.
    let (path, key) = match path.split_last()? {
        (Step::Index(key), parent) if key.as_str().is_some() => (parent, key.as_str()),
        _ => (path, None),
    };
    let (old, new) = (strictly_at(prior, path)?, strictly_at(config, path)?);
    let restored = match (new.ty(), key) {
        (Type::Map(_), _) if new.is_unknown() => return None,
        (Type::Map(element), Some(key)) => {
            let mut entries: SortedMap<_, _> = new.entries().unwrap_or_default().iter().cloned().collect();
            match old.get(key) {
                Some(kept) => entries.insert(key.into(), kept.clone()),
                None => entries.remove(key),
            };
            if entries.is_empty() && new.is_null() {
                return None;
            }
            Value::map(Type::clone(element), entries).marked(new.marks())
        }
        _ => old.clone(),
    };
    Some(config.replaced(path, restored))
}

/// Here `.name` reaches only into objects, and `[key]` only into lists, tuples and maps.
fn strictly_at<'a>(value: &'a Value, path: &[Step]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, step| match (value.kind(), step) {
        (Kind::Object(_), Step::Attr(_)) | (Kind::List(_) | Kind::Tuple(_) | Kind::Map(_), Step::Index(_)) => {
            value.at(std::slice::from_ref(step))
        }
        _ => None,
    })
}

pub(super) fn without_read_only(schema: &Block, object: &Value) -> Value {
    object.map_children(|step, value| match step.name().and_then(|name| schema.get(name)) {
        Some(member) if member.as_attribute().is_some_and(|it| it.computed && !it.optional) => {
            Value::null(value.ty().clone())
        }
        Some(member) if let Some(nested) = member.nested() => {
            nested.map_objects(value, |inner| without_read_only(&nested.block, inner))
        }
        _ => value.clone(),
    })
}
