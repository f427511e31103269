use crate::document::Resources;
use crate::pipeline::Jobs;
use crate::plan::Picture;

/// A photo, with the means to look at it. Whatever takes one may wait for the disk and the device.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub picture: &'a Picture,
    pub resources: &'a Resources,
    pub jobs: &'a Jobs,
}
