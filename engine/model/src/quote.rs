//! Strings in quotes, as Terraform's messages and addresses spell them.

use std::fmt::{self, Write};

/// Displays a string as Go's `%q` does.
#[derive(Clone, Copy, Debug)]
pub struct GoQuoted<'a>(pub &'a str);

/// Displays a string as an HCL literal that holds no template.
#[derive(Clone, Copy, Debug)]
pub struct HclQuoted<'a>(pub &'a str);

impl fmt::Display for GoQuoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '\x07' => out.write_str("\\a"),
                '\x08' => out.write_str("\\b"),
                '\x0b' => out.write_str("\\v"),
                '\x0c' => out.write_str("\\f"),
                '\0'..='\x06' | '\x0e'..='\x1f' | '\x7f' => write!(out, "\\x{:02x}", c as u32),
                _ => write_escaped(out, c),
            }?;
        }
        out.write_char('"')
    }
}

impl fmt::Display for HclQuoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        let mut chars = self.0.chars().peekable();
        while let Some(c) = chars.next() {
            if matches!(c, '$' | '%') && chars.peek() == Some(&'{') {
                out.write_char(c)?;
            }
            write_escaped(out, c)?;
        }
        out.write_char('"')
    }
}

fn write_escaped(out: &mut fmt::Formatter<'_>, c: char) -> fmt::Result {
    match c {
        '"' | '\\' => write!(out, "\\{c}"),
        '\n' => out.write_str("\\n"),
        '\r' => out.write_str("\\r"),
        '\t' => out.write_str("\\t"),
        _ if is_printable(c) => out.write_char(c),
        '\0'..='\u{ffff}' => write!(out, "\\u{:04x}", c as u32),
        _ => write!(out, "\\U{:08x}", c as u32),
    }
}

/// Rust's notion of a printable character is Go's, once the character does not start the string.
fn is_printable(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_control() } else { format!("a{c}").escape_debug().count() == 2 }
}
