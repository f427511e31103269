//! The download, against a server of the test's own, and selections in a sidecar and on the clipboard.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::thread::JoinHandle;

use sha2::{Digest, Sha256};

use super::download::KnownFile;
use super::*;
use crate::document::Clip;
use crate::filters::mask::Matte;
use crate::filters::{Registry, Value};
use crate::plan::Size;
use crate::recipe::{RecipeFile, Scope, Sidecar, Snapshot};
use crate::testing::{Pixels, engine, export, masked, try_answered};

const LENGTH: usize = 300_000;

#[derive(Clone, Copy)]
enum Reply {
    Rest,
    /// The connection drops after this many bytes.
    Cut(usize),
    IgnoreRange,
    Flipped,
    LoginPage,
    NotFound,
}

fn content() -> Vec<u8> {
    (0..LENGTH).map(|index| (index * 7 + index / 251) as u8).collect()
}

/// Answers one request with each reply. The thread returns the byte that each request started from.
fn serve(replies: Vec<Reply>) -> (String, JoinHandle<Vec<usize>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/model", listener.local_addr().unwrap());
    let answer = move |reply: Reply| {
        let (mut stream, _) = listener.accept().unwrap();
        let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let ranges: Vec<usize> = head
            .filter_map(|line| line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok())
            .collect();
        let rest = content().split_off(ranges[0]);
        let (status, length, body) = match reply {
            Reply::Rest => (206, rest.len(), rest),
            Reply::Cut(count) => (206, rest.len(), rest[..count].to_vec()),
            Reply::IgnoreRange => (200, LENGTH, content()),
            Reply::Flipped => (206, rest.len(), rest.iter().map(|byte| !byte).collect()),
            Reply::LoginPage => (200, 6, b"<html>".to_vec()),
            Reply::NotFound => (404, 0, Vec::new()),
        };
        // A client that has cancelled no longer reads.
        let _ = write!(stream, "HTTP/1.1 {status} \r\nContent-Length: {length}\r\n\r\n")
            .and_then(|()| stream.write_all(&body));
        ranges[0]
    };
    (address, std::thread::spawn(move || replies.into_iter().map(answer).collect()))
}

/// It cancels once `cancel_at` bytes have come.
fn fetch(address: &str, to: &Path, cancel_at: u64) -> Result<(), DownloadError> {
    let sha256: String = Sha256::digest(content()).iter().map(|byte| format!("{byte:02x}")).collect();
    let file = KnownFile { name: "model", folder: "", bytes: LENGTH as u64, sha256: &sha256 };
    let cancel = AtomicBool::new(false);
    file.download(address, to, &cancel, |bytes| cancel.store(bytes >= cancel_at, Ordering::Relaxed))
}

#[test]
fn a_download_goes_on_after_a_dropped_connection_and_after_a_cancel() {
    let folder = tempfile::tempdir().unwrap();
    let to = folder.path().join("new/model.safetensors");
    let (address, server) = serve(vec![Reply::Cut(1000), Reply::Rest, Reply::Rest]);
    assert!(matches!(fetch(&address, &to, u64::MAX), Err(DownloadError::Network { .. })));
    assert!(matches!(fetch(&address, &to, 100_000), Err(DownloadError::Cancelled)) && !to.exists());
    fetch(&address, &to, u64::MAX).unwrap();
    assert!(std::fs::read(&to).unwrap() == content() && !to.with_extension("part").exists());
    assert!(matches!(server.join().unwrap()[..], [0, 1000, 100_000..LENGTH]));
}

