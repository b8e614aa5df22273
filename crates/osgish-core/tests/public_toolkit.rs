//! The toolkit, compiled outside the crate: it builds only if the public API is enough to write it.
#![allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "little of it is called here"
)]

#[path = "../src/toolkit/mod.rs"]
mod toolkit;

use osgish_core::*;

#[test]
fn the_toolkit_needs_only_the_public_api() {
    let mut statistics = toolkit::Statistics::default();
    Scene::with_root(Shape::cuboid([1.0; 3]).build().unwrap()).accept(&mut statistics);
    assert_eq!(statistics.triangles(), 12);
}
