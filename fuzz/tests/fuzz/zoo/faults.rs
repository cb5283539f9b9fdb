//! The kinds that show only when a request to the API fails.

use planproof_fuzz::Property;

use super::{Kind, SOUND, optional, saved, text, with, x};

pub const KINDS: &[Kind] = &[
    Kind {
        name: "error-is-gone",
        property: Property::FailedReadKeeps,
        shortest: 3,
        read: |call, state| call.read(&state).or_else(|error| call.either(Ok(None), Err(error))),
        ..SOUND
    },
    Kind {
        name: "create-fails-without-state",
        property: Property::NothingLeft,
        shortest: 2,
        create: |call, plan| {
            let created = call.create(&plan)?;
            if !call.buggy {
                call.cx.save(&saved(&created));
            }
            // It waits until the object is ready.
            while call.read(&created)?.is_none() {}
            Ok(created)
        },
        ..SOUND
    },
    Kind {
        name: "failed-update-saved",
        property: Property::RetryConverges,
        shortest: 3,
        schema: |schema, _| schema.with("x", optional::<String>().sensitive()),
        read: |call, state| Ok(call.read(&state)?.map(|found| with(&found, "x", x(&state)))),
        update: |call, plan| {
            if call.buggy {
                call.cx.save(&saved(&plan));
            }
            call.update(&plan)
        },
        ..SOUND
    },
    Kind {
        name: "delete-error-swallowed",
        property: Property::NothingLeft,
        shortest: 2,
        delete: |call, state| call.api.delete(text(&state, "id")).or_else(|error| call.either(Ok(()), Err(error))),
        ..SOUND
    },
];
