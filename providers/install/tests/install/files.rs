//! Lock files and CLI configurations that are wrong, or oddly saved.

use crate::world::{LOCK, World, has};

fn from_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_read() {
    let world = World::new();
    world.unpacked("plugins", "1.0.0");
    world.methods(&format!("# one\n/* two */ filesystem_mirror {{ // three\n path = {:?}\n}}", world.path("plugins")));
    world.write(".terraformrc", from_windows(&world.read(".terraformrc")));
    world.init().unwrap();
    let lock = from_windows(&world.read(LOCK));
    world.write(LOCK, &lock);
    world.unpacked("plugins", "2.0.0");
    world.init().unwrap();
    assert_eq!((world.installed().unwrap().as_str(), world.read(LOCK)), ("1.0.0", lock));
}

#[test]
fn the_named_configuration_replaces_the_usual_one_and_may_be_json() {
    let mut world = World::new();
    world.unpacked("plugins", "1.0.0");
    world.write(".terraformrc", "{{{");
    let methods = serde_json::json!([{ "filesystem_mirror": [{ "path": world.path("plugins") }] }]);
    let file = serde_json::json!({ "plugin_cache_dir": "${HOME}/cache", "provider_installation": methods });
    world.write("named.json", file.to_string());
    world.set("TF_CLI_CONFIG_FILE", world.path("named.json"));
    world.init().unwrap();
    assert_eq!(world.installed().unwrap(), "1.0.0");
    assert!(world.path(&format!("cache/{}/1.0.0", world.provider)).is_dir());
}

#[test]
fn a_wrong_configuration_stops_init_without_showing_its_text() {
    let world = World::new();
    let methods = |text: &str| format!("provider_installation {{\n{text}\n}}");
    for (text, error) in [
        ("credentials \"a\" {\n token = \"hush\n}".to_owned(), "expected a closing quote on line 2"),
        ("credentials \"a\" {\n token = \"hush\"".into(), "expected a closing brace"),
        ("a = ".to_owned() + &"[".repeat(100_000), "expected less nesting"),
        ("a ".repeat(100_000), "expected less nesting"),
        (methods("pigeon {}"), "Unknown provider installation method \"pigeon\""),
        (methods("filesystem_mirror {}"), "\"path\" argument is required"),
        (methods(&format!("network_mirror {{ url = \"http://hush@{}/\" }}", world.server.host)), "at an https: URL"),
        (methods("direct { include = [\"*/a/b\"] }"), "can be a wildcard only if"),
        (methods("direct {}\ndev_overrides {}"), "must appear before"),
        (methods("") + &methods(""), "No more than one"),
    ] {
        world.write(".terraformrc", text);
        let said = world.init().unwrap_err();
        assert!(!said.contains("hush"), "{said}");
        has(said, error);
    }
    assert_eq!(world.server.site.lock().unwrap().requests, []);
}

#[test]
fn a_wrong_lock_file_is_refused_and_left_alone() {
    let world = World::new();
    let block = |body: &str| format!("provider \"{}\" {{\n{body}\n}}\n", world.provider);
    let versioned = |more: &str| block(&format!("version = \"1.0.0\"\n{more}"));
    for (text, error) in [
        ("provider \"a/b/c\" {".to_owned(), "Unclosed configuration block"),
        ("provider \"acme/cloud\" {}".into(), "Non-normalized provider source address"),
        ("provider \"../../cloud\" {}".into(), "Invalid provider source address"),
        (block(""), "Missing required argument"),
        (block("version = \"1.0\""), "must be written in normalized form: \"1.0.0\""),
        (block("version = \"../1\""), "Invalid provider version number"),
        (versioned("constraints = \">=1\""), "must be written in normalized form: \">= 1.0.0\""),
        (versioned("hashes = []"), "Invalid provider hash set"),
        (versioned("hashes = [\"abc\"]"), "Invalid provider hash string"),
        (versioned("colour = 1"), "Unsupported argument"),
        (versioned("").repeat(2), "Duplicate provider lock"),
    ] {
        world.write(LOCK, &text);
        has(world.init().unwrap_err(), error);
        has(world.installed().unwrap_err(), error);
        assert_eq!(world.read(LOCK), text);
    }
    world.write(LOCK, b"\xff\xfep\0");
    has(world.init().unwrap_err(), "Invalid character encoding");
}
