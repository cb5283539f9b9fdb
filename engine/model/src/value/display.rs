//! Values on one line, for people.

use std::fmt;

use super::{Kind, Value};
use crate::HclQuoted;

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.marks.is_sensitive() {
            return out.write_str("(sensitive value)");
        }
        if self.marks.is_ephemeral() {
            return out.write_str("(ephemeral value)");
        }
        let separator = |position: usize| if position == 0 { "" } else { ", " };
        match self.kind() {
            Kind::Null => out.write_str("null"),
            Kind::Unknown => out.write_str("(known after apply)"),
            Kind::Bool(flag) => write!(out, "{flag}"),
            Kind::Number(number) => write!(out, "{number}"),
            Kind::String(text) => write!(out, "{}", HclQuoted(text)),
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                out.write_str("[")?;
                items.iter().enumerate().try_for_each(|(at, item)| write!(out, "{}{item}", separator(at)))?;
                out.write_str("]")
            }
            Kind::Map([]) | Kind::Object([]) => out.write_str("{}"),
            Kind::Map(entries) | Kind::Object(entries) => {
                out.write_str("{ ")?;
                for (at, (key, item)) in entries.iter().enumerate() {
                    if !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                        write!(out, "{}{key} = {item}", separator(at))?;
                    } else {
                        write!(out, "{}{} = {item}", separator(at), HclQuoted(key))?;
                    }
                }
                out.write_str(" }")
            }
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
