//! Hashes, UUIDs and decryption.

mod rsa;

use md5::Md5;
use planproof_model::{GoQuoted, Value};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::call::{Call, Outcome, failure, invalid};
use super::encoding::{decode_base64, encode_base64};
use super::filesystem::{PATH, digest};
use super::signature::{Function, Source, number, string};
use super::text::STRING;

/// Terraform allows 31, which would take days.
const MAX_BCRYPT_COST: i64 = 14;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("base64sha256", STRING, |call| Ok(encode_base64(Sha256::digest(call.text(0))))),
    Function::new("base64sha512", STRING, |call| Ok(encode_base64(Sha512::digest(call.text(0))))),
    Function::new("md5", STRING, |call| Ok(hex(&Md5::digest(call.text(0))).into())),
    Function::new("sha1", STRING, |call| Ok(hex(&Sha1::digest(call.text(0))).into())),
    Function::new("sha256", STRING, |call| Ok(hex(&Sha256::digest(call.text(0))).into())),
    Function::new("sha512", STRING, |call| Ok(hex(&Sha512::digest(call.text(0))).into())),
    of_file("filebase64sha256", |call| Ok(encode_base64(digest::<Sha256>(call)?))),
    of_file("filebase64sha512", |call| Ok(encode_base64(digest::<Sha512>(call)?))),
    of_file("filemd5", |call| Ok(hex(&digest::<Md5>(call)?).into())),
    of_file("filesha1", |call| Ok(hex(&digest::<Sha1>(call)?).into())),
    of_file("filesha256", |call| Ok(hex(&digest::<Sha256>(call)?).into())),
    of_file("filesha512", |call| Ok(hex(&digest::<Sha512>(call)?).into())),
    Function::new("bcrypt", &[string("str"), number("cost")], bcrypt).variadic().depends_on(Source::Chance),
    Function::new("rsadecrypt", &[string("ciphertext"), string("privatekey")], rsadecrypt),
    Function::new("uuid", &[], |call| Ok(uuid_text(&random_block(call)))).depends_on(Source::Chance),
    Function::new("uuidv5", &[string("namespace"), string("name")], uuidv5),
];

const fn of_file(name: &'static str, body: fn(&Call) -> Outcome) -> Function {
    Function::new(name, PATH, body).depends_on(Source::Files)
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

fn random_block(call: &Call) -> [u8; 16] {
    let mut bytes = [0; 16];
    call.host.fill_random(&mut bytes);
    bytes
}

fn bcrypt(call: &Call) -> Outcome {
    const DEFAULT_COST: i64 = 10;
    let cost = match call.arguments.len() {
        1 => DEFAULT_COST,
        2 => Some(call.integer(1)?).filter(|cost| *cost >= 4).unwrap_or(DEFAULT_COST),
        _ => return Err(failure("bcrypt() takes no more than two arguments")),
    };
    if cost > MAX_BCRYPT_COST {
        return Err(invalid(1, format_args!("the cost is past the limit of {MAX_BCRYPT_COST}")));
    } else if call.text(0).len() > 72 {
        return Err(failure("error occurred generating password bcrypt: password length exceeds 72 bytes"));
    }
    let hash = bcrypt::hash_with_salt(call.text(0), cost as u32, random_block(call)).map_err(failure)?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA).into())
}

fn rsadecrypt(call: &Call) -> Outcome {
    let ciphertext = decode_base64(call.text(0));
    let ciphertext = ciphertext.map_err(|_| {
        invalid(
            0,
            format_args!("failed to decode input {}: cipher text must be base64-encoded", GoQuoted(call.text(0))),
        )
    })?;
    let key = rsa::PrivateKey::from_pem(call.text(1)).map_err(|error| invalid(1, error))?;
    let plain = key.decrypt(&ciphertext).ok_or_else(|| failure("failed to decrypt: crypto/rsa: decryption error"))?;
    Ok(String::from_utf8_lossy(&plain).as_ref().into())
}

fn uuid_text(bytes: &[u8]) -> Value {
    planproof_model::uuid_text(bytes.iter().take(16).fold(0, |bits, byte| bits << 8 | u128::from(*byte))).into()
}

fn uuidv5(call: &Call) -> Outcome {
    let namespace = match call.text(0) {
        "dns" => "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
        "url" => "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
        "oid" => "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
        "x500" => "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
        other => other,
    };
    let namespace = parse_uuid(namespace).ok_or_else(|| {
        let why = match namespace.len() {
            45 if !namespace.to_ascii_lowercase().starts_with("urn:uuid:") => {
                format!("invalid urn prefix: {}", GoQuoted(&namespace[..namespace.floor_char_boundary(9)]))
            }
            32 | 36 | 38 | 45 => "invalid UUID format".to_owned(),
            length => format!("invalid UUID length: {length}"),
        };
        failure(format_args!("uuidv5() doesn't support namespace {namespace} ({why})"))
    })?;
    let mut hash = Sha1::new_with_prefix(namespace.to_be_bytes()).chain_update(call.text(1)).finalize();
    // The version and the variant.
    hash[6] = hash[6] & 0x0f | 0x50;
    hash[8] = hash[8] & 0x3f | 0x80;
    Ok(uuid_text(&hash))
}

/// Reads 32 digits, bare or in their groups, and the latter also in braces or as a URN.
fn parse_uuid(text: &str) -> Option<u128> {
    let inner = match text.len() {
        38 => text.get(1..37)?,
        45 if text.get(..9)?.eq_ignore_ascii_case("urn:uuid:") => &text[9..],
        _ => text,
    };
    let is_grouped = inner.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let digits = if is_grouped { inner.replace('-', "") } else { text.to_owned() };
    u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32 && !digits.starts_with('+'))
}
