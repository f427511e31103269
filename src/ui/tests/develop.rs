//! The basic controls and the canvas tools.
