//! The toolkit, compiled outside the crate: it builds only if the public API is enough to write it.
#![allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "little of it is called here"
)]

#[path = "../src/toolkit/mod.rs"]
mod toolkit;

use osgish_core::{Scene, Shape};

/// Stands in for the crate's private modules, so that the toolkit's `crate::scene::Scene` and
/// similar paths resolve to the public exports alone.
mod public_api {
    pub use osgish_core::*;
}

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
