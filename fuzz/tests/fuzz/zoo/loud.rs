//! The kinds for which Terraform, or the provider itself, raises an error.

use std::sync::atomic::{AtomicUsize, Ordering};

use planproof_fuzz::Property;
use planproof_sdk::{Attr, Attribute, AttributePlan, Error, Field, Model, Set, Type, Value};

use super::{Kind, SOUND, computed, defaulting, optional, text, with, without, x};

#[derive(Model, PartialEq)]
struct Rule {
    enabled: bool,
    target: Option<String>,
}

#[derive(Model)]
struct Member {
    key: String,
    #[attr(computed, use_non_null_state_for_unknown)]
    handle: Attr<String>,
}

#[derive(Model)]
struct Options {
    level: Option<String>,
}

#[derive(Model)]
struct Earlier {
    id: Attr<String>,
    name: String,
    note: Option<String>,
    x: Option<String>,
}

fn sorted(list: &Value) -> Value {
    let Some(mut elements) = list.elements().map(<[Value]>::to_vec) else { return list.clone() };
    elements.sort_by_key(Value::to_string);
    Value::list(Type::String, elements)
}

/// The object with each element of `x` changed.
fn each(object: &Value, change: impl Fn(&Value) -> Value) -> Value {
    with(
        object,
        "x",
        x(object).map_children(|_, element| if element.is_null() { element.clone() } else { change(element) }),
    )
}

