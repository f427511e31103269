//! What a kernel's shape may depend on.

/// A device's limits, as far as they decide kernel shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shapes {
    /// CPU devices want one work item that loops over a tile, which their compilers vectorize.
    pub cpu: bool,
    /// NVIDIA documents the accuracy of its fast logarithm and exponential. OpenCL does not.
    pub nvidia: bool,
    pub max_group: i32,
    pub local_bytes: i32,
}

/// One work-group: its work items, and the output pixels that they compute together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub group: [i32; 2],
    pub tile: [i32; 2],
    /// Tiles start at multiples of their size, not at the corner of the region.
    pub aligned: bool,
}

impl Shape {
    pub const fn new(group: [i32; 2], tile: [i32; 2]) -> Self {
        Self { group, tile, aligned: false }
    }

    /// A group whose work items compute `each` pixels.
    pub const fn each(group: [i32; 2], each: [i32; 2]) -> Self {
        Self::new(group, [group[0] * each[0], group[1] * each[1]])
    }
}

impl Shapes {
    /// `wanted` (powers of two), halved until the device can run it.
    pub fn group(self, wanted: [i32; 2]) -> [i32; 2] {
        let [mut width, mut height] = wanted;
        while width * height > self.max_group {
            if height > 1 { height /= 2 } else { width /= 2 }
        }
        [width, height]
    }

    /// For an `EACH_PIXEL` kernel that does not read along its rows.
    pub fn square(self) -> Shape {
        if self.cpu { Shape::new([1, 1], [64, 64]) } else { Shape::each(self.group([16, 16]), [1, 1]) }
    }

    /// The shape for a kernel written with `EACH_PIXEL`.
    pub fn each_pixel(self) -> Shape {
        if self.cpu { Shape::new([1, 1], [2048, 8]) } else { Shape::each(self.group([128, 2]), [1, 1]) }
    }
}
