//! Names for resources, modules and providers. Each displays as Terraform writes it.
//!
//! A `Config…` address names a block, and an `Abs…` address names it within one module instance.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::{Dialect, HclQuoted, Text, Value};

/// The kind of block that declares a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// `data`.
    Data,
    /// `resource`.
    #[default]
    Managed,
    /// `ephemeral`.
    Ephemeral,
    /// `list`, in a query file.
    List,
    /// `action`.
    Action,
}

/// Which instance of a block.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// The only one.
    #[default]
    None,
    /// Under `count`.
    Index(usize),
    /// Under `for_each`.
    Name(Text),
}

impl Key {
    /// The key that an index expression's value selects.
    pub fn from_value(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(name) => Some(Self::Name(name.into())),
            None => usize::try_from(value.as_i64()?).ok().map(Self::Index),
        }
    }

    /// The key as `count.index` or `each.key` gives it.
    pub fn to_value(&self) -> Option<Value> {
        match self {
            Self::None => None,
            Self::Index(index) => Some((*index).into()),
            Self::Name(name) => Some(name.clone().into()),
        }
    }
}

/// A resource within its module: `data.cloud_queue.q`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// The kind of block.
    pub mode: Mode,
    /// The first label.
    pub type_name: Text,
    /// The second label.
    pub name: Text,
}

/// By its fields in their order.
impl Ord for Resource {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.mode.cmp(&other.mode))
            .then_with(|| order(&self.type_name, &other.type_name))
            .then_with(|| order(&self.name, &other.name))
    }
}

/// A state's map compares many instances of one resource, and equal names show quickly.
#[inline]
fn order(left: &Text, right: &Text) -> Ordering {
    if left == right { Ordering::Equal } else { left.cmp(right) }
}

impl PartialOrd for Resource {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Module calls from the root, without keys: `module.a.module.b`. The default is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModulePath(Option<Arc<[Text]>>);

/// Module calls from the root, with keys: `module.a[0].module.b`. The default is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleInstance(Option<Arc<[(Text, Key)]>>);

impl Ord for ModuleInstance {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let (Some(left), Some(right)) = (&self.0, &other.0) else { return self.0.is_some().cmp(&other.0.is_some()) };
        let steps = left.iter().zip(right.iter());
        let mut verdicts = steps.map(|(left, right)| order(&left.0, &right.0).then_with(|| left.1.cmp(&right.1)));
        verdicts.find(|verdict| verdict.is_ne()).unwrap_or(left.len().cmp(&right.len()))
    }
}

impl PartialOrd for ModuleInstance {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! steps {
    ($path:ty, $step:ty) => {
        impl $path {
            /// The root module.
            pub const ROOT: Self = Self(None);

            /// One call further down.
            #[must_use]
            pub fn child(&self, step: $step) -> Self {
                self.iter().cloned().chain([step]).collect()
            }

            /// The calling module, unless this is the root.
            pub fn parent(&self) -> Option<Self> {
                self.split_last().map(|(_, steps)| steps.iter().cloned().collect())
            }
        }

        impl Deref for $path {
            type Target = [$step];

            fn deref(&self) -> &[$step] {
                self.0.as_deref().unwrap_or_default()
            }
        }

        impl FromIterator<$step> for $path {
            fn from_iter<I: IntoIterator<Item = $step>>(steps: I) -> Self {
                let mut steps = steps.into_iter().peekable();
                Self(steps.peek().is_some().then(|| steps.collect()))
            }
        }
    };
}
steps!(ModulePath, Text);
steps!(ModuleInstance, (Text, Key));

impl ModuleInstance {
    /// The same calls without their keys.
    pub fn path(&self) -> ModulePath {
        self.iter().map(|(name, _)| name.clone()).collect()
    }
}

/// A resource block: `module.a.cloud_queue.q`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConfigResource {
    /// The module that holds the block.
    pub module: ModulePath,
    /// The block.
    pub resource: Resource,
}

/// A resource in one module instance: `module.a[0].cloud_queue.q`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AbsResource {
    /// The module instance.
    pub module: ModuleInstance,
    /// The block.
    pub resource: Resource,
}

impl AbsResource {
    /// One of its instances.
    pub fn instance(&self, key: Key) -> AbsInstance {
        AbsInstance { module: self.module.clone(), resource: self.resource.clone(), key }
    }

    /// The block that declares it.
    pub fn config(&self) -> ConfigResource {
        ConfigResource { module: self.module.path(), resource: self.resource.clone() }
    }
}

/// One resource instance: `module.a[0].cloud_queue.q["x"]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AbsInstance {
    /// The module instance.
    pub module: ModuleInstance,
    /// The block.
    pub resource: Resource,
    /// The instance.
    pub key: Key,
}

