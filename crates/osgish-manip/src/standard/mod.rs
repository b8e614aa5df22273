//! OSG's `StandardManipulator` family. These camera manipulators have no collision detection, so
//! the camera passes through obstacles.
//!
//! | file | contents |
//! | --- | --- |
//! | `orbit.rs` | the trackball, orbit and terrain manipulators |
//! | `terrain.rs` | how the terrain manipulator keeps the centre of its orbit on the ground |
//! | `first_person.rs` | the first-person manipulator |
//! | `flight.rs` | the flight manipulator |
//! | `node_tracker.rs` | the manipulator that orbits a moving node |
//! | `drag.rs` | dragging with the pointer, and motion that continues after the release |
//! | `horizon.rs` | rotations that keep the horizon level |
//! | `home.rs` | the default home (starting) position |

mod drag;
mod first_person;
mod flight;
mod home;
mod horizon;
mod node_tracker;
mod orbit;
mod terrain;

pub use first_person::FirstPersonManipulator;
pub use flight::FlightManipulator;
pub use node_tracker::{NodeTrackerManipulator, RotationMode, TrackerMode};
pub use orbit::{OrbitManipulator, OrbitStyle};
