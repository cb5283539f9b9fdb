//! Finds what a misspelt name was meant to be.

/// The candidate nearest to `name`, if one is at most two edits away.
///
/// ```
/// assert_eq!(planproof_lang::suggest::closest("lenght", ["lower", "length"]), Some("length"));
/// ```
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_EDITS: usize = 2;
    let length = name.chars().count();
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= MAX_EDITS)
        .map(|candidate| (strsim::levenshtein(name, candidate), candidate))
        .filter(|(edits, _)| *edits <= MAX_EDITS)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The sentence ` Did you mean "…"?` to end a diagnostic's detail with, or nothing if no candidate is near.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(name, candidates).map(|meant| format!(" Did you mean {meant:?}?")).unwrap_or_default()
}
