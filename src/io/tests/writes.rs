//! Safe writes, and what the writers put in a file besides its pixels and metadata.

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
    let target = write::Destination::new(&path, false).unwrap();
    fs::write(&path, "theirs").unwrap();
    assert!(target.write(b"ours", &AtomicBool::new(false)).is_err());
    assert_eq!((fs::read(&path).unwrap(), names(folder.path())), (b"theirs".to_vec(), vec!["out".to_owned()]));
}

#[test]
fn a_cancel_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let cancel = AtomicBool::new(true);
    fs::write(&path, "old").unwrap();
    for format in Format::ALL {
        let source = Source::from_raster(fixtures::ramps(8, 8, 3, format.depths()[0]));
        assert!(
            save(&path, Rendered::whole(&source.raster), &encoding(format, source.depth), &source, true, &cancel)
                .unwrap_err()
                .is_cancelled()
        );
    }
    assert!(write::Destination::new(&path, true).unwrap().write(b"new", &cancel).is_err());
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
        ("a.avif", FileOptions { quality: 0, ..encoding(Format::Avif, Depth::U8) }, "from 1 to 100"),
    ] {
        let result = save(
            &folder.path().join(name),
            Rendered::whole(&source.raster),
            &encoding,
            &source,
            true,
            &AtomicBool::new(false),
        );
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

#[cfg(target_os = "linux")]
#[test]
fn a_replaced_file_keeps_its_group_and_extended_attributes() {
    use std::os::unix::fs::{MetadataExt, chown};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    xattr::set(&path, "user.xdg.tags", b"holiday").unwrap();
    // Root may give a file to any group, and other users to those that they are in.
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let groups = status.lines().find_map(|line| line.strip_prefix("Groups:")).unwrap().split_whitespace();
    let usual = fs::metadata(&path).unwrap().gid();
    let mut others = groups.map(|group| group.parse().unwrap()).chain([4321]).filter(|&group| group != usual);
    let group = others.find(|&group| chown(&path, None, Some(group)).is_ok()).unwrap_or(usual);

    write_file(&path, b"new", true).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::metadata(&path).unwrap().gid(), group);
    assert_eq!(xattr::get(&path, "user.xdg.tags").unwrap().unwrap(), b"holiday");
}

#[cfg(target_os = "linux")]
#[test]
fn a_refusal_to_sync_is_no_failure_but_a_full_disk_is() {
    use rustix::io::Errno;
    let cannot_sync = fs::File::options().write(true).open("/dev/null").unwrap();
    assert!(cannot_sync.sync_all().is_err());
    write::sync(&cannot_sync).unwrap();
    let tolerated = [Errno::NOTSUP, Errno::NOSPC, Errno::IO].map(|code| write::means_cannot_sync(&code.into()));
    assert_eq!(tolerated, [true, false, false]);
}

#[test]
fn a_rename_is_tried_again_only_while_the_file_is_held() {
    use std::io::ErrorKind::{NotFound, ResourceBusy};
    let run = |failures: &[std::io::ErrorKind]| {
        let mut failures = failures.iter();
        let attempt = || failures.next().map_or(Ok(()), |&kind| Err(kind.into()));
        write::retry_while(|error| error.kind() == ResourceBusy, attempt).map_err(|error| error.kind())
    };
    assert_eq!(run(&[ResourceBusy, ResourceBusy]), Ok(()));
    assert_eq!(run(&[ResourceBusy, NotFound]), Err(NotFound));
}

/// The test starts itself as a second process, which is in the middle of a write when it signals itself.
#[cfg(target_os = "linux")]
#[test]
fn a_signal_during_a_write_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::sync::atomic::Ordering;
    use std::time::Duration;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    const SIGNALS: &str = "DARKSLIDE_TEST_SIGNALS";
    if let Ok(signals) = std::env::var(SIGNALS) {
        let cancel = cancel_on_signal();
        let _write = temporary::create_in(Path::new(".")).unwrap();
        for (index, signal) in signals.split(' ').map(|signal| signal.parse().unwrap()).enumerate() {
            signal_hook::low_level::raise(signal).unwrap();
            while signal == SIGINT && index == 0 && !cancel.load(Ordering::Relaxed) {
                std::thread::yield_now();
            }
        }
        std::thread::sleep(Duration::from_secs(60));
        panic!("the signals did not end the process");
    }

    let name = std::thread::current().name().unwrap().to_owned();
    for (hangup, signals, ended_by) in [
        ("--default-signal=HUP", format!("{SIGTERM}"), SIGTERM),
        ("--default-signal=HUP", format!("{SIGHUP}"), SIGHUP),
        ("--default-signal=HUP", format!("{SIGINT} {SIGINT}"), SIGINT),
        // As under nohup.
        ("--ignore-signal=HUP", format!("{SIGHUP} {SIGTERM}"), SIGTERM),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("env");
        command.arg(hangup).arg(std::env::current_exe().unwrap()).args(["--exact", &name]);
        let output = command.env(SIGNALS, &signals).current_dir(folder.path()).output().unwrap();
        assert_eq!(output.status.signal(), Some(ended_by), "{signals}");
        assert_eq!(names(folder.path()), [""; 0], "{signals}");
    }
}

#[test]
fn every_export_is_known_as_ours_and_no_other_file_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let is_ours = |file: &[u8]| {
        fs::write(&path, file).unwrap();
        is_own_export(&path)
    };
    let foreign_profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    let original = fixtures::tiff(8, 8, &[8; 3], 2, &[90; 192], |main| {
        main.set_bytes(ifd::tag::ICC, ifd::kind::UNDEFINED, &foreign_profile);
    });
    assert!(!is_ours(&original) && !is_ours(b"") && !is_ours(fixture!("two_frames.webp")));
    let source = decode(&original);

    for format in Format::ALL {
        let raster = fixtures::ramps(8, 8, 3, format.depths()[0]);
        for space in OutputSpace::ALL {
            for metadata in MetadataChoice::ALL {
                let encoding = FileOptions { space, metadata, ..encoding(format, format.depths()[0]) };
                let mut file = encode_from(&source, &raster, &encoding);
                assert!(is_ours(&file), "{encoding:?}");
                if space == OutputSpace::Source {
                    assert_eq!(decode(&file).raster.width, 8);
                    let mark = position(&file, own_export::MARK.as_bytes());
                    file[mark] = b'B';
                    assert!(!is_ours(&file), "{encoding:?} by another program");
                }
            }
        }
    }
}

#[test]
fn an_avif_states_its_alpha_and_colour_as_the_specification_asks() {
    let file = encode(&fixtures::ramps(16, 16, 4, Depth::U8), &encoding(Format::Avif, Depth::U8));
    let after_color = &file[position(&file, b"av1C") + 4..];
    let alpha_config = &after_color[position(after_color, b"av1C") + 4..];
    assert_eq!(alpha_config[2], 0b0001_1100, "monochrome, and subsampled both ways");
    assert!(contains(&file, b"prof") && contains(&file, b"nclx\0\x02\0\x02\0\x06\x80"));
}

#[test]
fn an_avif_that_other_programs_would_refuse_is_not_written() {
    let check = |width, height| Format::Avif.check_size(width, height);
    assert!(check(32_768, 8192).is_ok() && check(16_384, 16_384).is_ok());
    assert!(check(32_769, 1).unwrap_err().contains("32768 pixels a side"));
    assert!(check(16_385, 16_384).unwrap_err().contains("16384 x 16384"));
}
