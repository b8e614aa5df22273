//! Compiles `src/toolkit/` (the ready-made visitors and tools) outside the crate, to prove that the
//! toolkit uses only the public API.
#![allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "the test is that the toolkit compiles, so most of it is never called"
)]

#[path = "../src/toolkit/mod.rs"]
mod toolkit;

use osgish_core::{Scene, Shape};

/// Replaces the crate's private modules, so that paths in the toolkit such as `crate::scene::Scene`
/// resolve to public exports only.
mod public_api {
    pub use osgish_core::*;
}

use public_api as animation;
use public_api as camera;
use public_api as error;
use public_api as geometry;
use public_api as id;
use public_api as mask;
use public_api as material;
use public_api as math;
use public_api as node;
use public_api as scene;
use public_api as traversal;
use public_api as visit;

#[test]
fn the_toolkit_needs_only_the_public_api() {
    let mut statistics = toolkit::Statistics::default();
    Scene::with_root(Shape::cuboid([1.0; 3]).build().unwrap()).accept(&mut statistics);
    assert_eq!(statistics.triangles(), 12);
}
