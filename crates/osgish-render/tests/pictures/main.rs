//! What the pictures show, pixel by pixel.

mod drives;
mod outliers;
mod raycast;
mod terrain;
