//! The grammar of addresses, whether their keys are values or expressions.

use planproof_model::address::{Mode, Resource};
use planproof_model::{Step, Text};

use crate::structure::Link;

/// A name or a key.
pub trait Part {
    /// `None` for a key.
    fn as_name(&self) -> Option<&Text>;
}

impl Part for Step {
    fn as_name(&self) -> Option<&Text> {
        if let Self::Attr(name) = self { Some(name) } else { None }
    }
}

impl Part for Link {
    fn as_name(&self) -> Option<&Text> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

/// A summary and a detail.
type Mistake = (&'static str, String);

const OPERATOR: &str = "Invalid address operator";
pub(super) const INVALID: &str = "Invalid address";

/// What is still to be read of an address.
pub struct Parts<'a, P>(pub &'a [P]);

impl<'a, P: Part> Parts<'a, P> {
    /// Takes the module calls, each with its key.
    pub fn calls(&mut self) -> Result<Vec<(&'a Text, Option<&'a P>)>, Mistake> {
        let mut calls = Vec::new();
        while self.name_if(|name| name == "module").is_some() {
            let unnamed = || (OPERATOR, "Prefix \"module.\" must be followed by a module name.".into());
            calls.push((self.name_if(|_| true).ok_or_else(unnamed)?, self.key()));
        }
        Ok(calls)
    }

    /// Refuses a resource whose type could be taken for something else.
    pub fn refuse_reserved(&self) -> Result<(), Mistake> {
        let reserved = ["count", "each", "local", "path", "self", "terraform", "var", "template", "lazy", "arg"];
        let Some(keyword) = self.0.first().and_then(Part::as_name).filter(|it| reserved.contains(&it.as_str())) else {
            return Ok(());
        };
        let detail = format!(
            "The keyword {keyword:?} is reserved and cannot be used to target a resource address. If you are targeting \
             a resource type that uses a reserved keyword, please prefix your address with \"resource.\"."
        );
        Err((INVALID, detail))
    }

    /// Takes a resource and its key.
    pub fn resource(&mut self) -> Result<(Resource, Option<&'a P>), Mistake> {
        let Some(keyword) = self.0.first().and_then(Part::as_name) else {
            return Err((OPERATOR, "Module address prefix must be followed by dot and then a name.".into()));
        };
        let mode = match keyword.as_str() {
            "data" => Some(Mode::Data),
            "ephemeral" => Some(Mode::Ephemeral),
            "list" => Some(Mode::List),
            "action" => Some(Mode::Action),
            "resource" => Some(Mode::Managed),
            _ => None,
        };
        self.name_if(|_| mode.is_some());
        let [Some(type_name), Some(name)] = [(); 2].map(|()| self.name_if(|_| true).cloned()) else {
            return Err((INVALID, "Resource specification must include a resource type and name.".into()));
        };
        Ok((Resource { mode: mode.unwrap_or_default(), type_name, name }, self.key()))
    }

    fn name_if(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a Text> {
        let (first, rest) = self.0.split_first()?;
        first.as_name().filter(|name| is_wanted(name)).inspect(|_| self.0 = rest)
    }

    fn key(&mut self) -> Option<&'a P> {
        let (key, rest) = self.0.split_first().filter(|(first, _)| first.as_name().is_none())?;
        self.0 = rest;
        Some(key)
    }
}
