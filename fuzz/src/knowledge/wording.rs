//! Every pattern by which names, descriptions and error messages are read, each with a sample that it must match.
//!
//! Words steer the search, and may lower an attribute to an instruction. No word in an error excuses a finding.

use std::sync::LazyLock;

use regex::Regex;

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident: $pattern:literal, $sample:literal;)*) => {
        $(
            $(#[$doc])*
            pub(crate) static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("it is valid"));
        )*

        #[test]
        fn each_cue_matches_its_sample_and_not_a_bland_text() {
            $(assert!($name.is_match($sample) && !$name.is_match("shade"), stringify!($name));)*
        }
    };
}

cues! {
    // Lists, bounds and defaults, in descriptions and in errors.
    LIST_START: r"(?i)(?:one of|(?:valid|allowed|possible|supported|accepted|permitted|available) \w+s\b|values are|(?:must|can|should|may) be either|can only be|enum value set|(?:options|choices|values) include|choices|options are)(?: the following)?(?: values)?(?: are| is| include)?:?\s*",
        "Currently-supported values are: `free`, `paid`.";
    LIST_END: r"(?i),? (?:but )?(?:got|received|not)\b|\.(?:\s|$)|\]|;|\(default\W", "free, paid, but got x";
    /// Two bare words that end a sentence.
    EITHER: r"(?:, |: |\bbe |\beither )([a-z][\w-]+) or ([a-z][\w-]+)(?:\.|$)", "Kind of the group, internal or external.";
    QUOTATION: r#"`"?([^`"]*)"?`|"([^"]*)"|\B'([^']*)'\B"#, "either 'free' or `paid`";
    DEFAULT: r#"(?i)\bdefaults?(?: value)?(?: is| to|:)\s*(?:`"?([^`"]*)"?`|"([^"]*)"|'([^']*)'|(-?[0-9]+(?:\.[0-9]+)?)\b|([\w-]+)(?:[.)]|$))"#,
        "Defaults to 2";
    HAS_DEFAULT: r"(?i)\bdefaults? (?:to|is)\b", "This defaults to the type.";
    RANGE: r"(?:between|range|from)(?: of)? [(\[]?(-?[0-9.]*[0-9])\s*(?:and|to|-|,|\.\.)\s*(-?[0-9.]*[0-9])",
        "to be in the range (0 - 900)";
    AT_LEAST: r"(?:at least|>=|greater than or equal to|(?:no|not be|cannot be) (?:less|fewer|shorter) than|minimum(?: \w+){0,3}? (?:is|of)) ?\(?(-?[0-9.]*[0-9])",
        "the minimum value for length is 1";
    ABOVE: r"be (?:greater than|more than|>) (-?[0-9]+)", "size must be greater than 10";
    AT_MOST: r"(?:at most|<=|less than or equal to|up to|exceed|(?:no|not be|cannot be) (?:more|greater|longer) than|maximum(?: \w+){0,3}? (?:is|of)) ?\(?(-?[0-9.]*[0-9])",
        "at most 3 elements";
    BELOW: r"(?:must|should|to) be (?:less than|fewer than|<) (-?[0-9]+)", "must be less than 8";
    NOT_ABOVE: r"not be (?:greater|more) than", "must not be greater than 10";
    POSITIVE: r"be (?:a )?positive", "rate must be positive";
    NOT_NEGATIVE: r"not be negative|non-negative", "a non-negative number";
    WHOLE: r"(?i)whole number|not an? (?:\S+ )?integer|be an integer", "1.5 is not an integer";
    ABOUT_SIZE: r"(?i)length|character|elements|items|\blong|blocks", "list must contain at least 1 elements";
    QUOTED_EXPRESSION: r#"(?i)(?:regular expression|regexp?|pattern|match)(?: pattern)?:? (?:'(.+)'|"(.+?)"(?:,|$|\s)|`(.+?)`)"#,
        r"value must match regular expression '^\d+$', got: a";
    ANCHORED_EXPRESSION: r"\^\S+\$", "must look like ^[a-z]+$";
    FOR_EXAMPLE: r"(?i)(?:e\.g\.|for example|such as|like)(.*)", "Type of the store, such as 'disk'";
    /// What follows is our own value, which says nothing.
    OWN_VALUE: r",? (?:but )?got:? |Given Value:", "must be one of [a b], got x";
    /// Another attribute's name, which says nothing of this one's format.
    ATTRIBUTE_NAME: r"`\w+_\w+`", "Conflicts with `base_rfc3339`.";
    /// Names in quotes or brackets.
    MARKED: r#"`[^`]*`|"[^"]*"|'\w+'|\[[^ ]*\]"#, "only one of `a,b` can be specified";
    /// The words in a URL or a path name no attribute.
    LOCATION: r"\S*/\S*/\S*", "PUT http://127.0.0.1/v1/role/a";
    HYPHENATED: r"\b[a-z][a-z0-9]*(?:-[a-z0-9]+)+\b", "where the kv-v2 engine is";

    // Relations between attributes.
    CONFLICTS_WITH: r"(?i)(?:conflicts with|mutually exclusive with) ([^.]*)", "Conflicts with `name_prefix`.";
    EXACTLY_ONE: r"(?i)exactly one|one \(and only one\)", "Exactly one of these attributes must be configured";
    AT_LEAST_ONE: r"(?i)\bone\b|either", "one of `left,right` must be specified";
    AT_MOST_ONE: r"(?i)conflicts? with|mutually exclusive|only one|at most one|not both|(?:cannot|can't|not) (?:both )?be \w+ (?:when|with|together)",
        r#""left": conflicts with right"#;
    OUT_OF_PLACE: r"(?i)(?:cannot|can't|must not|may not) (?:be )?(?:specif|set|use|configur|provid)|only (?:be )?(?:set|used|specified|valid|supported|available|allowed)|unknown field|Forbidden: ", "cannot specify `a` when `b` is `c`";
    NEEDS: r"(?i)must (?:also )?be (?:specified|set|configured|provided)|require[sd]", "all of `a,b` must be specified";

    // What an attribute is for, by its name.
    INSTRUCTION_NAME: r"^(?:force|skip|wait|retain|keep|ignore|initial|overwrite|timeouts|purge|renew|external|exclusive|exhaustive|adopt|import)(?:[_.]|$)|_on_(?:destroy|delete|create)$|_wo_version$|cascade|if_not_exists|apply_immediately|^cas$",
        "drop_cascade";
    SECRET_NAME: r"password|secret$|secret_key", "admin_password";
    SCOPE_NAME: r"namespace|token|region|datacenter|partition|project|org|tenant|account|endpoint|host|profile", "namespace";
    KEY_NAME: r"(?:^|_)(?:name|path|key)$", "key_path";
    KIND_NAME: r"(?:^|_)(?:type|kind|engine|driver)$", "backend_type";
    LIFETIME_NAME: r"(?:^|_)(?:ttl|lifetime|lifespan|lease)(?:_|$)|^period$|_after$|^expires_in|seconds_to_live", "max_lease_ttl";
    /// The answer comes inside a second object, which no destroy removes.
    WRAPS_NAME: r"^wrap\w*_(?:ttl|lifetime)$", "wrap_ttl";
    KEEPS_OBJECT_NAME: r"(?:skip|disable|no)_(?:drop|destroy|delet|remov)|(?:retain|keep|preserve)\w*_on_(?:destroy|delet|remov)|abandon|^keep_(?:remotely|locally)$|deletion_policy",
        "skip_destroy";
    REMOVES_OBJECT_NAME: r"^(?:delete|destroy|remove)(?:_on_(?:destroy|delet\w+))?$", "delete_on_destroy";
    PLACE_NAME: r"(?:^|_)(?:namespace|partition|datacenter|region|tenant)$", "source_namespace";
    GUARD: r"(?i)protect|prevent|(?:\b|_)lock|^enabled$|^active$|delet|destroy", "deletion_protection";
    LIFTS_GUARD_NAME: r"^(?:force|skip)_(?:\w+_)?(?:destroy|delet|drop|detach|snapshot)|^force$|^disabled$|allow\w*(?:delet|destroy)|(?:delet|destroy)\w*allow|(?:drop|delete)_cascade",
        "deletion_allowed";

    // What an attribute is for, by its description.
    INSTRUCTION: r"(?i)\b(?:when|on|before|during|upon|after) (?:the \w+ is )?(?:destroy|delet|remov|dropp|creat(?:ion|ing)\b|apply)|\bterraform\b|\bth(?:e|is) provider\b|should the resource\b|(?:do not|don't) attempt",
        "Whether to detach policies before destroying it.";
    NOT_RETURNED: r"(?i)write.only|(?:not|never) (?:be )?(?:returned|read|retrieved|imported)|(?:not|never) returns?\b",
        "It cannot be read back from the API.";
    KEEPS_OBJECT: r"(?i)(?:only|just|simply) removed? (?:\w+ ){0,3}from (?:the )?(?:terraform )?state|(?:not|won't) be (?:deleted|destroyed) (?:on|when|at) ",
        "If true, destroy will just remove it from the Terraform state.";
    WIDENS_WHEN_UNSET: r"(?i)\b(?:blank|empty|omitted|unset|not (?:set|specified|given))\b[^.]*\b(?:global|every|entire|whole)",
        "A blank path configures a global limit.";
    NEEDS_EDITION: r"(?i)\b(?:enterprise|premium|paid (?:plan|tier|edition))\b", "Available only in the Enterprise edition.";
    ANOTHER: r"(?i)\b(?:parent|another|other|template|source|existing|member|base)s?\b", "The template to copy.";
    ID_OF: r"(?i)\b(?:ids?|uuid|identifier)\b", "ID of the team.";

    // What a request is for.
    QUESTION_PATH: r"(?i)(?:^|[:_.-])(?:look-?up|search|query|list|get|read|find|check|validate|verify|describe|preview|login|renew|oauth2?|sessions?|graphql|(?:json)?rpc|capabilities|\w*reviews)(?:$|[_.-])", "lookup-accessor";
    DRY_RUN: r"(?i)[?&](?:dry_?run|validate_?only)=", "/things?dryRun=All";

    // Kinds of error.
    TRANSIENT: r"(?i)\b(?:429|50[234]) [a-z]|(?:status|code)\W*(?:code\W*)?(?:429|50[234])\b|\bunavailable|too many requests|throttl|rate.?limit exceed|try again|temporar",
        "503 Service Unavailable";
    NAME_TAKEN: r"(?i)already ?(?:exists?|in use|taken)|\b409\b|is taken", "BucketAlreadyExists";
    NOT_FOUND: r"(?i)\b404\b|not.?found", "404 Not Found";
    MISSING: r"(?i)(?:not|n't) exist|no such|unknown \w+|no \w+ for|(?:not|n't|unable to|failed to) (?:find|look|resolve)|invalid \w+ id\b", r#"role "a" does not exist"#;
    /// Where in the request an API says that the mistake is.
    FIELD_PATH: r"(?:^|[\s\[])([a-z]\w*(?:\[\d+\])?(?:\.[a-zA-Z]\w*(?:\[\d+\])?)*): (?:Invalid|Required|Unsupported|Forbidden|Duplicate|Too |must |is |should )", "spec.ports[0].nodePort: Invalid value";
    NO_IMPORT: r"(?i)(?:n't|not) support import|import (?:is )?not (?:implemented|supported)", "resource x doesn't support import";
    /// The parts of an id, as an error of import spells them out.
    ID_FORMAT: r"[<{\[]*[A-Za-z][\w-]*[>}\]]*(?:[/:,|@][<{\[]*[A-Za-z][\w-]*[>}\]]*)+", "expected <team_id>/<name>";
    /// These are the words of Terraform and of the providers' libraries.
    BREACH: r"^(?:Provider (?:produced|returned)|Missing Resource (?:State|Identity) After|Unexpected Identity Change)|Received null value, however",
        "Provider produced inconsistent result after apply";
    /// The plugin client's, which it says alone when it has killed the process.
    KILLED: r"^[^\n]* was killed at its limit of \d+ MiB$", "The provider was killed at its limit of 64 MiB";
    CRASH_CAUSE: r"(?m)(?:panic|fatal error|panicked)(?: at [^\n]*)?:\s*(.*)$", "panic: runtime error: index out of range";
    /// A function in a Go stack trace.
    GO_FRAME: r"(?m)^(\S+/\S+)\(.*\)\n\s+\S+\.go:\d+", "example.invalid/provider.create(0x1)\n\t/src/thing.go:10 +0x1";
    /// Those of them that are no provider's own.
    LIBRARY_FRAME: r"go-cty|terraform-plugin-|^(?:runtime|crypto|math|encoding|reflect|google\.golang\.org)\b", "crypto/rand.Int";
    /// It may be a time, a port or the id of a request.
    WITH_DIGIT: r"[\w-]*\d[\w-]*", "request 7f3a failed";
}
