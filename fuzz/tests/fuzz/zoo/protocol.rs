//! Kinds in the newer parts of the protocol: identity, lists and write-only values.

use planproof_fuzz::Property;
use planproof_sdk::{Attribute, Schema};

use super::{Kind, SOUND, optional, text, with, x};

fn identified_by_id(schema: Schema, buggy: bool) -> Schema {
    (SOUND.schema)(schema, buggy).attribute("id", Attribute::identity)
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "list-misses-objects",
        property: Property::Listed,
        shortest: 2,
        schema: identified_by_id,
        lists: Some(|object, buggy| !buggy || x(object).is_null()),
        ..SOUND
    },
    Kind {
        name: "identity-follows-name",
        property: Property::StableIdentity,
        shortest: 2,
        schema: |schema, buggy| {
            let schema = identified_by_id(schema, buggy);
            if buggy { schema.attribute("name", Attribute::identity).mutable_identity() } else { schema }
        },
        ..SOUND
    },
    Kind {
        name: "write-only-kept-in-private",
        property: Property::NoSecretLeak,
        schema: |schema, _| schema.with("x", optional::<String>().write_only()),
        create: |call, plan| {
            let secret = text(call.cx.config().value(), "x").to_owned();
            call.cx.set_private("sent", &call.either(secret.clone(), secret.len().to_string()))?;
            call.create(&plan)
        },
        ..SOUND
    },
    Kind {
        name: "secret-in-id",
        property: Property::NoSecretLeak,
        schema: |schema, _| schema.with("x", optional::<String>().sensitive()),
        create: |call, plan| {
            let id = format!("{}/{}", text(&plan, "name"), text(&plan, "x"));
            call.create(&call.either(with(&plan, "id", id), plan))
        },
        ..SOUND
    },
];
