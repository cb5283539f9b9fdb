//! A small program with what is hard to instrument.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use planproof_gocover::{Comparison, Counters, Literal, build};
use tempfile::TempDir;

const MAIN: &str = r#"package main // a comment

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

type flag bool

const limit, both = 3 * 4, true && false

var known = map[string]int{"listed": 1}
var early = func() flag { return len(os.Args) > 1 }()

func main() {
	word := os.Args[1]
	if early && flag(word == "kill") && !both {
		syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	} else if strings.HasPrefix(word, "pan") {
		panic(word)
	}
	if len(word) > limit || known[word] > 0.0 || slices.Contains([]string{"é", "b"}, word) {
		println(1)
		println(2)
		println(3)
	}
}
"#;

fn checkout(main: &str) -> TempDir {
    let folder = TempDir::with_prefix("a checkout ").unwrap();
    fs::write(folder.path().join("go.mod"), "module planproof.test/small\n\ngo 1.21\n").unwrap();
    fs::write(folder.path().join("main.go"), main).unwrap();
    folder
}

fn go(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("go").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn what_a_process_reached_is_known_however_it_ended() {
    let saved = format!("\u{feff}{}", MAIN.trim_end().replace('\n', "\r\n"));
    let (checkout, out) = (checkout(&saved), TempDir::new().unwrap());
    let built = build(checkout.path(), out.path()).unwrap();
    assert_eq!(fs::read_to_string(checkout.path().join("main.go")).unwrap(), saved);
    assert_eq!((checkout.path().read_dir().unwrap().count(), &built.examples), (2, &None));

    let (code, counters) = (&built.code, Counters::new(&built.code).unwrap());
    let run = |word| Command::new(&built.binary).arg(word).envs([counters.variable()]).output().unwrap();
    let gaps = |reached| code.gaps(&code.all_blocks(), reached).iter().map(|it| it.to_string()).collect::<Vec<_>>();
    assert!(run("other").status.success());
    let mut reached = counters.take().unwrap();
    let before = reached.clone();
    assert_eq!(gaps(&before)[..2], ["main.go:25-29, 3 statements of main", "main.go:19-21, 2 statements of main"]);
    assert!(counters.take().unwrap().is_empty());

    assert_eq!(run("kill").status.code(), None);
    assert!(String::from_utf8_lossy(&run("panic").stderr).contains("main.go:23"));
    assert_eq!(reached.add(&counters.take().unwrap()), 3, "an operand and two blocks");
    assert_eq!(gaps(&reached), ["main.go:25-29, 3 statements of main"]);

    let profile = out.path().join("cover.out");
    fs::write(&profile, code.profile(&reached)).unwrap();
    assert_eq!((code.statements(&reached), code.statements(&code.all_blocks())), (8, 11));
    assert!(go(checkout.path(), &["tool", "cover", "-func", profile.to_str().unwrap()]).contains("70.0%"));

    let found: BTreeSet<_> = code.constants_of("any").iter().map(|it| (it.comparison, it.value.clone())).collect();
    let (text, number) = (|it: &str| Literal::Text(it.into()), |it: &str| Literal::Number(it.into()));
    let equal = ["kill", "listed", "é", "b"].map(|it| (Comparison::Equal, text(it)));
    let others = [
        (Comparison::Prefix, text("pan")),
        (Comparison::Length, number("1")),
        (Comparison::Length, number("12")),
        (Comparison::Order, number("0")),
    ];
    assert_eq!(found, equal.into_iter().chain(others).collect());
}

#[test]
fn a_checkout_that_cannot_be_built_is_told_why() {
    let out = TempDir::new().unwrap();
    for (main, reason) in [
        ("package main\n\nfunc main() { missing() }\n", "main.go:3:15: undefined: missing"),
        ("package library\n", "no main package"),
    ] {
        let error = build(checkout(main).path(), out.path()).unwrap_err().to_string();
        assert!(error.contains(reason) && !error.contains("exit status"), "{error}");
    }
    assert!(build(&out.path().join("missing"), out.path()).unwrap_err().to_string().ends_with("no such folder"));
}
