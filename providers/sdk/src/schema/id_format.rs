//! The format of a composite id, such as `{zone}/{name}`.

use planproof_model::Text;

/// Text to start with, then each attribute with the text that follows it.
#[derive(Clone)]
pub(crate) struct IdFormat {
    prefix: Text,
    parts: Vec<(Text, Text)>,
}

impl IdFormat {
    /// `None` unless it has attributes in braces, with text between each two.
    pub fn parse(format: &str) -> Option<Self> {
        let mut pieces = format.split('{');
        let prefix = pieces.next()?.into();
        let parts = pieces.map(|piece| piece.split_once('}').map(|(name, after)| (name.into(), after.into())));
        let parts: Vec<(Text, Text)> = parts.collect::<Option<_>>()?;
        parts.split_last()?.1.iter().all(|(_, after)| !after.is_empty()).then_some(Self { prefix, parts })
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Text> {
        self.parts.iter().map(|(name, _)| name)
    }

    /// The text of each attribute, none of which may be empty. Only the last can hold a separator.
    pub fn split<'a>(&self, id: &'a str) -> Option<Vec<&'a str>> {
        let ((_, suffix), earlier) = self.parts.split_last()?;
        let mut rest = id.strip_prefix(self.prefix.as_str())?.strip_suffix(suffix.as_str())?;
        let mut texts = Vec::new();
        for (_, separator) in earlier {
            let (text, after) = rest.split_once(separator.as_str())?;
            texts.push(text);
            rest = after;
        }
        texts.push(rest);
        (!texts.contains(&"")).then_some(texts)
    }
}

/// As users are told it: `ZONE/NAME`.
impl std::fmt::Display for IdFormat {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.prefix)?;
        self.parts.iter().try_for_each(|(name, after)| write!(out, "{}{after}", name.to_uppercase()))
    }
}
