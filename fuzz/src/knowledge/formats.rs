//! Common formats of text: how to recognise that one is wanted, and its spellings.
//!
//! Addresses and host names are from the ranges kept for documentation, which lead nowhere.

use std::sync::LazyLock;

use regex::RegexSet;

#[derive(Debug, PartialEq)]
pub(crate) struct Format {
    pub name: &'static str,
    /// Matches an attribute's name, description or error in which this format is meant.
    cue: &'static str,
    /// A text that the cue must match.
    sample: &'static str,
    /// Values of different meaning, each spelled as an API would.
    pub plain: &'static [&'static str],
    /// Other spellings, and boundaries.
    pub odd: &'static [&'static str],
}

pub(crate) const JSON: &Format = &FORMATS[0];
pub(crate) const TIMESTAMP: &Format = &FORMATS[1];
pub(crate) const DURATION: &Format = &FORMATS[4];

/// The more particular come first.
pub(crate) const FORMATS: &[Format] = &[
    Format {
        name: "JSON",
        cue: r"json|^policy$|invalid character .* looking for",
        sample: "unexpected end of JSON input",
        plain: &[r#"{"a":1}"#, r#"{"b":2}"#, r#"{"c":3}"#],
        odd: &[
            r#"{"b":1,"a":2}"#,
            r#"{ "a": 1 }"#,
            "{}",
            "{\n  \"a\": [2, 1]\n}\n",
            r#"{"a":{"d":null,"c":"<é>"}}"#,
            r#"{"a":1.0}"#,
            "[]",
        ],
    },
    Format {
        name: "an RFC 3339 time",
        cue: r"rfc.?3339|timestamp|date(.?| and )time|parsing time|iso.?8601 (date|time)|_at$|expir(y|es|ation)$",
        sample: "a date and time after which it is not valid",
        plain: &["2100-01-01T00:00:00Z", "2101-02-03T04:05:06Z", "2102-03-04T05:06:07Z"],
        odd: &[
            "2100-01-01T00:00:00+00:00",
            "2000-01-01T00:00:00Z",
            "2100-01-01T02:00:00+02:00",
            "2100-01-01T00:00:00.5Z",
            "2100-01-31T23:59:59-08:00",
            "2100-01-01T00:00:00.000Z",
            "2104-02-29T12:00:00Z",
            "9999-12-31T23:59:59Z",
            "0001-01-01T00:00:00Z",
            "1970-01-01T00:00:00Z",
            "2100-01-01t00:00:00z",
        ],
    },
    Format {
        name: "an ISO 8601 duration",
        cue: r"iso.?8601",
        sample: "in ISO 8601",
        plain: &["PT1S", "PT2S", "PT3S"],
        odd: &["PT60S", "PT0S", "P1D", "PT24H"],
    },
    Format {
        name: "a lifetime",
        cue: r"^\w*(ttl|lifetime|lifespan)$|^period$",
        sample: "max_ttl",
        plain: &["10m", "20m", "30m"],
        odd: &["600s", "600", "1h", "0s", "1h0m0s", "90m"],
    },
    Format {
        name: "a duration",
        cue: r"duration|(^|_)(timeout|interval|delay)$",
        sample: "time: invalid duration",
        plain: &["1ms", "2ms", "3ms"],
        odd: &["0s", "0.001s", "1.5ms", "1000us", "-1ms", "60s", "1h", "90m", "1h0m0s"],
    },
    Format {
        name: "a CIDR block",
        cue: r"cidr",
        sample: "invalid CIDR address",
        plain: &["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"],
        odd: &["192.0.2.1/24", "2001:DB8:0:0::/64", "192.0.2.1/32", "2001:db8::/32", "192.0.2.0/28"],
    },
    Format {
        name: "an IP address",
        cue: r"(\b|_)ip(v[46]|s)?(\b|_)",
        sample: "source_ip",
        plain: &["192.0.2.1", "192.0.2.2", "192.0.2.3"],
        odd: &["2001:DB8:0:0:0:0:0:1", "2001:db8::1", "::ffff:192.0.2.1"],
    },
    Format {
        name: "Base64",
        cue: r"base.?64",
        sample: "illegal base64 data",
        plain: &["YWJj", "ZGVm", "Z2hp"],
        odd: &["YQ==", "AP8=", "YWJj\n", "YQ"],
    },
    Format {
        name: "a UUID",
        cue: r"uuid|guid\b",
        sample: "not a valid UUID",
        plain: &[
            "0a0a0a0a-0000-4000-8000-00000000000a",
            "0b0b0b0b-0000-4000-8000-00000000000b",
            "0c0c0c0c-0000-4000-8000-00000000000c",
        ],
        odd: &["0A0A0A0A-0000-4000-8000-00000000000A", "00000000-0000-0000-0000-000000000000"],
    },
    Format {
        name: "an email address",
        cue: r"e-?mail",
        sample: "contact_email",
        plain: &["qzqzqa@example.invalid", "qzqzqb@example.invalid", "qzqzqc@example.invalid"],
        odd: &["QZQZQa@Example.invalid", "qzqzqa+b@example.invalid"],
    },
    Format {
        name: "a qualified name",
        cue: r"domain-prefixed|api.?version|api group",
        sample: "must be a domain-prefixed path",
        plain: &["example.invalid/v1", "example.invalid/v2"],
        odd: &[],
    },
    Format {
        name: "an object identifier",
        cue: r"(\b|_)oids?\b|object identifier",
        sample: "extension_oids",
        plain: &["1.3.6.1.4.1.32473.1", "1.3.6.1.4.1.32473.2"],
        odd: &[],
    },
    Format {
        name: "a host name",
        cue: r"host.?name|domain|fqdn|dns.name",
        sample: "allowed_domains",
        plain: &["qzqzqa.invalid", "qzqzqb.invalid", "qzqzqc.invalid"],
        odd: &["QZQZQa.Invalid", "qzqzqa.invalid.", "*.qzqzqa.invalid", "é.qzqzqa.invalid"],
    },
    Format {
        name: "a file mode",
        cue: r"octal|file.?mode|(file|directory).permission|bad mode",
        sample: "file_permission",
        plain: &["0755", "0700", "0750"],
        odd: &["755", "0777", "0644", "1777", "0000"],
    },
    Format {
        name: "an ARN",
        cue: r"(\b|_)arns?\b",
        sample: "role_arn",
        plain: &["arn:aws:iam::123456789012:role/a", "arn:aws:iam::123456789012:role/b"],
        odd: &["arn:aws:iam::123456789012:role/A/b"],
    },
    Format {
        name: "a URI",
        cue: r"(\b|_)ur[il]s?\b",
        sample: "redirect_uris",
        plain: &["urn:example:a", "urn:example:b", "urn:example:c"],
        odd: &["URN:Example:a", "urn:example:a%2fb", "urn:example:a/"],
    },
    Format {
        name: "a date",
        cue: r"yyyy-mm-dd|(^|_)date$",
        sample: "start_date",
        plain: &["2100-01-01", "2101-02-03"],
        odd: &["2000-01-01"],
    },
    Format {
        name: "a time of day",
        cue: r"hh:mm",
        sample: "in HH:MM",
        plain: &["10:00", "11:30"],
        odd: &["00:00", "9:05", "23:59"],
    },
    Format {
        name: "a time zone",
        cue: r"time.?zone",
        sample: "timezone",
        plain: &["UTC", "Europe/Paris"],
        odd: &["Etc/UTC", "utc"],
    },
    Format {
        name: "a schedule",
        cue: r"\bcron",
        sample: "a cron expression",
        plain: &["0 1 * * *", "0 2 * * *"],
        odd: &["0  1 * * *", "@daily"],
    },
    Format {
        name: "a colour",
        cue: r"colou?r",
        sample: "color",
        plain: &["#aabbcc", "#112233"],
        odd: &["#AABBCC", "#abc", "aabbcc"],
    },
    Format {
        name: "hexadecimal",
        cue: r"\bhex",
        sample: "hex-encoded",
        plain: &["aabbcc", "112233"],
        odd: &["AABBCC", "00"],
    },
    Format {
        name: "a version",
        cue: r"semver|(^|_)version$",
        sample: "plugin_version",
        plain: &["1.0.0", "2.1.0"],
        odd: &["v1.0.0", "1.0"],
    },
    Format {
        name: "digits",
        cue: r"\bdigits\b|parseint|atoi",
        sample: "strconv.Atoi: invalid syntax",
        plain: &["1", "2", "123456789012"],
        odd: &["01", "0"],
    },
    Format {
        name: "capitals",
        cue: r"must be (in )?upper.?case",
        sample: "must be in upper case",
        plain: &["QZQZQA", "QZQZQB"],
        odd: &["AB"],
    },
    Format {
        name: "a strong password",
        cue: r"(one|a) (special character|upper.?case)",
        sample: "at least one special character",
        plain: &["Hush-qzqzq-7a!", "Hush-qzqzq-7b!"],
        odd: &[],
    },
    Format {
        name: "SQL",
        cue: r"syntax error at or near|sql (syntax|statement|query)",
        sample: r#"syntax error at or near "a""#,
        plain: &["SELECT 1", "BEGIN END", "SELECT 2"],
        odd: &["select  1;\n", " BEGIN END; "],
    },
];

impl Format {
    /// Whether other objects may go by values of it.
    pub fn may_identify(&self) -> bool {
        matches!(self.name, "a UUID" | "an ARN")
    }
}

/// The format that a name, a description or an error speaks of.
pub(crate) fn cued_by(text: &str) -> Option<&'static Format> {
    static CUES: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(FORMATS.iter().map(|format| format.cue)).expect("the cues are valid"));
    CUES.matches(&text.to_lowercase()).iter().next().map(|at| &FORMATS[at])
}

#[test]
fn each_format_is_cued_by_its_sample() {
    FORMATS.iter().for_each(|format| assert_eq!(cued_by(format.sample), Some(format)));
}
