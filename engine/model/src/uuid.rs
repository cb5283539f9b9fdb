//! The text of a UUID.

/// These bits in five groups of digits. Terraform's random ones have no version or variant.
pub fn uuid_text(bits: u128) -> String {
    let hex = format!("{bits:032x}");
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
