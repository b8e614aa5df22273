//! Tests that render images and plots, and check their pixels.

mod drives;
mod outliers;
mod raycast;
mod terrain;
