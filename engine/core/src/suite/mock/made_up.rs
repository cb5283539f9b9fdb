//! The values that a mock makes up.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use planproof_model::{Path, Text, Type, Value};

/// The same seed gives the same values, so that two plans agree.
#[derive(Clone, Copy)]
pub(super) struct MadeUp {
    pub seed: u64,
    pub string: fn(&mut fastrand::Rng) -> String,
}

impl MadeUp {
    pub fn value(self, ty: &Type, path: &Path) -> Value {
        match ty {
            Type::String => (self.string)(&mut fastrand::Rng::with_seed(stable_hash(&(self.seed, path)))).into(),
            Type::Number => 0.into(),
            Type::Bool => false.into(),
            Type::List(element) => Value::list((**element).clone(), []),
            Type::Set(element) => Value::set((**element).clone(), []),
            Type::Map(element) => Value::map::<Text>((**element).clone(), []),
            Type::Tuple(types) => {
                Value::tuple(types.iter().enumerate().map(|(at, ty)| self.value(ty, &path.clone().index(at))))
            }
            Type::Object(object) => {
                let attribute = |(name, ty): &(Text, Type)| self.value(ty, &path.clone().attr(name.clone()));
                Value::object_of(ty, object.attributes().iter().map(attribute))
            }
            Type::Dynamic => Value::default(),
        }
    }
}

pub(in crate::suite) fn stable_hash(value: &impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
