//! An unknown input never gives a known result that a known input contradicts.

use planproof_model::{Type, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::World;

/// Well-typed expressions. In each, `B`, `N`, `S`, `L` and `M` stand for a bool, number, string, list and map.
fn forms(kind: char) -> &'static [&'static str] {
    match kind {
        'B' => &[
            "var.b",
            "true",
            "false",
            "!B",
            "(B && B)",
            "(B || B)",
            "(N < N)",
            "(N <= N)",
            "(N > N)",
            "(N >= N)",
            "(N == N)",
            "(S == S)",
            "(S != null)",
            "(L == L)",
            "(M != M)",
            "([S, N] == [S, N])",
            "can(L[N])",
            "(toset(L) == toset(L))",
            "startswith(S, S)",
            "contains(L, S)",
            "alltrue([B, B])",
            "anytrue([B, B])",
        ],
        'N' => &[
            "var.n",
            "0",
            "1",
            "2.5",
            "(N + N)",
            "(N * N)",
            "-N",
            "(B ? N : N)",
            "length(L)",
            "length(toset(L))",
            "length(M)",
            "length(S)",
            "max(N, N)",
            "length([for s in L : s if B])",
        ],
        'S' => &[
            "var.s",
            "\"a\"",
            "\"a-\"",
            "\"${S}${S}\"",
            "\"e${S}\"",
            "\"${N}-${S}\"",
            "(B ? S : S)",
            "try(L[N], S)",
            "\"%{ for s in L }${s}-%{ endfor }\"",
            "lookup(M, S, S)",
            "join(S, L)",
            "upper(S)",
            "coalesce(S, S)",
            "format(\"a-%s\", S)",
            "jsonencode([S])",
        ],
        'L' => &[
            "var.l",
            "tolist([\"a\"])",
            "tolist([\"a\", \"a-\"])",
            "tolist([S, S])",
            "(B ? L : L)",
            "concat(L, L)",
            "L[*]",
            "tolist(toset(L))",
            "keys(M)",
            "values(M)",
            "distinct(L)",
            "compact(L)",
            "sort(L)",
            "reverse(L)",
        ],
        _ => &[
            "var.m",
            "tomap({ a = \"a\" })",
            "tomap({ a = \"\", b = \"b\" })",
            "tomap({ (S) = S })",
            "(B ? M : M)",
            "merge(M, M)",
        ],
    }
}

/// Builds an expression, making each choice by the next of `choices`. The first three forms of a kind are leaves.
fn expression(kind: char, depth: u32, choices: &mut impl Iterator<Item = usize>) -> String {
    let forms = if depth == 0 { &forms(kind)[..3] } else { forms(kind) };
    let form = forms[choices.next().unwrap_or(0) % forms.len()];
    form.chars().map(|c| if "BNSLM".contains(c) { expression(c, depth - 1, choices) } else { c.into() }).collect()
}

fn inputs() -> impl Strategy<Value = [(&'static str, Value); 5]> {
    let string = || select(&["", "a", "a-", "b", "\u{301}"][..]).prop_map(Value::from);
    let list = prop::collection::vec(string(), 0..3).prop_map(|items| Value::list(Type::String, items));
    let map =
        prop::collection::vec((select(&["a", "b"][..]), string()), 0..3).prop_map(|all| Value::map(Type::String, all));
    (any::<bool>(), -1..4_i32, string(), list, map).prop_map(|(b, n, s, l, m)| {
        [("var.b", b.into()), ("var.n", n.into()), ("var.s", s), ("var.l", l), ("var.m", m)]
    })
}

/// The value wholly unknown, with its first element unknown, or as it is.
fn obscured(value: &Value, how: u8) -> Value {
    let mut is_first = true;
    match how {
        0 => Value::unknown(value.ty().clone()),
        1 => value.map_children(|_, child| obscured(child, if std::mem::take(&mut is_first) { 0 } else { 2 })),
        _ => value.clone(),
    }
}

fn agrees(planned: &Value, actual: &Value) -> bool {
    if planned.is_unknown() {
        return planned.may_become(actual);
    }
    let (before, after): (Vec<_>, Vec<_>) = (planned.children().collect(), actual.children().collect());
    planned == actual
        || (!planned.is_wholly_known()
            && before.len() == after.len()
            && before.iter().zip(&after).all(|(a, b)| a.0.name() == b.0.name() && agrees(a.1, b.1)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_known_early_stays_true(
        kind in select(&['B', 'B', 'B', 'N', 'S', 'L', 'M'][..]),
        choices in prop::collection::vec(0..1000_usize, 40),
        inputs in inputs(),
        how in prop::array::uniform5(0..3_u8),
    ) {
        let text = expression(kind, 3, &mut choices.into_iter());
        let early = World::with(inputs.iter().zip(how).map(|((name, value), how)| (*name, obscured(value, how))));
        if let Ok(actual) = World::with(inputs).evaluate(&text) {
            let planned = early.evaluate(&text);
            prop_assert!(planned.as_ref().is_ok_and(|planned| agrees(planned, &actual)), "{text}: {planned:?}, then {actual}");
        }
    }
}