#[test]
fn after_any_fault_there_is_no_model_and_the_next_try_succeeds() {
    for (fault, words) in [
        (Reply::Flipped, "SHA-256"),
        (Reply::LoginPage, "SHA-256"),
        (Reply::NotFound, "404"),
        (Reply::Cut(5), "cannot fetch"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let to = folder.path().join("model.safetensors");
        let (address, _server) = serve(vec![fault, Reply::IgnoreRange]);
        let problem = fetch(&address, &to, u64::MAX).unwrap_err().to_string();
        assert!(problem.contains(words) && !to.exists(), "{problem}");
        fetch(&address, &to, u64::MAX).unwrap();
        assert!(std::fs::read(&to).unwrap() == content());
    }
}

#[test]
fn two_downloads_do_not_write_one_file() {
    let folder = tempfile::tempdir().unwrap();
    let other = std::fs::File::create(folder.path().join("model.part")).unwrap();
    other.lock().unwrap();
    assert!(matches!(fetch("", &folder.path().join("model.safetensors"), 0), Err(DownloadError::Busy)));
}

/// An adjustment of two steps, with the sky that the model might have found in this photo.
fn with_sky(photo: &Pixels) -> Edit {
    let mut edit = masked(photo.edit(&["exposure:ev=-1", "saturation:saturation=40"]), 0, &["sky"]);
    let matte =
        Matte { size: Size::new(30, 20), cover: (0..600).map(|index| if index < 240 { 255 } else { 0 }).collect() };
    let picture = edit.picture.clone();
    edit.recipe.change_mask(0, |mask| {
        mask.name = Some("Sky".to_owned());
        let found_for = answers::found_for(&mask.parts[0], &picture);
        mask.parts[0].values.set_answer(matte.to_answer(), found_for);
    });
    edit.recipe.steps[1].mask = edit.recipe.steps[0].mask.clone();
    edit
}

fn reread(bytes: &[u8]) -> Sidecar {
    let scope = Scope { folder: Path::new(""), registry: &Registry::default() };
    Sidecar::read(RecipeFile::parse(bytes).unwrap().into_fields(false), scope).unwrap()
}

#[test]
fn a_selection_stands_once_in_its_sidecar_and_renders_the_same_without_the_model() {
    let photo = Pixels::photo(90, 60, 1);
    let edit = with_sky(&photo);
    let mut sidecar = Sidecar::default();
    sidecar.main.recipe = Some(edit.recipe.clone());
    sidecar.main.snapshots.push(Snapshot::new("Then".to_owned(), edit.recipe.clone()));
    let text = String::from_utf8(sidecar.to_json(Path::new(""))).unwrap();
    let matte = edit.recipe.steps[0].mask.as_ref().unwrap().parts[0].values.answer("matte").unwrap();
    assert_eq!([text.matches(matte.packed().unwrap()).count(), text.matches(matte.hash()).count()], [1, 5]);

    let mut read = reread(text.as_bytes());
    assert_eq!(read.main, sidecar.main);
    let (opened, _) = try_answered(Edit::new(photo.picture(), read.main.recipe.clone().unwrap())).unwrap();
    let engine = &mut engine();
    let result = export(engine, &opened);
    assert!(result == export(engine, &edit) && result.at(5, 5) != photo.at(5, 5));

    // A damaged one is not trusted, and one that nothing names any more is not kept.
    let damaged = reread(text.replace(matte.packed().unwrap(), "eJw=").as_bytes()).main.recipe.unwrap();
    assert!(try_answered(Edit::new(photo.picture(), damaged)).is_err());
    read.main = Default::default();
    assert!(reread(&read.to_json(Path::new(""))).answers.is_empty());
}

#[test]
fn another_photo_never_gets_this_ones_selection() {
    let edit = with_sky(&Pixels::photo(90, 60, 1));
    let other = Pixels::photo(90, 60, 2).picture();
    let pasted = Clip::of_look(&edit.recipe).paste(&Recipe::default(), other.size(), false);
    assert_eq!(pasted.adjustments()[0].steps.len(), 2);
    assert!(
        pasted
            .steps
            .iter()
            .flat_map(Step::all_values)
            .flat_map(|values| values.answers())
            .all(|answer| answer.packed().is_none())
    );
    for recipe in [pasted, edit.recipe] {
        assert!(
            try_answered(Edit::new(other.clone(), recipe)).is_err_and(|problem| problem.contains("needs the model"))
        );
    }
}

#[test]
#[ignore = "needs DARKSLIDE_MODEL"]
fn model_finds_the_sky_in_each_photo_that_it_is_pasted_on_however_that_is_turned() {
    let resources = crate::document::Resources::default();
    resources.selector().configure(&UserDirs::default(), Some(std::env::var_os("DARKSLIDE_MODEL").unwrap().into()));
    let jobs = pipeline::Jobs::on(engine());
    let landscape = crate::plan::Picture::new(crate::document::sample(Size::new(600, 400)));
    let engine = &mut engine();
    let on_its_side =
        export(engine, &Edit::new(landscape.clone(), crate::testing::recipe(&["orient:turn=270"]))).picture();
    let mut adjustment = with_sky(&Pixels::photo(9, 9, 1)).recipe;
    adjustment.steps[0].set("ev", Value::Number(-3.0)).unwrap();
    for (picture, steps) in [(landscape, &[][..]), (on_its_side, &["orient:turn=90"][..])] {
        let plain = Edit::new(picture.clone(), crate::testing::recipe(steps));
        let mut edit =
            Edit::new(picture.clone(), Clip::of_look(&adjustment).paste(&plain.recipe, picture.size(), false));
        crate::document::answers::complete(&mut edit, &resources, &jobs).unwrap();
        let [before, after] = [&plain, &edit].map(|edit| export(engine, edit));
        let change = |x: i32, y: i32| after.at(x, y)[1] / before.at(x, y)[1];
        assert!(
            change(100, 30) < 0.6 && change(500, 60) < 0.6 && change(300, 250) > 0.99 && change(300, 380) > 0.99,
            "{steps:?}"
        );
        assert_eq!(edit.recipe.adjustments().len(), 1);
    }
}
