//! A provider on both Go libraries, whose bugs lie behind conditions.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use planproof::Harness;
use planproof_fixtures::depot::{self, Depot};
use planproof_gocover::{Built, Counters, Literal, build};

static BUILT: LazyLock<Built> =
    LazyLock::new(|| build(&depot::checkout(), concat!(env!("CARGO_TARGET_TMPDIR"), "/covered").as_ref()).unwrap());

#[test]
fn a_type_owns_its_functions_and_not_the_shared_ones() {
    let code = &BUILT.code;
    let functions = |name| {
        let own = code.own_blocks(name).unwrap();
        let names = own.iter().map(|it| &*code.place_of(&code.blocks[it as usize]).1.name).collect::<BTreeSet<_>>();
        Vec::from_iter(names).join(" ")
    };
    assert_eq!(functions("depot_queue"), "resourceQueue resourceQueueRead");
    assert_eq!(functions("depot_disk"), "adjustDisk resourceDisk");
    assert_eq!(functions("depot_cache"), "adjustCache cacheResource.Metadata cacheResource.Schema newCache");
    assert_eq!(code.own_blocks("depot_missing"), None);
    assert!(BUILT.examples.as_ref().unwrap().join("resources/depot_cache").is_dir());
}

#[test]
fn a_type_has_its_constants_with_their_attributes() {
    for (name, expected) in [
        ("cache", "engine Equal keyvault-classic"),
        ("cluster", "tier Equal dedicated-metal, region Equal antarctic-2, nodes Order 48"),
        ("disk", "size_gb Order 7630, size_gb Order 7680"),
        ("gateway", "protocol Equal wg-tunnel, protocol Equal quic-draft29, port Equal 4433"),
        ("image", "source Prefix oci+registry:, source Part @"),
        ("schedule", "zone Equal Pacific/Chatham, interval_minutes Equal 765"),
    ] {
        let name = format!("depot_{name}");
        let own = BUILT.code.own_blocks(&name).unwrap();
        let constants =
            BUILT.code.constants_of(&name).into_iter().filter(|it| it.block.is_some_and(|it| own.contains(it)));
        let shown = constants.map(|it| {
            let (Literal::Text(value) | Literal::Number(value)) = &it.value;
            format!("{} {:?} {value}", it.attribute.as_deref().unwrap_or("?"), it.comparison)
        });
        assert_eq!(shown.collect::<Vec<_>>().join(", "), expected);
    }
}

#[test]
fn each_half_of_a_condition_reaches_something_new() {
    let (depot, counters) = (Depot::serve(&BUILT.binary).unwrap(), Counters::new(&BUILT.code).unwrap());
    let constants = BUILT.code.constants_of("depot_schedule");
    let (zone, interval) = (constants[0], constants[1]);
    assert_eq!(zone.guards, interval.block);
    let steps = [zone.block, zone.guards, interval.guards].map(Option::unwrap);
    for (arguments, expected) in [
        ("zone = \"Pacific/Chatham\"\ninterval_minutes = 765", [true, true, true]),
        ("zone = \"Pacific/Chatham\"", [true, true, false]),
        ("zone = \"UTC\"", [true, false, false]),
    ] {
        let mut tf = Harness::new().provider("depot", depot.plugin().envs([counters.variable()]));
        let applied = tf.try_apply(format!("resource \"depot_schedule\" \"a\" {{\nname = \"a\"\n{arguments}\n}}"));
        assert_eq!(applied.is_err(), expected[2]);
        let reached = counters.take().unwrap();
        assert_eq!(steps.map(|block| reached.contains(block)), expected, "{arguments}");
    }
}

#[test]
fn each_hidden_bug_shows_unless_it_is_mended() {
    let depot = Depot::serve(&BUILT.binary).unwrap();
    for (name, arguments, shown) in [
        ("cache", "engine = 'keyvault-classic'", "inconsistent result"),
        ("cluster", "tier = 'dedicated-metal'; region = 'antarctic-2'; nodes = 49", "inconsistent result"),
        ("disk", "size_gb = 7631", "not empty"),
        ("gateway", "protocol = 'quic-draft29'; port = 4433", "assignment to entry in nil map"),
        ("image", "source = 'oci+registry:a'", "index out of range"),
        ("schedule", "zone = 'Pacific/Chatham'; interval_minutes = 765", "not empty"),
    ] {
        let apply = |mended| {
            let hcl = format!(
                "provider 'depot' {{ mended = {mended} }}; resource 'depot_{name}' 'a' {{; name = 'a'; {arguments}; }}"
            );
            let mut tf = Harness::new().fresh_providers(false).provider("depot", depot.plugin());
            tf.try_apply(hcl.replace('\'', "\"").replace(';', "\n")).map(drop).map_err(|it| it.to_string())
        };
        assert_eq!(apply(true), Ok(()));
        let failure = apply(false).unwrap_err();
        assert!(failure.contains(shown), "{name}: {failure}");
    }
}
