//! Sharing a scene and a query between threads.

use osgish_intersect::{HitLimit, IntersectVisitor, LineSegment, Query};
use osgish_manip::*;

use crate::{floor, scene_of};

/// Compiles only if the value's type is `Send` and `Sync`.
fn assert_send_and_sync<T: Send + Sync>(_: &T) {}

#[test]
fn threads_can_share_a_scene_whose_bvhs_are_not_built_yet() {
    let scene = scene_of([floor(0.0), floor(8.0)]);
    let query = Query::new(&scene);
    assert_send_and_sync(&scene);
    assert_send_and_sync(&query);
    assert_send_and_sync(&IntersectVisitor::new());

    let down = LineSegment::new([1.0, 2.0, 9.0], [1.0, 2.0, -9.0]);
    let run_queries = || {
        let mut drive = DriveManipulator::default();
        assert_send_and_sync(&drive);
        drive.home(&query);
        assert_eq!(drive.pose().translation.z, 1.5);

        let batch = query.batch(&[down], HitLimit::All);
        assert_send_and_sync(&batch);
        assert_eq!(batch.hits(0).len(), 2);
    };

    // The scope joins every thread, and panics if any of them has panicked.
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(run_queries);
        }
    });
}
