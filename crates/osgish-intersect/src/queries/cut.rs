use std::collections::BTreeSet;

use nalgebra::Point3;
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeId, NodePath, Plane, Polytope, Scene};

use super::select::{ClippedPolygon, clip_to_polytope, edge_plane_intersection};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;

/// An unbroken line in which a plane cuts one instance of a drawable.
#[derive(Clone, Debug, PartialEq)]
pub struct Polyline {
    points: Vec<Point3<f64>>,
    path: PathKey,
}

impl Polyline {
    /// Two or more, in the world. A loop ends with its first point again.
    #[doc(alias = "polyline")]
    pub fn points(&self) -> &[Point3<f64>] {
        &self.points
    }

    /// Whether it is a loop.
    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// The drawable that was cut.
    pub fn drawable(&self) -> NodeId {
        self.path.bottom()
    }

    /// The way down to the instance, or `None` once one of its links has been undone.
    #[doc(alias = "nodePath")]
    pub fn path(&self, scene: &Scene) -> Option<NodePath> {
        self.path.resolve(scene)
    }
}

impl Query<'_> {
    /// The lines in which a plane meets the triangles within a region, in the order of traversal.
    /// A triangle that lies in the plane adds nothing.
    ///
    /// ```
    /// # use osgish_core::{Plane, Polytope, Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
    /// let level = Plane::new([0.0, 0.0, 0.5], [0.0, 0.0, 1.0]).expect("it has a normal");
    /// let contours = Query::new(&scene).cut(level, &Polytope::default());
    /// assert!(contours.len() == 1 && contours[0].is_closed());
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "PlaneIntersector")]
    pub fn cut(&self, plane: Plane, region: &Polytope) -> Vec<Polyline> {
        let mut cutter = Cutter {
            plane,
            region,
            instances: Vec::new(),
        };
        self.intersect(&mut cutter);
        let mut instances = cutter.instances;
        let rank = PathKey::walk_ranks(&mut instances.iter().map(|(path, _)| path), self.scene());
        instances.sort_by_cached_key(|(path, _)| rank(path));
        let polylines = instances.into_iter().flat_map(|(path, pieces)| {
            let polyline = move |points| Polyline {
                points,
                path: path.clone(),
            };
            pieces.join().into_iter().map(polyline)
        });
        polylines.collect()
    }
}

struct Cutter<'a> {
    plane: Plane,
    region: &'a Polytope,
    instances: Vec<(PathKey, Pieces)>,
}

/// Whether a cut could find anything in a box.
pub(crate) fn may_cut(plane: &Plane, region: &Polytope, bounds: &BoundingBox) -> bool {
    let [least, greatest] = plane.distances(bounds);
    least <= 0.0 && greatest >= 0.0 && region.may_touch(bounds)
}

impl Intersector for Cutter<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        may_cut(&self.plane, self.region, bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let sides = candidate
            .corners
            .map(|corner| (corner, self.plane.distance(corner)));
        let on_plane = sides.iter().filter(|side| side.1 == 0.0).map(|side| side.0);
        let crossings =
            (0..3).filter_map(|i| edge_plane_intersection(sides[i], sides[(i + 1) % 3]));
        let mut ends: ClippedPolygon = on_plane.chain(crossings).collect();
        // So that an edge in the plane is clipped alike from both its triangles.
        ends.sort_by_key(|&end| End::at(end));
        if ends.len() == 2
            && let [a, b] = clip_to_polytope(&ends, self.region)[..]
        {
            let path = candidate.instance.path;
            if self.instances.last().is_none_or(|(last, _)| last != path) {
                self.instances.push((path.clone(), Pieces::default()));
            }
            let (_, pieces) = self.instances.last_mut().expect("there is one by now");
            pieces.add(End::at(a), End::at(b));
        }
        Flow::Continue
    }
}

/// A point by its bits. Joining goes by position, since many meshes repeat a vertex for each face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct End([u64; 3]);

/// Each piece from both its ends. One that two triangles have in common is here once.
#[derive(Default)]
struct Pieces(BTreeSet<(End, End)>);

impl End {
    fn at(point: Point3<f64>) -> Self {
        // Adding 0 clears a minus zero.
        Self(<[f64; 3]>::from(point).map(|x| (x + 0.0).to_bits()))
    }
}

impl Pieces {
    fn add(&mut self, a: End, b: End) {
        if a != b {
            self.0.extend([(a, b), (b, a)]);
        }
    }

    /// The other ends of the pieces at a point.
    fn onward(&self, from: End) -> impl Iterator<Item = End> {
        let pieces = self
            .0
            .range((from, End([0; 3]))..=(from, End([u64::MAX; 3])));
        pieces.map(|&(_, to)| to)
    }

    /// The open lines, each from one of its ends, and then the loops that are left.
    fn join(mut self) -> Vec<Vec<Point3<f64>>> {
        let mut starts = Vec::from_iter(self.0.iter().map(|&(from, _)| from));
        starts.dedup();
        let mut lines = Vec::new();
        for &start in &starts {
            if self.onward(start).count() % 2 == 1 {
                lines.push(self.take_line(start));
            }
        }
        while let Some(&(start, _)) = self.0.first() {
            lines.push(self.take_line(start));
        }
        lines
    }

    fn take_line(&mut self, start: End) -> Vec<Point3<f64>> {
        let ends = std::iter::successors(Some(start), |&from| {
            let to = self.onward(from).next()?;
            self.0.remove(&(from, to));
            self.0.remove(&(to, from));
            Some(to)
        });
        ends.map(|end| end.0.map(f64::from_bits).into()).collect()
    }
}
