//! Functions that encode values as text, and decode them.

mod charset;
mod csv;
mod gzip;
pub(super) mod json;
mod yaml;

use std::collections::HashSet;
use std::io::Read;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use planproof_model::{GoQuoted, Type, Value};

use super::call::{Call, Outcome, append, check_bytes, check_elements, failure, invalid};
use super::signature::{Function, any, string};
use super::text::STRING;
use crate::limits::MAX_STRING_BYTES;
use charset::Charset;

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("base64decode", STRING, base64decode),
    Function::new("base64encode", STRING, |call| Ok(encode_base64(call.text(0)))),
    Function::new("base64gunzip", STRING, base64gunzip),
    Function::new("base64gzip", STRING, |call| Ok(encode_base64(gzip::compress(call.text(0).as_bytes())))),
    Function::new("csvdecode", STRING, csvdecode).gives_any(),
    Function::new("jsondecode", STRING, |call| json::decode(call.text(0))).gives(json::decoded_type).nullable(),
    Function::new("jsonencode", &[any("val").lenient()], jsonencode),
    Function::new("textdecodebase64", &[string("source"), string("encoding")], textdecodebase64),
    Function::new("textencodebase64", &[string("string"), string("encoding")], textencodebase64),
    Function::new("urldecode", STRING, urldecode),
    Function::new("urlencode", STRING, urlencode),
    Function::new("yamldecode", &[string("src")], |call| yaml::decode(call.text(0))).gives_any().nullable(),
    Function::new("yamlencode", &[any("value").null().untyped()], yamlencode).nullable(),
];

pub(super) fn encode_base64(bytes: impl AsRef<[u8]>) -> Value {
    BASE64.encode(bytes).into()
}

/// Skips line breaks, as Go does. The error is the offset that Go blames.
pub(super) fn decode_base64(text: &str) -> Result<Vec<u8>, usize> {
    BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| {
        let mut symbols = text.bytes().enumerate().filter(|(_, byte)| !b"\r\n".contains(byte));
        let is_digit = |(_, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
        let digits = symbols.clone().take_while(is_digit).count();
        match (digits % 4, symbols.nth(digits), symbols.next(), symbols.next()) {
            (begun, None, ..) => text.len() - begun,
            (2, Some((_, b'=')), None, _) => text.len(),
            (2, Some((_, b'=')), Some((_, b'=')), Some((extra, _))) | (3, Some((_, b'=')), Some((extra, _)), _) => {
                extra
            }
            (2, Some((_, b'=')), Some((other, _)), _) => other - 1,
            (_, Some((wrong, _)), ..) => wrong,
        }
    })
}

/// The unknown JSON or HCL text of a value that is not wholly known.
pub(crate) fn unknown_encoding(value: &Value) -> Value {
    let may_be_null = !value.range().not_null;
    let opening = match value.ty() {
        Type::String if !may_be_null => "\"",
        Type::Map(_) | Type::Object(_) if !may_be_null => "{",
        Type::List(_) | Type::Set(_) | Type::Tuple(_) if !may_be_null => "[",
        _ => "",
    };
    Value::unknown(Type::String).refined(|text| text.prefix = opening.into()).not_null()
}

fn base64decode(call: &Call) -> Outcome {
    let bytes = decode_base64(call.text(0));
    let bytes = bytes.map_err(|_| failure(format_args!("failed to decode base64 data {}", GoQuoted(call.text(0)))))?;
    let text = String::from_utf8(bytes)
        .map_err(|_| failure("the result of decoding the provided string is not valid UTF-8"))?;
    Ok(text.into())
}

fn base64gunzip(call: &Call) -> Outcome {
    let packed = decode_base64(call.text(0));
    let packed =
        packed.map_err(|_| failure(format_args!("failed to decode base64 data {}", GoQuoted(call.text(0)))))?;
    let mut bytes = Vec::new();
    let read = flate2::read::MultiGzDecoder::new(&packed[..]).take(MAX_STRING_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|why| failure(format_args!("failed to gunzip bytestream: {why}")))?;
    check_bytes(bytes.len())?;
    Ok(Value::string(String::from_utf8_lossy(&bytes)))
}

fn jsonencode(call: &Call) -> Outcome {
    if call.are_wholly_known() { json::encode(&call[0]).map(Value::from) } else { Ok(unknown_encoding(&call[0])) }
}

fn yamlencode(call: &Call) -> Outcome {
    if call.are_wholly_known() { yaml::encode(&call[0]).map(Value::from) } else { Ok(call.unknown()) }
}

fn csvdecode(call: &Call) -> Outcome {
    check_elements(call.text(0).matches([',', '\n']).count())?;
    let mut records = csv::records(call.text(0)).map_err(failure)?.into_iter();
    let (_, header) = records.next().ok_or_else(|| failure("missing header line"))?;
    let mut seen = HashSet::new();
    if let Some(repeated) = header.iter().find(|name| !seen.insert(*name)) {
        return Err(failure(format_args!("duplicate column name {}", GoQuoted(repeated))));
    }
    let row = |(line, fields): (usize, Vec<String>)| match fields.len() == header.len() {
        true => Ok(Value::object(header.iter().zip(fields.into_iter().map(Value::from)))),
        false => Err(failure(csv::error(line, "wrong number of fields"))),
    };
    let row_type = Value::object(header.iter().map(|name| (name, Value::null(Type::String)))).ty().clone();
    Ok(Value::list(row_type, records.map(row).collect::<Outcome<Vec<_>>>()?))
}

fn charset(call: &Call) -> Outcome<Charset> {
    let unsupported = || {
        invalid(
            1,
            format_args!(
                "{} is not a supported IANA encoding name or alias in this Terraform version",
                GoQuoted(call.text(1))
            ),
        )
    };
    Charset::named(call.text(1)).ok_or_else(unsupported)
}

fn textencodebase64(call: &Call) -> Outcome {
    let charset = charset(call)?;
    charset.encode(call.text(0)).map(encode_base64).ok_or_else(|| {
        invalid(
            0,
            format_args!("the given string contains characters that cannot be represented in {}", charset.name()),
        )
    })
}

fn textdecodebase64(call: &Call) -> Outcome {
    let charset = charset(call)?;
    let bytes = decode_base64(call.text(0))
        .map_err(|at| invalid(0, format_args!("the given value is has an invalid base64 symbol at offset {at}")))?;
    charset.decode(&bytes).map(Value::from).ok_or_else(|| {
        invalid(0, format_args!("the given string contains symbols that are not defined for {}", charset.name()))
    })
}

fn urldecode(call: &Call) -> Outcome {
    let (mut bytes, mut rest) = (Vec::new(), call.text(0).bytes());
    while let Some(byte) = rest.next() {
        let mut digit = || char::from(rest.next()?).to_digit(16);
        let decoded = match byte {
            b'+' => Some(b' '),
            b'%' => digit().zip(digit()).map(|(high, low)| (high * 16 + low) as u8),
            _ => Some(byte),
        };
        bytes.push(decoded.ok_or_else(|| failure("failed to decode URL: invalid URL escape"))?);
    }
    Ok(Value::string(String::from_utf8_lossy(&bytes)))
}

fn urlencode(call: &Call) -> Outcome {
    let mut encoded = String::new();
    for byte in call.text(0).bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => encoded.push(byte.into()),
            _ => append(&mut encoded, &format!("%{byte:02X}"))?,
        }
    }
    Ok(encoded.into())
}