fn is_disabled(rule: &Value) -> bool {
    rule.get("enabled").and_then(Value::as_bool) == Some(false)
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "empty-becomes-null",
        schema: |schema, _| schema.with("x", optional::<Vec<String>>()),
        server: |object, _| if x(&object).elements() == Some(&[]) { without(&object, "x") } else { object },
        stands_for: |own, answer| own.elements() == Some(&[]) && answer.is_null(),
        ..SOUND
    },
    Kind {
        name: "null-becomes-zero",
        server: |object, _| defaulting(object, ""),
        stands_for: |own, answer| own.is_null() && answer.as_str() == Some(""),
        ..SOUND
    },
    Kind {
        name: "case-folded",
        server: |object, _| x(&object).as_str().map_or(object.clone(), |it| with(&object, "x", it.to_lowercase())),
        stands_for: |own, answer| own.as_str().map(str::to_lowercase).as_deref() == answer.as_str(),
        ..SOUND
    },
    Kind {
        name: "list-reordered",
        schema: |schema, _| schema.with("x", optional::<Vec<String>>()),
        server: |object, _| with(&object, "x", sorted(&x(&object))),
        stands_for: |own, answer| sorted(own) == *answer,
        ..SOUND
    },
    Kind {
        name: "set-element-rewritten",
        schema: |schema, buggy| {
            let check = move |rules: Set<Rule>| match rules.iter().any(|rule| !rule.enabled && rule.target.is_some()) {
                true if !buggy => Err(Error::message("a rule that is not enabled takes no target")),
                _ => Ok(()),
            };
            schema.with("x", optional::<Set<Rule>>().validator(check))
        },
        server: |object, _| {
            each(&object, |rule| if is_disabled(rule) { without(rule, "target") } else { rule.clone() })
        },
        ..SOUND
    },
    Kind {
        name: "masked-secret-stored",
        schema: |schema, _| schema.with("x", optional::<String>().sensitive()),
        server: |object, _| if x(&object).is_null() { object } else { with(&object, "x", "****") },
        stands_for: |own, answer| !own.is_null() && !answer.is_null(),
        ..SOUND
    },
    Kind {
        name: "stale-computed-kept",
        shortest: 2,
        schema: |schema, buggy| {
            schema.with("x", if buggy { computed::<i64>().use_state_for_unknown() } else { computed::<i64>() })
        },
        server: |object, stored| with(&object, "x", x(stored).as_i64().unwrap_or(0) + 1),
        ..SOUND
    },
    Kind {
        name: "state-kept-by-index",
        shortest: 2,
        schema: |schema, buggy| {
            let members = optional::<Vec<Member>>();
            schema.with("x", if buggy { members } else { members.pair_by("key") })
        },
        server: |object, _| each(&object, |member| with(member, "handle", format!("handle-{}", text(member, "key")))),
        ..SOUND
    },
    Kind {
        name: "read-lags-create",
        create: |call, plan| {
            let created = call.create(&plan)?;
            call.cx.save(&super::saved(&created));
            Ok(call.read(&created)?.unwrap_or(call.either(Value::null(plan.ty().clone()), created)))
        },
        ..SOUND
    },
    Kind {
        name: "unknown-left-after-apply",
        schema: |schema, _| schema.with("x", optional::<String>().computed()),
        server: |object, _| defaulting(object, "standard"),
        create: |call, plan| call.create(&plan).map(|created| call.either(with(&created, "x", x(&plan)), created)),
        ..SOUND
    },
    Kind {
        name: "default-on-non-computed",
        schema: |schema, buggy| {
            let supply_default = |plan: &mut AttributePlan| {
                if plan.config::<String>()?.is_null() {
                    plan.set("standard");
                }
                Ok(())
            };
            schema.with(
                "x",
                if buggy {
                    optional::<String>().modifier(supply_default)
                } else {
                    optional::<String>().default("standard")
                },
            )
        },
        ..SOUND
    },
    Kind {
        name: "plan-not-repeatable",
        schema: |schema, buggy| {
            static TOKENS: AtomicUsize = AtomicUsize::new(0);
            let invent = move |plan: &mut AttributePlan| {
                if buggy && plan.planned::<String>()?.is_unknown() {
                    plan.set(format!("token-{}", TOKENS.fetch_add(1, Ordering::Relaxed)));
                }
                Ok(())
            };
            schema.with("x", computed::<String>().use_state_for_unknown().modifier(invent))
        },
        server: |object, _| defaulting(object, "token"),
        ..SOUND
    },
    Kind {
        name: "unknown-skips-replace",
        shortest: 2,
        schema: |schema, buggy| {
            let must_replace = move |plan: &AttributePlan| Ok(!buggy || !plan.planned::<String>()?.is_unknown());
            schema.with("x", optional::<String>().requires_replace_if(must_replace))
        },
        ..SOUND
    },
    Kind {
        name: "unknown-not-decodable",
        property: Property::UnknownEqualsKnown,
        schema: |schema, buggy| {
            schema.with("x", optional::<Vec<String>>()).validator(move |config, _| match buggy {
                true => Option::<Vec<Attr<String>>>::from_value(&x(config.value())).map(drop),
                false => config.get::<Vec<Attr<String>>>("x").map(drop),
            })
        },
        ..SOUND
    },
    Kind {
        name: "panic-on-empty-block",
        property: Property::NoPanic,
        schema: |schema, _| schema.with("x", Attribute::of::<Vec<Options>>().block()),
        create: |call, plan| {
            for options in x(&plan).elements().into_iter().flatten().filter(|_| call.buggy) {
                options.get("level").and_then(Value::as_str).expect("the block has content");
            }
            call.create(&plan)
        },
        ..SOUND
    },
    Kind {
        name: "id-separator-in-name",
        property: Property::Readable,
        shortest: 2,
        schema: |schema, _| schema.attribute("name", Attribute::requires_replace),
        server: |object, _| with(&object, "id", format!("parent:{}", text(&object, "name"))),
        read: |call, state| match text(&state, "id").splitn(call.either(usize::MAX, 2), ':').count() {
            2 => call.read(&state),
            _ => Err(Error::new("Unexpected format of id", "It should be parent:name.")),
        },
        ..SOUND
    },
    Kind {
        name: "gone-is-an-error",
        property: Property::VanishedRecreated,
        shortest: 3,
        read: |call, state| match call.read(&state)? {
            None if call.buggy => Err(Error::message("404 Not Found")),
            found => Ok(found),
        },
        ..SOUND
    },
    Kind {
        name: "upgrader-missing",
        property: Property::Upgrade,
        shortest: 2,
        schema: |schema, buggy| {
            let schema = (SOUND.schema)(schema, buggy).version(1);
            if buggy { schema } else { schema.upgrade_from(0, |earlier: Earlier| Ok(earlier)) }
        },
        ..SOUND
    },
];
