use std::path::{Path, PathBuf};

use super::case::Expected;
use super::*;
use crate::plan::{Fusion, StageWork, lower};
use crate::testing::engine;

/// Each file under `folder`, with its text.
fn kernel_files(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(kernel_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            files.push((path.clone(), std::fs::read_to_string(path).unwrap()));
        }
    }
    files
}

fn words(text: &str) -> Vec<&str> {
    let code = text.lines().map(|line| line.split("//").next().unwrap());
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
        .collect()
}

#[test]
fn every_kernel_and_every_file_of_kernels_is_reached() {
    let mut programs = Vec::new();
    for cpu in [true, false] {
        let shapes = Shapes { cpu, nvidia: false, max_group: 256, local_bytes: 48 << 10 };
        for case in cases(Extent::Full, shapes).unwrap() {
            for stage in lower(&case.plan(shapes).unwrap(), Fusion::BetweenSteps, None) {
                if let StageWork::Run(text) = stage.task {
                    programs.push(text);
                }
            }
        }
    }
    let mut missed = Vec::new();
    // The clock's check runs the plain copy.
    for (path, text) in kernel_files(Path::new("kernels")).iter().filter(|(path, _)| !path.ends_with("kernels/copy.cl"))
    {
        let users: Vec<_> = programs.iter().filter(|program| program.source.contains(text)).collect();
        if users.is_empty() {
            missed.push(path.display().to_string());
        }
        for pair in words(text).windows(2).filter(|pair| pair[0] == "KERNEL" && pair[1] != "__kernel") {
            if !users.iter().any(|program| program.entries.contains(&pair[1])) {
                missed.push(format!("{} in {}", pair[1], path.display()));
            }
        }
    }
    assert!(
        missed.is_empty(),
        "The self-test does not reach {missed:#?}. It finds by itself what a filter's known step reaches with one \
         parameter moved. For anything else, add an edit that reaches it to `candidates` in \
         src/pipeline/self_test/derived.rs, or one with its answer to `cases` in known.rs."
    );
}

#[test]
fn no_kernel_uses_the_vectors_whose_mistakes_are_only_noted() {
    let unused = vectors::elements(Extent::Full, true).filter(|element| !element.is_used());
    let types: Vec<String> = unused.flat_map(|element| [3, 4, 8, 16].map(|n| format!("{}{n}", element.name))).collect();
    assert!(types.iter().any(|name| name == "long4"));
    for (path, text) in kernel_files(Path::new("kernels")) {
        assert!(!words(&text).iter().any(|word| types.iter().any(|name| name == word)), "{}", path.display());
    }
}

/// The self-test only notes a small error, and these tests must not.
#[test]
fn every_known_answer_is_met_within_its_own_tolerance() {
    let engines = &mut Engines::on(engine().device()).unwrap();
    for case in known::cases(Extent::Full).unwrap() {
        let Check { failures, notes, .. } = case.check(engines);
        assert_eq!([failures, notes].concat(), [""; 0], "{}", case.name);
    }
}

#[test]
fn wrong_pixels_fail_a_case_by_its_known_answer_and_by_an_unoptimized_build() {
    let engines = &mut Engines::on(engine().device()).unwrap();
    let known = known::cases(Extent::Quick).unwrap().into_iter().find(|case| case.name == "filter exposure").unwrap();
    let mut got = known.pixels(&mut engines.usual).unwrap();
    let compared = Case { expected: Expected::AsUnoptimized, ..known.clone() };
    for case in [&known, &compared] {
        assert_eq!(case.judge(&got, engines).failures, [""; 0]);
    }
    got[0][1] += 1e-4;
    let check = known.judge(&got, engines);
    assert!(check.failures.is_empty() && check.notes[0].contains("too little to see"), "{:?}", check.failures);
    got[0][1] += 1e-2;
    for case in [&known, &compared] {
        let failures = case.judge(&got, engines).failures;
        assert!(failures.len() == 1 && failures[0].starts_with("pixel 0 is"), "{failures:?}");
    }
}
