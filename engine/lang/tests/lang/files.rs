//! Files in memory behave as files on disk do.

use std::path::Path;

use planproof_lang::files::{Disk, Files, Memory};

#[test]
fn memory_and_disk_give_the_same_answers() {
    let entries = [("main.tf", "a"), ("net/main.tf", "b"), ("net/sub/x", "c"), ("net.tf", "d"), ("netz/y", "e")];
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in entries {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let answers = |files: &dyn Files, path: &Path| {
        (
            files.kind(path),
            files.read(path).map_err(|error| error.kind()),
            files.list(path).map_err(|error| error.kind()),
        )
    };
    let (memory, disk) = (Memory::from_iter(entries), Disk::new(folder.path()));
    for path in [".", "", "net", "./net/", "net/sub/..", "net/../main.tf", "net/sub/x", "ne", "absent/x"].map(Path::new)
    {
        assert_eq!(answers(&memory, path), answers(&disk, path), "{path:?}");
        assert_eq!(answers(&memory, &memory.absolute(path)), answers(&disk, path), "{path:?}");
    }
}

#[test]
fn memory_holds_files_beside_its_root() {
    let files = Memory::from_iter([("../shared/main.tf", "a")]);
    assert_eq!(files.read("x/../../shared/main.tf".as_ref()).unwrap(), b"a");
    assert!(files.list(".".as_ref()).unwrap().is_empty());
}
