//! Which findings are one, and which come first.

use serde::{Deserialize, Serialize};

use super::{Finding, Severity};
use crate::Property;

/// What makes a fault the same from run to run. None of it is in the provider's words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Cause {
    pub resource: String,
    pub property: Property,
    pub attribute: Option<String>,
    /// Files of version 1 have none, and match any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symptom: Option<String>,
}

/// Another place in which a finding's cause shows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sighting {
    /// The resource type.
    pub resource: String,
    /// What does not hold there.
    pub property: Property,
    /// The attribute, as `name` or `block.name`.
    pub attribute: Option<String>,
    /// What went wrong there, in one line.
    pub summary: String,
    #[serde(skip)]
    pub(crate) cause: Cause,
}

impl Sighting {
    pub(crate) fn new(cause: Cause, summary: String) -> Self {
        Self {
            resource: cause.resource.clone(),
            property: cause.property,
            attribute: cause.attribute.clone(),
            summary,
            cause,
        }
    }
}

impl Cause {
    pub fn matches(&self, other: &Self) -> bool {
        let is_same_symptom = self.symptom.as_ref().zip(other.symptom.as_ref()).is_none_or(|(one, other)| one == other);
        (&self.resource, self.property, &self.attribute) == (&other.resource, other.property, &other.attribute)
            && is_same_symptom
    }

    /// Whether they are the same, or two ways of seeing that one attribute is never read or one object never deleted.
    pub fn is_beside(&self, other: &Self) -> bool {
        let is_about_reading = |it: &Self| {
            matches!(it.property, Property::ImportRoundTrip | Property::DriftNoticed | Property::RetryConverges)
        };
        let is_same_attribute =
            self.attribute.is_some() && (&self.resource, &self.attribute) == (&other.resource, &other.attribute);
        let is_about_staying =
            |it: &Self| it.property == Property::DestroyDeletes || it.symptom.as_deref() == Some("still there");
        self.matches(other)
            || (self.resource == other.resource && is_about_staying(self) && is_about_staying(other))
            || (is_same_attribute && is_about_reading(self) && is_about_reading(other))
    }
}

/// Whether two faults of one severity are likely to be mended together. Each comes with the manner in which it shows.
pub(crate) fn share_a_cause((one, how): (&Cause, &str), (other, how_else): (&Cause, &str), severity: Severity) -> bool {
    let is_same_symptom = (one.property, &one.symptom) == (other.property, &other.symptom);
    // An error's last words, or the place of a crash, are a sign by themselves.
    let is_particular = how.starts_with("error: ");
    let name =
        |cause: &Cause| cause.attribute.as_deref().map(|path| path.rsplit('.').next().unwrap_or(path).to_owned());
    let is_related =
        one.resource == other.resource || is_particular || (name(one).is_some() && name(one) == name(other));
    let block =
        |cause: &Cause| Some((cause.resource.clone(), cause.attribute.as_deref()?.rsplit_once('.')?.0.to_owned()));
    let is_in_one_block = block(one).is_some() && block(one) == block(other) && !is_particular;
    // What a read gets wrong after an apply, it gets wrong after an import too.
    let properties = [one.property.min(other.property), one.property.max(other.property)];
    let is_same_attribute =
        one.attribute.is_some() && (&one.resource, &one.attribute) == (&other.resource, &other.attribute);
    one.is_beside(other)
        || (is_same_attribute && properties == [Property::EmptyPlan, Property::ImportRoundTrip])
        || (is_same_symptom && is_in_one_block)
        || (is_same_symptom && severity == Severity::Warning)
        || (how == how_else && ((is_same_symptom && is_related) || (is_particular && one.resource == other.resource)))
}

/// Makes one finding of those with one cause, and puts the worst first.
pub(crate) fn group(mut all: Vec<Finding>) -> Vec<Finding> {
    all.sort_by_cached_key(|it| (it.is_unconfirmed, rank(it), it.steps.len(), it.cause.clone()));
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    for finding in all {
        let is_related = |other: &Finding| {
            let mut pairs = finding.causes().flat_map(|own| other.causes().map(move |theirs| (own, theirs)));
            pairs.any(|(own, theirs)| share_a_cause((own, &finding.manner), (theirs, &other.manner), finding.severity))
        };
        let related: Vec<usize> = (0..groups.len()).filter(|&at| groups[at].iter().any(is_related)).collect();
        let Some((&first, others)) = related.split_first() else {
            groups.push(vec![finding]);
            continue;
        };
        let joined: Vec<Finding> = others.iter().rev().flat_map(|&at| groups.remove(at)).collect();
        groups[first].extend(joined.into_iter().chain([finding]));
    }
    let mut merged: Vec<Finding> = groups.into_iter().filter_map(|group| group.into_iter().reduce(absorb)).collect();
    merged.iter_mut().for_each(|finding| finding.also.sort_by(|one, other| one.cause.cmp(&other.cause)));
    merged.sort_by_cached_key(|finding| (rank(finding), finding.cause.clone()));
    merged
}

fn absorb(mut first: Finding, other: Finding) -> Finding {
    for sighting in [Sighting::new(other.cause, other.summary)].into_iter().chain(other.also) {
        if first.causes().all(|cause| *cause != sighting.cause) {
            first.also.push(sighting);
        }
    }
    first
}

fn rank(finding: &Finding) -> (bool, u8) {
    let harm = match finding.property {
        Property::NoPanic | Property::NoHang => return (false, 0),
        Property::FailedDeleteKeeps
        | Property::RetryMakesOne
        | Property::DestroyDeletes
        | Property::NothingLeft
        | Property::FailedReadKeeps
        | Property::Destroyable
        | Property::NoSecretLeak => 1,
        _ if finding.manner.starts_with("gone") || finding.cause.symptom.as_deref() == Some("gone") => 1,
        Property::Contract | Property::Readable | Property::ParallelEqualsSerial => 2,
        Property::EmptyPlan => 3,
        Property::ImportRoundTrip => 5,
        _ => 4,
    };
    (finding.needs_unusual_value, harm)
}
