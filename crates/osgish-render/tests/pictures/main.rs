//! What the pictures show, pixel by pixel.

mod drives;
mod rays;
mod terrain;
