//! The step that stores the choice of a RAW's embedded preview. The edit is then given that picture, so no pixel is
//! changed here.

use crate::filters::{Context, Filter, KnownAnswer, Role, Values, grey};
use crate::plan::{Graph, Image};

pub static FILTER: Filter = Filter {
    name: "embedded-preview",
    title: "Embedded preview",
    help: "Edits the largest picture that the camera stored in a RAW file, in place of a development. It acts wherever \
           it stands, and only on a RAW photo.",
    params: &[],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer { settings: "", input: &[grey(0.25)], expected: &[grey(0.25)] };

fn build(_: &mut Graph, image: Image, _: &Values, context: &Context<'_>) -> Result<Image, String> {
    // An edit gets the sensor's data only if the preview could not be had.
    if context.photo.is_raw() {
        context.photo.preview()?;
    }
    Ok(image)
}
