use super::*;
use crate::gpu::Site;
use crate::io::Depth;
use crate::plan::OutputTarget;
use crate::testing::{Pixels, engine, export_as};

/// Work that reaches every kind of call: a pan that copies, a whole-image pass, tables and an export.
fn exercise(engine: &mut Engine, edit: &Edit) -> Result<Vec<u8>, crate::pipeline::Error> {
    let mut pixels = Vec::new();
    for x in [40.0, 50.0] {
        let frame = engine.preview(&request(edit, 48, 32, actual_size(x, 30.0)), 0, &Watch::NONE)?;
        pixels.extend(engine.pixels(&frame));
    }
    pixels.extend(export_as(engine, edit, OutputTarget::rgba(Depth::U16))?.0.samples.bytes());
    Ok(pixels)
}

fn edit() -> Edit {
    Pixels::photo(96, 64, 1).edit(&["canny:sigma=1"])
}

fn unfused() -> Engine {
    let mut engine = engine();
    engine.fusion = false;
    engine
}

#[test]
fn one_failure_at_any_call_is_recovered_from() {
    let (edit, counted) = (edit(), &mut unfused());
    // A process's first use of a program makes calls that later ones do not.
    exercise(&mut unfused(), &edit).unwrap();
    let sites = [Site::Allocate, Site::Build, Site::Command];
    sites.into_iter().for_each(|site| counted.gpu.faults().inject(site, 0..0));
    let expected = exercise(counted, &edit).unwrap();
    for site in sites {
        let calls = counted.gpu.faults().calls(site);
        assert!(calls > 5, "{site:?}");
        for call in 0..calls {
            let engine = &mut unfused();
            engine.gpu.faults().inject(site, call..call + 1);
            assert!(exercise(engine, &edit).unwrap() == expected, "{site:?} {call}");
            assert!(engine.gpu.faults().calls(site) > call, "{site:?} {call} was not reached");
        }
    }
}

#[test]
fn a_lasting_failure_is_a_message_and_the_engine_works_again_after_it() {
    let edit = edit();
    let expected = exercise(&mut unfused(), &edit).unwrap();
    for (site, words) in
        [(Site::Allocate, "out of memory"), (Site::Build, "could not compile"), (Site::Command, "failed to")]
    {
        for first in [0, 2, 5] {
            let engine = &mut unfused();
            engine.gpu.faults().inject(site, first..usize::MAX);
            let message = exercise(engine, &edit).unwrap_err().to_string();
            assert!(message.contains(words) && message.contains(&engine.device().name), "{message}");
            engine.gpu.faults().inject(site, 0..0);
            assert!(exercise(engine, &edit).unwrap() == expected, "{site:?} from {first}");
        }
    }
}
