//! The kinds that carry something in memory from one phase to the next, for which Terraform starts a new provider.

use planproof_fuzz::Property;
use planproof_sdk::Error;

use super::{Kind, SOUND, text, without};

pub const KINDS: &[Kind] = &[
    Kind {
        name: "plan-kept-in-memory",
        property: Property::EmptyPlan,
        shortest: 2,
        // The plan is repeated just before an apply, so only a second sight of it shows that the first is remembered.
        plan: |api, plan| api.memory().push(text(plan, "name").to_owned()),
        create: |call, plan| {
            let was_prepared = call.api.memory().iter().filter(|name| *name == text(&plan, "name")).count() > 1;
            let created = call.create(&if call.buggy && !was_prepared { without(&plan, "x") } else { plan.clone() })?;
            Ok(super::with(&plan, "id", text(&created, "id")))
        },
        ..SOUND
    },
    Kind {
        name: "create-kept-in-memory",
        property: Property::Readable,
        shortest: 2,
        create: |call, plan| call.create(&plan).inspect(|it| call.api.memory().push(text(it, "id").to_owned())),
        read: |call, state| match call.buggy && !call.api.memory().iter().any(|id| id == text(&state, "id")) {
            true => Err(Error::message("its shard is not known")),
            false => call.read(&state),
        },
        ..SOUND
    },
];
