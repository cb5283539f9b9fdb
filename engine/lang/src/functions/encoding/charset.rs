//! The character encodings of `textencodebase64` and `textdecodebase64`, by their IANA names.

use encoding_rs::Encoding;

/// The bytes from 128 up, in the two DOS code pages that the web's encodings leave out.
const IBM437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
const IBM850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐└┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";

/// Where ISO-8859-9 differs from ISO-8859-1.
const TURKISH: [(char, char); 6] = [('Ð', 'Ğ'), ('Ý', 'İ'), ('Þ', 'Ş'), ('ð', 'ğ'), ('ý', 'ı'), ('þ', 'ş')];
const ALIAS_PREFIXES: [&str; 9] = ["cs", "latin", "iso_", "iso-ir", "cp866", "arabic", "cyrillic", "greek", "hebrew"];

#[derive(Clone, Copy)]
pub(super) enum Charset {
    /// Each byte below the limit is the code point of the same number.
    Prefix(u32),
    /// ASCII, and then these characters.
    Table(&'static str),
    Utf16 {
        big_endian: bool,
        marked: bool,
    },
    Turkish,
    Web(&'static Encoding),
    /// A Windows code page, whose unassigned bytes the web reads as control characters.
    Windows(&'static Encoding),
}

impl Charset {
    pub fn named(name: &str) -> Option<Charset> {
        let name = name.trim().to_ascii_lowercase();
        let utf16 = |big_endian, marked| Charset::Utf16 { big_endian, marked };
        Some(match name.as_str() {
            "us-ascii" | "us" | "ansi_x3.4-1968" | "iso646-us" | "ibm367" | "cp367" | "csascii" => {
                Charset::Prefix(0x80)
            }
            "iso-8859-1" | "iso_8859-1" | "iso_8859-1:1987" | "iso-ir-100" | "latin1" | "l1" | "ibm819" | "cp819"
            | "csisolatin1" => Charset::Prefix(0x100),
            "ibm437" | "cp437" | "437" | "cspc8codepage437" => Charset::Table(IBM437),
            "ibm850" | "cp850" | "850" | "cspc850multilingual" => Charset::Table(IBM850),
            "iso-8859-9" | "iso_8859-9" | "latin5" | "l5" | "csisolatin5" => Charset::Turkish,
            "csutf8" => Charset::Web(encoding_rs::UTF_8),
            "utf-16" | "csutf16" => utf16(true, true),
            "utf-16be" | "csutf16be" => utf16(true, false),
            "utf-16le" | "csutf16le" => utf16(false, false),
            label => {
                let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
                // The web has nicknames that IANA lacks, and folds some encodings into others.
                let is_windows = encoding.name().starts_with("windows-");
                let is_alias = ALIAS_PREFIXES.iter().any(|prefix| label.starts_with(prefix));
                let is_web_only = encoding.output_encoding() != encoding || encoding.name().starts_with("x-");
                if is_web_only || !(encoding.name().eq_ignore_ascii_case(label) || (is_alias && !is_windows)) {
                    return None;
                } else if is_windows {
                    Charset::Windows(encoding)
                } else {
                    Charset::Web(encoding)
                }
            }
        })
    }

    /// The name that IANA lists it under.
    pub fn name(self) -> &'static str {
        match self {
            Charset::Prefix(0x80) => "US-ASCII",
            Charset::Prefix(_) => "ISO_8859-1:1987",
            Charset::Table(IBM437) => "IBM437",
            Charset::Table(_) => "IBM850",
            Charset::Utf16 { marked: true, .. } => "UTF-16",
            Charset::Utf16 { big_endian: true, .. } => "UTF-16BE",
            Charset::Utf16 { .. } => "UTF-16LE",
            Charset::Turkish => "ISO_8859-9:1989",
            Charset::Web(encoding) | Charset::Windows(encoding) => match encoding.name() {
                "ISO-8859-2" => "ISO_8859-2:1987",
                "ISO-8859-3" => "ISO_8859-3:1988",
                "ISO-8859-4" => "ISO_8859-4:1988",
                "ISO-8859-5" => "ISO_8859-5:1988",
                "ISO-8859-6" => "ISO_8859-6:1987",
                "ISO-8859-7" => "ISO_8859-7:1987",
                "ISO-8859-8" => "ISO_8859-8:1988",
                "EUC-JP" => "Extended_UNIX_Code_Packed_Format_for_Japanese",
                name => name,
            },
        }
    }

    /// `None` if the text has a character that the encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Charset::Prefix(limit) => text.chars().map(|c| (u32::from(c) < limit).then_some(c as u8)).collect(),
            Charset::Table(upper) => {
                let byte = |c: char| match c.is_ascii() {
                    true => Some(c as u8),
                    false => upper.chars().position(|known| known == c).map(|index| 0x80 + index as u8),
                };
                text.chars().map(byte).collect()
            }
            Charset::Utf16 { big_endian, marked } => {
                let mark = marked.then_some(0xfeff);
                let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(mark.into_iter().chain(text.encode_utf16()).flat_map(bytes).collect())
            }
            Charset::Turkish => Charset::Prefix(0x100).encode(&swap_turkish(text)),
            Charset::Windows(_) if has_upper_controls(text) => None,
            Charset::Web(encoding) | Charset::Windows(encoding) => {
                let (bytes, _, had_errors) = encoding.encode(text);
                (!had_errors).then(|| bytes.into_owned())
            }
        }
    }

    /// `None` if the bytes are not text in this encoding.
    pub fn decode(self, bytes: &[u8]) -> Option<String> {
        let strictly = |encoding: &'static Encoding, bytes| {
            let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
            text.map(|text| text.into_owned())
        };
        let text = match self {
            Charset::Prefix(limit) => {
                bytes.iter().map(|&byte| (u32::from(byte) < limit).then_some(char::from(byte))).collect()
            }
            Charset::Table(upper) => {
                let character = |&byte: &u8| match byte.checked_sub(0x80) {
                    None => Some(char::from(byte)),
                    Some(index) => upper.chars().nth(index.into()),
                };
                bytes.iter().map(character).collect()
            }
            Charset::Utf16 { big_endian, marked } => match bytes {
                [0xfe, 0xff, rest @ ..] if marked => strictly(encoding_rs::UTF_16BE, rest),
                [0xff, 0xfe, rest @ ..] if marked => strictly(encoding_rs::UTF_16LE, rest),
                _ if big_endian => strictly(encoding_rs::UTF_16BE, bytes),
                _ => strictly(encoding_rs::UTF_16LE, bytes),
            },
            Charset::Turkish => Charset::Prefix(0x100).decode(bytes).map(|text| swap_turkish(&text)),
            Charset::Web(encoding) => strictly(encoding, bytes),
            Charset::Windows(encoding) => strictly(encoding, bytes).filter(|text| !has_upper_controls(text)),
        };
        text.filter(|text: &String| !text.contains(char::REPLACEMENT_CHARACTER))
    }
}

fn swap_turkish(text: &str) -> String {
    let pairs = || TURKISH.into_iter().flat_map(|(latin, turkish)| [(latin, turkish), (turkish, latin)]);
    text.chars().map(|c| pairs().find(|(from, _)| *from == c).map_or(c, |(_, to)| to)).collect()
}

fn has_upper_controls(text: &str) -> bool {
    text.contains(|c| ('\u{80}'..='\u{9f}').contains(&c))
}
