//! The methods in a `provider_installation` block.

use std::path::PathBuf;

use planproof_model::address::ProviderSource;

use super::syntax::Node;

/// Where providers come from.
#[derive(Clone)]
pub enum Location {
    Direct,
    Folder(PathBuf),
    /// A URL that ends with a slash.
    Mirror(String),
}

pub struct Method {
    pub location: Location,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Method {
    pub fn read(kind: &str, block: &Node) -> Result<Self, String> {
        let required = |name: &str| {
            let text = block.get(name).and_then(Node::text).filter(|text| !text.is_empty());
            text.ok_or_else(|| format!("Invalid {kind} block: {name:?} argument is required"))
        };
        let location = match kind {
            "direct" => Location::Direct,
            "filesystem_mirror" => Location::Folder(required("path")?.into()),
            "network_mirror" => match required("url")? {
                url if url.starts_with("https://") => Location::Mirror(format!("{}/", url.trim_end_matches('/'))),
                _ => return Err("Invalid network_mirror block: the mirror must be at an https: URL".into()),
            },
            _ => return Err(format!("Unknown provider installation method {kind:?}")),
        };
        let patterns = |name: &str| match block.get(name) {
            None => Ok(Vec::new()),
            Some(Node::List(items)) => items.iter().map(|it| Pattern::parse(it.text().unwrap_or_default())).collect(),
            Some(_) => Err(format!("Invalid {kind} block: {name:?} must be a list of strings")),
        };
        Ok(Self { location, include: patterns("include")?, exclude: patterns("exclude")? })
    }

    pub fn serves(&self, provider: &ProviderSource) -> bool {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(provider));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }
}

/// An address whose last parts may be `*`.
struct Pattern(ProviderSource);

impl Pattern {
    fn parse(text: &str) -> Result<Self, String> {
        let refuse = |why: &str| format!("Invalid provider matching pattern {text:?}: {why}");
        let pattern = ProviderSource::split(text).filter(|_| text.contains('/'));
        let pattern = pattern.ok_or_else(|| refuse("must have either two or three slash-separated segments"))?;
        let parts = [&pattern.host, &pattern.namespace, &pattern.name];
        if parts.iter().any(|part| part.contains('*') && *part != "*") {
            Err(refuse("a segment must either be the wildcard * or a name"))
        } else if !parts.map(|part| part == "*").is_sorted() {
            Err(refuse("a segment can be a wildcard only if those after it are also wildcards"))
        } else {
            Ok(Self(pattern))
        }
    }

    fn matches(&self, provider: &ProviderSource) -> bool {
        [(&self.0.host, &provider.host), (&self.0.namespace, &provider.namespace), (&self.0.name, &provider.name)]
            .iter()
            .all(|(pattern, part)| *pattern == "*" || pattern == part)
    }
}
