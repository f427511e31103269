mod canny;
mod convolve;
mod luma_levels;
mod noise;
mod tone_curves;
