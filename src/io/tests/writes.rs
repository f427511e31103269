//! Safe writes.

use std::fs;
use std::path::Path;

use super::*;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn an_existing_file_is_replaced_only_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let name = "x".repeat(255);
    let path = folder.path().join(&name);
    write_file(&path, b"old", false).unwrap();
    assert!(write_file(&path, b"new", false).unwrap_err().is_already_exists());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    write_file(&path, b"new", true).unwrap();
    assert_eq!((fs::read(&path).unwrap(), names(folder.path())), (b"new".to_vec(), vec![name]));
}

#[test]
fn a_file_that_appears_during_the_export_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let target = write::Target::new(&path, false).unwrap();
    fs::write(&path, "theirs").unwrap();
    assert!(target.write(b"ours", &AtomicBool::new(false)).is_err());
    assert_eq!((fs::read(&path).unwrap(), names(folder.path())), (b"theirs".to_vec(), vec!["out".to_owned()]));
}

#[test]
fn a_cancel_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cancel) = (folder.path().join("out"), AtomicBool::new(true));
    fs::write(&path, "old").unwrap();
    for format in Format::ALL {
        let source = Source::from_raster(fixtures::ramps(8, 8, 3, format.depths()[0]));
        assert!(
            save(&path, &source.raster, &encoding(format, source.depth), &source, true, &cancel)
                .unwrap_err()
                .is_cancelled()
        );
    }
    assert!(write::Target::new(&path, true).unwrap().write(b"new", &cancel).is_err());
    assert_eq!((fs::read(&path).unwrap(), names(folder.path())), (b"old".to_vec(), vec!["out".to_owned()]));
}

#[test]
fn a_refused_export_names_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let source = Source::from_raster(fixtures::ramps(16384, 1, 3, Depth::U8));
    for (name, encoding, cause) in [
        ("absent/a.png", encoding(Format::Png, Depth::U8), "does not exist"),
        ("a.webp", encoding(Format::WebP, Depth::U8), "16383 pixels a side"),
        ("a.jpg", encoding(Format::Jpeg, Depth::U16), "cannot hold 16 bits"),
        ("a.avif", Encoding { quality: 0, ..encoding(Format::Avif, Depth::U8) }, "from 1 to 100"),
    ] {
        let result = save(&folder.path().join(name), &source.raster, &encoding, &source, true, &AtomicBool::new(false));
        let message = result.unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
    assert_eq!(names(folder.path()), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_new_file_has_ordinary_permissions_and_a_replaced_one_keeps_its_own() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let [plain, ours] = ["plain", "ours"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    write_file(&ours, b"", false).unwrap();
    assert_eq!(mode(&ours), mode(&plain));
    fs::set_permissions(&ours, fs::Permissions::from_mode(0o604)).unwrap();
    write_file(&ours, b"new", true).unwrap();
    assert_eq!(mode(&ours), 0o604);
}

#[cfg(unix)]
#[test]
fn links_are_written_through_and_seen_through() {
    let folder = tempfile::tempdir().unwrap();
    let [real, soft, hard, other, spelled] =
        ["real", "soft", "hard", "other", "sub/../real"].map(|n| folder.path().join(n));
    fs::create_dir(folder.path().join("sub")).unwrap();
    std::os::unix::fs::symlink("real", &soft).unwrap();
    assert!(same_file(&soft, &spelled) && !same_file(&real, &other), "before any of them exists");

    write_file(&soft, b"old", false).unwrap();
    write_file(&soft, b"new", true).unwrap();
    assert!(soft.is_symlink() && fs::read(&real).unwrap() == b"new");
    fs::hard_link(&real, &hard).unwrap();
    fs::copy(&real, &other).unwrap();
    assert_eq!([&soft, &hard, &spelled, &other].map(|path| same_file(&real, path)), [true, true, true, false]);
}
