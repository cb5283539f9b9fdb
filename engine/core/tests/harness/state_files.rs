use planproof::State;
use serde_json::{Value as Json, json};

use crate::toy::{Toy, thing};

fn file() -> Json {
    json!({
        "version": 4, "terraform_version": "1.15.5", "serial": 3, "lineage": "given",
        "outputs": {"größe": {"value": 1, "type": "number", "sensitive": true, "note": 1}},
        "resources": [{
            "module": "module.m[\"ü\"]", "mode": "managed", "type": "toy_thing", "name": "a", "each": "list",
            "provider": "provider[\"example.com/acme/toy\"].west",
            "instances": [{
                "index_key": 0, "status": "tainted", "deposed": "0000000a", "schema_version": 2,
                "attributes": {"id": "日本"}, "identity_schema_version": 1, "identity": {"id": "i"}, "private": "a2VwdA==",
                "sensitive_attributes": [[{"type": "get_attr", "value": "labels"}, {"type": "index", "value": {"type": "number", "value": 0}}]],
                "dependencies": ["data.toy_thing.b", "module.m.toy_thing.c"], "create_before_destroy": true, "future": {"x": [1]},
            }],
        }],
        "check_results": [{"object_kind": "check", "config_addr": "check.c", "status": "pass", "objects": null}],
    })
}

fn rewritten(text: &str) -> Json {
    serde_json::from_str(&State::from_json(text).unwrap().to_json().unwrap()).unwrap()
}

#[test]
fn a_file_is_written_back_with_all_that_it_held() {
    let text = serde_json::to_string_pretty(&file()).unwrap();
    for variant in [text.clone(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")] {
        assert_eq!(rewritten(&variant), file());
    }
}

#[test]
fn what_is_not_used_outlives_an_apply() {
    let mut tf = Toy::new().harness();
    let mut stored: Json = serde_json::from_str(&tf.apply(thing("")).state().to_json().unwrap()).unwrap();
    stored["future"] = json!(1);
    stored["resources"][0]["instances"][0]["future"] = json!(2);
    tf.set_state(State::from_json(&stored.to_string()).unwrap());
    let after: Json = serde_json::from_str(&tf.apply(thing(r#"name = "n""#)).state().to_json().unwrap()).unwrap();
    assert_eq!([&after["future"], &after["resources"][0]["instances"][0]["future"], &after["serial"]], [1, 2, 2]);
    assert_eq!(after["lineage"], stored["lineage"]);
}

#[test]
fn a_bad_file_is_refused_by_name_and_left_untouched() {
    let text = file().to_string();
    let changed = |from: &str, to: &str| text.replace(from, to).into_bytes();
    let cases = [
        (text.as_bytes()[..text.find("resources").unwrap()].to_vec(), "is cut short"),
        (changed("\"version\":4", "\"version\":3"), "uses format version 3"),
        (b"{\"name\": \"package\"}".to_vec(), "does not have a \"version\""),
        (b"[1]".to_vec(), "is not a JSON object"),
        (b"resource {}".to_vec(), "could not be parsed as JSON"),
        (format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(), "is not UTF-8"),
        (changed("tainted", "odd"), "invalid status \"odd\" in module.m[\"ü\"].toy_thing.a[0]"),
        (changed("a2VwdA==", "!"), "not Base64"),
        (changed("\"index_key\":0", "\"index_key\":-1"), "invalid instance key"),
        (changed("provider[", "supplier["), "invalid provider address"),
        (changed("acme", r"ac\\\\me"), "invalid provider address"),
        (changed("\"attributes\":", "\"attributes_flat\":"), "flat attributes"),
        (format!("{{\"version\": 4, \"resources\": {}", "[".repeat(100_000)).into_bytes(), "is cut short"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("odd.tfstate");
    for (bytes, cause) in cases {
        std::fs::write(&path, &bytes).unwrap();
        let message = State::load(&path).unwrap_err().to_string();
        assert!(message.contains("odd.tfstate") && message.contains(cause), "{message}");
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_saved_state_gives_an_empty_plan() {
    let (toy, folder) = (Toy::new(), tempfile::tempdir().unwrap());
    let (mut tf, config, path) = (toy.harness(), thing(r#"pin = "1234""#), folder.path().join("terraform.tfstate"));
    tf.apply(&config).state().save(&path).unwrap();
    toy.harness()
        .starting_state(State::load(&path).unwrap())
        .plan(&config)
        .expect_empty()
        .expect_sensitive("toy_thing.a.pin");
}

#[test]
fn a_dynamic_attribute_reads_the_same_from_a_file() {
    let config = r#"resource "terraform_data" "a" { input = { open = [1], secret = sensitive("s") } }"#;
    let text = planproof::Harness::new().apply(config).state().to_json().unwrap();
    let input = State::from_json(&text).unwrap().get("terraform_data.a.input").unwrap();
    assert_eq!(input.to_string(), "{ open = [1], secret = (sensitive value) }");
}

#[test]
#[cfg(unix)]
fn a_state_is_saved_privately_and_touches_nothing_else() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (state, folder) = (State::from_json(&file().to_string()).unwrap(), tempfile::tempdir().unwrap());
    let [path, neighbour, link] = ["a.tfstate", "a.tfstate.new", "link"].map(|name| folder.path().join(name));
    let mode = || fs::metadata(&path).unwrap().permissions().mode() & 0o777;
    fs::write(&neighbour, "somebody's").unwrap();
    symlink("a.tfstate", &link).unwrap();
    state.save(&link).unwrap();
    assert!(link.is_symlink() && mode() == 0o600);
    for (before, after) in [(0o600, 0o600), (0o640, 0o640), (0o644, 0o600)] {
        fs::set_permissions(&path, Permissions::from_mode(before)).unwrap();
        state.save(&path).unwrap();
        assert_eq!(mode(), after, "{before:o}");
    }
    assert_eq!(rewritten(&fs::read_to_string(&path).unwrap()), file());
    assert_eq!(fs::read_to_string(&neighbour).unwrap(), "somebody's");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn a_state_of_the_first_release_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored/0.1.0/terraform.tfstate");
    let (text, state) = (std::fs::read_to_string(path).unwrap(), State::load(path).unwrap());
    assert_eq!(rewritten(&text), serde_json::from_str::<Json>(&text).unwrap());
    assert!(text.contains("\"deposed\"") && state.is_tainted("toy_thing.counted[1]"));
    assert_eq!(state.addresses().count(), 6);
    let keyed = r#"module.m["ü"].toy_thing.keyed["k"]"#;
    assert_eq!(state.identity(keyed).unwrap().get("id"), state.get(r#"output.ids["ü"]"#).as_ref());
    assert!(!state.private(keyed).unwrap().is_empty());
    assert_eq!(state.get("toy_thing.counted[0].labels").unwrap().to_string(), r#"["open", (sensitive value)]"#);
    assert_eq!(state.get("output.pin").unwrap().to_string(), "(sensitive value)");
    assert_eq!(state.get("terraform_data.any.input.big").unwrap().to_string(), "9007199254740993");
}
