//! What to compile, and the plainer ways to compile it where a compiler crashes.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Device;

/// `-w`, because some drivers print warnings on the user's terminal.
const OPTIONS: &str = "-cl-std=CL1.2 -w";
const UNOPTIMIZED_OPTIONS: &str = "-cl-std=CL1.2 -w -cl-opt-disable";
/// The Oclgrind simulator cannot interpret the intrinsics that optimizing and `restrict` leave behind.
const SIMULATOR_OPTIONS: &str = "-cl-std=CL1.2 -w -cl-opt-disable -Drestrict=";
/// llvmpipe works out an exact `fma` with integers, which makes kernels about 30 times as slow.
const LLVMPIPE_OPTIONS: &str = "-cl-std=CL1.2 -w -Dfma=mad";

/// The hints in kernels, and what stands for each in a build without them. No line's number changes.
const HINTS: [(&str, &str); 5] = [
    ("_Pragma(\"unroll\")", ""),
    ("#pragma unroll", "// unroll"),
    ("_Pragma(\"clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)\")", ""),
    ("_Pragma(\"ivdep\")", ""),
    // Intel's compiler does not vectorize across work items in a kernel that says it is made of vectors already.
    ("__kernel __attribute__((reqd", "__kernel __attribute__((vec_type_hint(float4))) __attribute__((reqd"),
];

#[derive(Clone)]
pub struct ProgramSource {
    /// What messages call it.
    pub name: String,
    pub text: String,
    pub kernels: Vec<&'static str>,
    pub empty_launch: Option<EmptyLaunch>,
    /// Other programs can do its work, sooner than a plainer build of it would.
    pub is_fused: bool,
    /// False if it is the driver's compiler that is being tested.
    pub uses_stored_binary: bool,
}

impl ProgramSource {
    pub fn new(name: &str, text: &str, kernels: &[&'static str]) -> Self {
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            kernels: kernels.to_vec(),
            empty_launch: None,
            is_fused: false,
            uses_stored_binary: true,
        }
    }

    /// In the order in which they are tried.
    pub(super) fn styles(&self) -> &'static [Style] {
        if self.is_fused { &[Style::Usual] } else { &[Style::Usual, Style::WithoutHints, Style::Unoptimized] }
    }

    pub(super) fn text_in(&self, style: Style) -> Cow<'_, str> {
        if style == Style::Usual {
            return Cow::Borrowed(&self.text);
        }
        Cow::Owned(HINTS.iter().fold(self.text.clone(), |text, (hint, plain)| text.replace(hint, plain)))
    }
}

/// A launch of one work-group that computes nothing. Many drivers finish compiling only at a kernel's first launch.
#[derive(Clone, Serialize, Deserialize)]
pub struct EmptyLaunch {
    pub group: [usize; 2],
    pub arguments: Vec<BlankArgument>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum BlankArgument {
    /// A small one, full of zeros.
    Buffer,
    Value(Vec<u8>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Usual,
    WithoutHints,
    Unoptimized,
}

impl Style {
    pub fn options(self, device: &Device) -> &'static str {
        if device.platform == "Oclgrind" {
            SIMULATOR_OPTIONS
        } else if self == Self::Unoptimized || !device.optimizes {
            UNOPTIMIZED_OPTIONS
        } else if device.is_llvmpipe() {
            LLVMPIPE_OPTIONS
        } else {
            OPTIONS
        }
    }

    /// It follows the word "built".
    pub fn description(self) -> &'static str {
        match self {
            Self::Usual => "as usual",
            Self::WithoutHints => "without unrolling or vectorizing",
            Self::Unoptimized => "without optimization",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_build_has_none_of_the_preludes_hints_and_all_of_its_lines() {
        let source = ProgramSource::new("prelude", include_str!("../../kernels/plan/prelude.cl"), &[]);
        let plain = source.text_in(Style::WithoutHints);
        assert!(source.text.contains("_Pragma") && !plain.contains("_Pragma") && plain.contains("vec_type_hint"));
        assert_eq!(plain.lines().count(), source.text.lines().count());
    }
}
