//! The manipulators that pass through everything: OSG's `StandardManipulator` and its kin.
//!
//! `orbit.rs` circles a centre, which `terrain.rs` keeps on the ground; `first_person.rs` looks
//! about, and `flight.rs` flies. They share `drag.rs`, `horizon.rs` and `home.rs`.

mod drag;
mod first_person;
mod flight;
mod home;
mod horizon;
mod orbit;
mod terrain;

pub use first_person::FirstPersonManipulator;
pub use flight::FlightManipulator;
pub use orbit::{OrbitManipulator, OrbitStyle};
