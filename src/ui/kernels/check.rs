//! The Check button's test of a user's kernel, and its verdict in words.

use crate::pipeline::{Edit, Jobs, Verdict};

/// Waits for the device. Either result is a message for the user.
pub fn check_step(edit: Edit, index: usize, jobs: &Jobs) -> Result<String, String> {
    let title = edit.recipe.steps[index].title().to_owned();
    let verdict = jobs.run(Default::default(), move |engine, watch| engine.check_kernel(&edit, index, watch));
    let Verdict { torn, compared, non_finite } = verdict.map_err(|error| error.to_string())?;
    let mut faults = Vec::new();
    if torn > 0 {
        faults
            .push(format!("{torn} of {compared} pixels differ between whole and tiled, so it reads beyond its reach."));
    }
    if non_finite > 0 {
        faults.push(format!("{non_finite} pixels are NaN or infinite."));
    }
    if faults.is_empty() {
        Ok(format!("{title} passes: tiled equals whole, and every result is finite."))
    } else {
        Err(format!("{title}: {}", faults.join(" ")))
    }
}
