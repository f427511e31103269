//! Runs the program in a folder of its own.

// Each file of tests uses a part of this.
#![allow(dead_code)]

use std::path::PathBuf;
use std::process::Command;

use image::{Rgb, RgbImage};
use serde_json::Value as Json;

pub struct Folder(pub tempfile::TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.err);
        assert!(words.iter().all(|word| self.err.contains(word)) && !self.err.contains("panicked"), "{}", self.err);
        assert_eq!(self.out, "");
    }

    #[track_caller]
    pub fn json(self) -> Json {
        serde_json::from_str(&self.succeeds().out).unwrap()
    }
}

impl Folder {
    /// With the photo `in.png` in it.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        RgbImage::from_fn(64, 48, |x, y| Rgb([4 * x as u8, 5 * y as u8, (x * y) as u8]))
            .save(folder.path("in.png"))
            .unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into())
            .collect();
        names.sort();
        names
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn image(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.run_with(line, |_| {})
    }

    /// `DARKSLIDE_BINARY` lets the tests run on a machine that did not build them.
    pub fn run_with(&self, line: &str, prepare: impl FnOnce(&mut Command)) -> Outcome {
        let mut command =
            Command::new(std::env::var_os("DARKSLIDE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_darkslide").into()));
        // The user's own kernels stay out of it.
        prepare(
            command.args(line.split_whitespace()).current_dir(self.0.path()).env("XDG_DATA_HOME", self.path("data")),
        );
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { status: output.status.code(), out, err }
    }
}
