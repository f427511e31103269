//! Darkslide, a photo editor whose filters run as OpenCL kernels.

pub mod io;
