//! RSA decryption with PKCS #1 v1.5 padding.
//!
//! It does not run in constant time: it is for the keys of tests.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::BitTest;

use crate::functions::encoding::decode_base64;

const MAX_KEY_BITS: usize = 16384;
const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;
const OCTET_STRING: u8 = 0x04;
/// The DER form of the object identifier 1.2.840.113549.1.1.1.
const RSA_ALGORITHM: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";

pub(super) struct PrivateKey {
    modulus: UBig,
    exponent: UBig,
}

impl PrivateKey {
    /// Reads an unencrypted key in PKCS #1, PKCS #8 or OpenSSH form.
    pub fn from_pem(pem: &str) -> Result<PrivateKey, String> {
        let (label, body) = pem_block(pem).ok_or("invalid private key: ssh: no key found")?;
        if label.starts_with("ENCRYPTED") || body.contains("ENCRYPTED") {
            return Err("invalid private key: ssh: this private key is passphrase protected".into());
        }
        let parse = match label {
            "RSA PRIVATE KEY" => pkcs1,
            "PRIVATE KEY" => pkcs8,
            "OPENSSH PRIVATE KEY" => openssh,
            _ => return Err(format!("invalid private key: ssh: unsupported key type {label:?}")),
        };
        let key = decode_base64(&body.replace([' ', '\t'], "")).ok().and_then(|bytes| parse(&bytes));
        let key = key.filter(|key| key.exponent < key.modulus);
        let key = key.ok_or("invalid private key: not an unencrypted RSA key")?;
        if key.modulus.bit_len() > MAX_KEY_BITS {
            return Err(format!("invalid private key: longer than the limit of {MAX_KEY_BITS} bits"));
        }
        Ok(key)
    }

    pub fn decrypt(&self, ciphertext: &[u8]) -> Option<Vec<u8>> {
        let ciphertext = Some(UBig::from_be_bytes(ciphertext)).filter(|number| *number < self.modulus)?;
        let ring = ConstDivisor::new(self.modulus.clone());
        let padded = ring.reduce(ciphertext).pow(&self.exponent).residue().to_be_bytes();
        // The padding is 0, 2, at least eight non-zero bytes, and 0; a number drops the first.
        let end = padded.iter().position(|&byte| byte == 0)?;
        let is_padded = padded.len() + 1 == self.modulus.bit_len().div_ceil(8) && padded[0] == 2 && end > 8;
        is_padded.then(|| padded[end + 1..].to_vec())
    }
}

fn pem_block(pem: &str) -> Option<(&str, &str)> {
    let (_, rest) = pem.split_once("-----BEGIN ")?;
    let (label, rest) = rest.split_once("-----")?;
    Some((label, rest.split_once("-----END ")?.0))
}

fn pkcs1(mut der: &[u8]) -> Option<PrivateKey> {
    let mut fields = der_element(&mut der, SEQUENCE)?;
    let mut integer = || der_element(&mut fields, INTEGER).map(UBig::from_be_bytes);
    let (_version, modulus, _public, exponent) = (integer()?, integer()?, integer()?, integer()?);
    Some(PrivateKey { modulus, exponent })
}

fn pkcs8(mut der: &[u8]) -> Option<PrivateKey> {
    let mut fields = der_element(&mut der, SEQUENCE)?;
    der_element(&mut fields, INTEGER)?;
    der_element(&mut fields, SEQUENCE)?.strip_prefix(RSA_ALGORITHM)?;
    pkcs1(der_element(&mut fields, OCTET_STRING)?)
}

fn openssh(bytes: &[u8]) -> Option<PrivateKey> {
    let mut rest = bytes.strip_prefix(b"openssh-key-v1\0")?;
    let (cipher, _kdf, _options) = (ssh_string(&mut rest)?, ssh_string(&mut rest)?, ssh_string(&mut rest)?);
    let _key_count = rest.split_off(..4)?;
    let _public_key = ssh_string(&mut rest)?;
    // Two check numbers come first.
    let mut private = ssh_string(&mut rest)?.get(8..)?;
    if cipher != b"none" || ssh_string(&mut private)? != b"ssh-rsa" {
        return None;
    }
    let mut integer = || ssh_string(&mut private).map(UBig::from_be_bytes);
    let (modulus, _public, exponent) = (integer()?, integer()?, integer()?);
    Some(PrivateKey { modulus, exponent })
}

/// Takes the next element's content, if it has the given tag.
fn der_element<'a>(bytes: &mut &'a [u8], tag: u8) -> Option<&'a [u8]> {
    bytes.split_off_first().filter(|found| **found == tag)?;
    let length = match usize::from(*bytes.split_off_first()?) {
        short @ ..0x80 => short,
        long => big_endian(bytes.split_off(..long - 0x80)?),
    };
    bytes.split_off(..length)
}

fn ssh_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = big_endian(bytes.split_off(..4)?);
    bytes.split_off(..length)
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}
