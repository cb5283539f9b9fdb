//! Declared exceptions to the properties.

use serde::Deserialize;

use crate::Property;

/// Turns a property off, or all of them, for an attribute, a resource or the whole provider.
///
/// ```
/// use planproof_fuzz::{Exemption, Property};
///
/// Exemption::because("the API never returns it").of("cloud_user.pin").from(Property::ImportRoundTrip);
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exemption {
    pub(crate) resource: Option<String>,
    pub(crate) attribute: Option<String>,
    pub(crate) property: Option<Property>,
    pub(crate) reason: String,
}

impl Exemption {
    /// An exemption of everything from everything, to be narrowed.
    pub fn because(reason: impl Into<String>) -> Self {
        Self { resource: None, attribute: None, property: None, reason: reason.into() }
    }

    /// Narrows it to `type`, or to `type.attribute` and whatever is nested in that.
    #[must_use]
    pub fn of(self, target: &str) -> Self {
        let (resource, attribute) = target.split_once('.').map_or((target, None), |(it, rest)| (it, Some(rest)));
        Self { resource: Some(resource.to_owned()), attribute: attribute.map(str::to_owned), ..self }
    }

    /// Narrows it to one property.
    #[must_use]
    pub fn from(self, property: Property) -> Self {
        Self { property: Some(property), ..self }
    }

    pub(crate) fn covers(&self, resource: &str, property: Property, attribute: Option<&str>) -> bool {
        let is_within = |own: &String| {
            attribute
                .and_then(|path| path.strip_prefix(own))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.resource.as_ref().is_none_or(|own| own == resource)
            && self.property.is_none_or(|own| own == property)
            && self.attribute.as_ref().is_none_or(is_within)
    }
}
