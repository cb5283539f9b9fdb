//! The kinds that raise no error, and show only in a later plan or a comparison.

use planproof_fuzz::Property;
use planproof_sdk::Value;

use super::{Kind, SOUND, defaulting, optional, text, with, without, x};

const NEVER_CONVERGES: Kind = Kind { property: Property::EmptyPlan, shortest: 2, ..SOUND };

/// JSON text with its keys sorted, and any other text as it is.
fn serialised(value: &Value) -> Value {
    let json = value.as_str().and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    json.filter(serde_json::Value::is_object).map_or(value.clone(), |json| json.to_string().into())
}

/// The plan, as a create that does not look at the API's answer stores it.
fn as_planned(plan: &Value, created: &Value) -> Value {
    with(plan, "id", text(created, "id"))
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "json-compared-as-text",
        server: |object, _| with(&object, "x", serialised(&x(&object))),
        stands_for: |own, answer| serialised(own) == *answer,
        create: |call, plan| Ok(as_planned(&plan, &call.create(&plan)?)),
        update: |call, plan| call.update(&plan).map(|_| plan),
        ..NEVER_CONVERGES
    },
    Kind {
        name: "server-default-not-computed",
        schema: |schema, buggy| {
            schema.with("x", if buggy { optional::<String>() } else { optional::<String>().default("standard") })
        },
        server: |object, _| defaulting(object, "standard"),
        create: |call, plan| Ok(as_planned(&plan, &call.create(&plan)?)),
        update: |call, plan| call.update(&plan).map(|_| plan),
        ..NEVER_CONVERGES
    },
    Kind {
        name: "unset-not-cleared",
        shortest: 3,
        update: |call, plan| {
            let patched = |stored: &Value| if call.buggy { defaulting(plan.clone(), x(stored)) } else { plan.clone() };
            call.api.put(text(&plan, "id"), patched).map(|_| plan.clone())
        },
        ..NEVER_CONVERGES
    },
    Kind {
        name: "zero-value-not-sent",
        schema: |schema, _| schema.with("x", optional::<i64>().default(30)),
        server: |object, _| defaulting(object, 30),
        create: |call, plan| {
            let request = if call.buggy && x(&plan).as_i64() == Some(0) { without(&plan, "x") } else { plan.clone() };
            Ok(as_planned(&plan, &call.create(&request)?))
        },
        ..NEVER_CONVERGES
    },
    Kind {
        name: "create-skips-attribute",
        create: |call, plan| Ok(as_planned(&plan, &call.create(&call.either(without(&plan, "x"), plan.clone()))?)),
        ..NEVER_CONVERGES
    },
    Kind {
        name: "immutable-updated-in-place",
        shortest: 3,
        schema: |schema, buggy| {
            schema.with("x", if buggy { optional::<String>() } else { optional::<String>().requires_replace() })
        },
        server: |object, stored| if stored.is_null() { object } else { with(&object, "x", x(stored)) },
        update: |call, plan| call.update(&plan).map(|_| plan),
        ..NEVER_CONVERGES
    },
    Kind {
        name: "removal-plans-nothing",
        property: Property::UpdateEqualsCreate,
        shortest: 2,
        may_be_intended: true,
        schema: |schema, buggy| {
            let x = optional::<String>();
            schema.with("x", if buggy { x.computed().use_state_for_unknown() } else { x.default("standard") })
        },
        server: |object, _| defaulting(object, "standard"),
        ..SOUND
    },
    Kind {
        name: "computed-forces-replace",
        property: Property::JustifiedReplacement,
        shortest: 2,
        schema: |schema, buggy| {
            let x = optional::<String>().computed();
            schema.with("x", if buggy { x } else { x.use_state_for_unknown() }.requires_replace())
        },
        server: |object, _| defaulting(object, "standard"),
        ..SOUND
    },
    Kind {
        name: "read-ignores-drift",
        property: Property::DriftNoticed,
        shortest: 3,
        read: |call, state| {
            let keeps_prior = call.buggy && !x(&state).is_null();
            Ok(call.read(&state)?.map(|found| if keeps_prior { with(&found, "x", x(&state)) } else { found }))
        },
        ..SOUND
    },
    Kind {
        name: "import-incomplete",
        property: Property::ImportRoundTrip,
        shortest: 3,
        schema: |schema, _| schema.with("x", optional::<String>().requires_replace()),
        read: |call, state| Ok(call.read(&state)?.map(|found| call.either(with(&found, "x", x(&state)), found))),
        ..SOUND
    },
];
