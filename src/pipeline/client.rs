//! Whom a render is for. The queue and the cache both go by this.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Client {
    View(ViewId),
    Job(JobId),
}

impl Client {
    pub fn is_view(self) -> bool {
        matches!(self, Self::View(_))
    }
}

/// One place on screen that shows a photo. There may be any number, and each may show another photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewId(pub u32);

impl ViewId {
    /// The edit on the canvas.
    pub const CANVAS: Self = Self(0);
    /// What the canvas compares the edit with.
    pub const BEFORE: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JobId(pub u64);
