use osgish_intersect::{HitLimit, IntersectVisitor, LineSegment, Query};
use osgish_manip::*;

use crate::{floor, scene_of};

fn shareable<T: Send + Sync>(value: T) -> T {
    value
}

#[test]
fn threads_can_share_a_scene_whose_trees_are_yet_to_be_built() {
    let scene = shareable(scene_of([floor(0.0), floor(8.0)]));
    let query = shareable(Query::new(&scene));
    let down = LineSegment::new([1.0, 2.0, 9.0], [1.0, 2.0, -9.0]);
    let work = || {
        let mut drive = shareable((DriveManipulator::default(), IntersectVisitor::new())).0;
        drive.home(&query);
        (
            drive.pose().translation.z,
            shareable(query.batch(&[down], HitLimit::All)).hits(0).len(),
        )
    };
    let found = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(work))
            .map(|t| t.join().unwrap())
    });
    assert_eq!(found, [(1.5, 2); 4]);
}