impl AbsInstance {
    /// The resource that it is an instance of.
    pub fn containing(&self) -> AbsResource {
        AbsResource { module: self.module.clone(), resource: self.resource.clone() }
    }

    /// The block that declares it.
    pub fn config(&self) -> ConfigResource {
        ConfigResource { module: self.module.path(), resource: self.resource.clone() }
    }
}

/// A provider's source address: host, namespace and type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderSource {
    /// The registry.
    pub host: Text,
    /// The publisher.
    pub namespace: Text,
    /// The provider's own name.
    pub name: Text,
}

impl ProviderSource {
    /// The host of a source address that names none.
    pub const DEFAULT_HOST: &str = "registry.terraform.io";

    /// The source that Terraform assumes for a name that `required_providers` does not list.
    pub fn implied(name: &str) -> Self {
        Dialect::Terraform.implied_provider(name)
    }

    /// Reads `name`, `namespace/name` or `host/namespace/name`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_made_of = |part: &str, signs: &str| part.chars().all(|c| c.is_alphanumeric() || signs.contains(c));
        Self::split(text)
            .filter(|it| is_made_of(&it.host, "-.:") && is_made_of(&it.namespace, "-") && is_made_of(&it.name, "-"))
    }

    /// As [`parse`](Self::parse), whatever characters the parts have.
    #[doc(hidden)] // for patterns, and for messages that name the part at fault
    pub fn split(text: &str) -> Option<Self> {
        Dialect::Terraform.provider_source(text)
    }

    /// As Terraform's messages write it: without the default host.
    pub fn short(&self) -> String {
        if self.host == Self::DEFAULT_HOST { format!("{}/{}", self.namespace, self.name) } else { self.to_string() }
    }

    /// Whether this is the provider built into Terraform.
    pub fn is_builtin(&self) -> bool {
        self.host == "terraform.io" && self.namespace == "builtin"
    }
}

/// A provider configuration: `module.a.provider["host/namespace/name"].alias`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderConfig {
    /// The module that holds the `provider` block, or the root if there is no block.
    pub module: ModulePath,
    /// Which provider.
    pub source: ProviderSource,
    /// The block's `alias`. For one instance of a block with `for_each`, its key follows: `zone["east"]`.
    pub alias: Option<Text>,
}

impl ProviderConfig {
    /// One instance of a block with `for_each`.
    #[must_use]
    pub fn instance(&self, key: &str) -> Self {
        let alias = format!("{}[{}]", self.alias.as_deref().unwrap_or_default(), HclQuoted(key));
        Self { alias: Some(alias.into()), ..self.clone() }
    }

    /// The block that declares it, which differs from it only for an [`instance`](Self::instance).
    #[must_use]
    pub fn block(&self) -> Self {
        let alias = self.alias.as_ref().and_then(|alias| alias.split('[').next()).map(Text::from);
        Self { alias, ..self.clone() }
    }
}

/// What comes between a module's address and the rest.
fn dot<T>(module: &[T]) -> &'static str {
    if module.is_empty() { "" } else { "." }
}

macro_rules! display {
    ($($address:ty: |$this:ident, $out:ident| $body:expr;)*) => {$(
        impl fmt::Display for $address {
            fn fmt(&self, $out: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $this = self;
                $body
            }
        }
    )*};
}

display! {
    Key: |key, out| match key {
        Key::None => Ok(()),
        Key::Index(index) => write!(out, "[{index}]"),
        Key::Name(name) => write!(out, "[{}]", HclQuoted(name)),
    };
    Resource: |resource, out| {
        let prefix = match resource.mode {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
            Mode::List => "list.",
            Mode::Action => "action.",
        };
        write!(out, "{prefix}{}.{}", resource.type_name, resource.name)
    };
    ModulePath: |path, out| {
        path.iter().enumerate().try_for_each(|(at, name)| write!(out, "{}module.{name}", dot(&path[..at])))
    };
    ModuleInstance: |path, out| {
        path.iter().enumerate().try_for_each(|(at, (name, key))| write!(out, "{}module.{name}{key}", dot(&path[..at])))
    };
    ConfigResource: |it, out| write!(out, "{}{}{}", it.module, dot(&it.module), it.resource);
    AbsResource: |it, out| write!(out, "{}{}{}", it.module, dot(&it.module), it.resource);
    AbsInstance: |it, out| write!(out, "{}{}{}{}", it.module, dot(&it.module), it.resource, it.key);
    ProviderSource: |it, out| write!(out, "{}/{}/{}", it.host, it.namespace, it.name);
    ProviderConfig: |it, out| {
        write!(out, "{}{}provider[\"{}\"]", it.module, dot(&it.module), it.source)?;
        it.alias.iter().try_for_each(|alias| write!(out, ".{alias}"))
    };
}
