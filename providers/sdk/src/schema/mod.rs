//! Schemas with their behaviour: what `#[derive(Model)]` builds, and what it cannot say.

mod attribute;
pub(crate) mod check;
mod constraints;
mod id_format;
pub(crate) mod publish;
mod shape;
mod visit;

use std::sync::Arc;

pub use attribute::Attribute;
pub(crate) use constraints::{Rule, siblings};
pub(crate) use id_format::IdFormat;
use planproof_model::sorted::SortedMap;
use planproof_model::{Text, Type, Value};
pub(crate) use shape::Inside;
pub use shape::Shape;
pub(crate) use visit::{Concern, Slot};

use crate::{Context, Model, Object, Result};

type Validator = Arc<dyn Fn(&Object, &mut Context) -> Result<()> + Send + Sync>;
type Convert = Arc<dyn Fn(&Value) -> Result<Value> + Send + Sync>;

/// The attributes of a [`Model`], and what goes for the object as a whole.
///
/// Each option of `#[model(…)]` is the method of its name. `customize` reaches the rest:
///
/// ```
/// use planproof_sdk::{Model, Schema};
///
/// #[derive(Model)]
/// #[model(customize = with_regions)]
/// struct Bucket {
///     region: String,
/// }
///
/// fn with_regions(schema: Schema) -> Schema {
///     let regions = (1..=3).map(|number| format!("eu-{number}"));
///     schema.attribute("region", |region| region.one_of(regions))
/// }
/// ```
#[derive(Clone, Default)]
pub struct Schema {
    /// Sorted by name, as an object's values are.
    pub(crate) attributes: Vec<(Text, Attribute)>,
    pub(crate) description: Text,
    pub(crate) deprecated: Option<Text>,
    pub(crate) validators: Vec<Validator>,
    pub(crate) versions: Versions,
    pub(crate) movers: Vec<(Text, Converter)>,
    pub(crate) import_id: Option<IdFormat>,
    pub(crate) identity: Option<Box<Schema>>,
    pub(crate) identity_versions: Versions,
    pub(crate) mutable_identity: bool,
    /// Mistakes in building it, which are reported when the provider starts.
    pub(crate) mistakes: Vec<String>,
}

/// The current version of something stored, and the ways to it from older ones.
#[derive(Clone, Default)]
pub(crate) struct Versions {
    pub current: u64,
    pub upgraders: SortedMap<u64, Converter>,
}

/// Turns a stored object of one type into one of another.
#[derive(Clone)]
pub(crate) struct Converter {
    pub from: Type,
    pub convert: Convert,
}

impl Converter {
    fn new<Old: Model, New: Model>(convert: impl Fn(Old) -> Result<New> + Send + Sync + 'static) -> Self {
        Self {
            from: Old::object_type(),
            convert: Arc::new(move |old| Ok(convert(Old::from_object(old)?)?.to_object())),
        }
    }
}

impl Schema {
    /// A schema with no attributes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces an attribute.
    #[must_use]
    pub fn with(mut self, name: &str, mut attribute: Attribute) -> Self {
        attribute.position = self.attributes.len();
        match self.search(name) {
            Ok(at) => self.attributes[at].1 = Attribute { position: self.attributes[at].1.position, ..attribute },
            Err(at) => self.attributes.insert(at, (name.into(), attribute)),
        }
        self
    }

    /// Changes an attribute. `rule.port` is the attribute `port` of the objects in `rule`.
    #[must_use]
    pub fn attribute(mut self, path: &str, change: impl FnOnce(Attribute) -> Attribute) -> Self {
        match self.find_mut(path) {
            Some(attribute) => *attribute = change(attribute.clone()),
            None => self.mistakes.push(format!("There is no attribute {path:?} to change.")),
        }
        self
    }

    /// Passes the schema through a function.
    #[must_use]
    pub fn customize(self, change: impl FnOnce(Self) -> Self) -> Self {
        change(self)
    }

    /// Sets the documentation, which the derive takes from the doc comment.
    #[must_use]
    pub fn description(mut self, text: &str) -> Self {
        self.description = text.into();
        self
    }

    /// Warns everyone who uses the block.
    #[must_use]
    pub fn deprecated(mut self, message: &str) -> Self {
        self.deprecated = Some(message.into());
        self
    }

    /// Adds a check of the whole configured object, any part of which may be unknown.
    #[must_use]
    pub fn validator(mut self, check: impl Fn(&Object, &mut Context) -> Result<()> + Send + Sync + 'static) -> Self {
        self.validators.push(Arc::new(check));
        self
    }

    /// Sets the version of a resource's schema. Each older one needs an [upgrader](Self::upgrade_from).
    #[must_use]
    pub fn version(mut self, version: u64) -> Self {
        self.versions.current = version;
        self
    }

    /// Brings states stored at `version` straight to the current one. `Old` names just the attributes needed.
    #[must_use]
    pub fn upgrade_from<Old: Model, New: Model>(
        mut self,
        version: u64,
        upgrade: impl Fn(Old) -> Result<New> + Send + Sync + 'static,
    ) -> Self {
        self.versions.upgraders.insert(version, Converter::new(upgrade));
        self
    }

    /// Lets a `moved` block turn an object of another resource type into this one.
    #[must_use]
    pub fn move_from<Old: Model, New: Model>(
        mut self,
        type_name: &str,
        convert: impl Fn(Old) -> Result<New> + Send + Sync + 'static,
    ) -> Self {
        self.movers.push((type_name.into(), Converter::new(convert)));
        self
    }

    /// Imports by an id made of attributes, such as `{zone}/{name}`. An attribute `id` gets the whole of it.
    #[must_use]
    pub fn import_id(mut self, format: &str) -> Self {
        self.import_id = IdFormat::parse(format);
        if self.import_id.is_none() {
            self.mistakes
                .push(format!("The import id {format:?} must name attributes in braces, with text between them."));
        }
        self
    }

    /// Gives a resource an identity that is not simply [some of its attributes](Attribute::identity).
    /// The resource sets it with [`Context::set_identity`]. Its optional fields are optional for import.
    #[must_use]
    pub fn identity<I: Model>(mut self) -> Self {
        self.identity = Some(I::schema().into());
        self
    }

    /// Sets the version of the identity's schema.
    #[must_use]
    pub fn identity_version(mut self, version: u64) -> Self {
        self.identity_versions.current = version;
        self
    }

    /// Brings identities stored at `version` straight to the current one.
    #[must_use]
    pub fn upgrade_identity_from<Old: Model, New: Model>(
        mut self,
        version: u64,
        upgrade: impl Fn(Old) -> Result<New> + Send + Sync + 'static,
    ) -> Self {
        self.identity_versions.upgraders.insert(version, Converter::new(upgrade));
        self
    }

    /// Allows the identity of an object to change.
    #[must_use]
    pub fn mutable_identity(mut self) -> Self {
        self.mutable_identity = true;
        self
    }

    pub(crate) fn ty(&self) -> Type {
        Type::object(self.attributes.iter().map(|(name, attribute)| (name.clone(), attribute.shape.ty.clone())))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Attribute> {
        self.search(name).ok().map(|at| &self.attributes[at].1)
    }

    fn search(&self, name: &str) -> Result<usize, usize> {
        self.attributes.binary_search_by(|(other, _)| other.as_str().cmp(name))
    }

    fn find_mut(&mut self, path: &str) -> Option<&mut Attribute> {
        let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let at = self.search(name).ok()?;
        let attribute = &mut self.attributes[at].1;
        match rest {
            Some(rest) => attribute.shape.schema_mut()?.find_mut(rest),
            None => Some(attribute),
        }
    }
}
