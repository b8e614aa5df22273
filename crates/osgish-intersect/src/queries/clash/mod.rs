//! Tests one object against another: whether they touch, where they touch, and how far apart they
//! are.
//!
//! [`pairs`] finds the pairs of instances that are near each other, and `blas/dual/` finds the
//! pairs of triangles in each.

mod pairs;

use std::cmp::Ordering;

use osgish_core::internal::PathKey;

use crate::hit::Hit;
use crate::intersector::Candidate;
use crate::query::Query;
use crate::triangle::separation::Separation;
use pairs::for_each_near_pair;

/// The limit on the distance that ends a search.
const STOP: f64 = -1.0;

/// A place where two objects touch or come closest: a point on a triangle of each.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Collision", alias = "ClosestPoints")]
pub struct Clash {
    hits: [Hit; 2],
    distance: f64,
}

impl Clash {
    /// Returns the point on the query whose method was called. The hit's ratio is 0.
    pub fn hit(&self) -> &Hit {
        &self.hits[0]
    }

    /// Returns the point on the other query. Its [path](Hit::path) is in that query's scene.
    pub fn other_hit(&self) -> &Hit {
        &self.hits[1]
    }

    /// Returns the distance between the two points. If the objects touch, it is exactly 0 and the
    /// points are equal.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    fn new([first, second]: [&Candidate<'_>; 2], separation: Separation) -> Self {
        let [point, other_point] = separation.points;
        Self {
            hits: [first.hit(0.0, point), second.hit(0.0, other_point)],
            distance: separation.distance,
        }
    }

    /// Returns whether a pair of triangles comes before this clash in the order of [`sort`].
    fn loses_to(&self, triangles: [&Candidate<'_>; 2], distance: f64) -> bool {
        let by_path = |side: usize| {
            let scene = triangles[side].drawable().scene();
            let path = triangles[side].path_key();
            path.walk_order(&self.hits[side].path, scene)
        };
        let by_index = |side: usize| triangles[side].primitive.cmp(&self.hits[side].primitive);
        let by_triangles = || {
            by_path(0)
                .then(by_path(1))
                .then(by_index(0))
                .then(by_index(1))
        };
        distance.total_cmp(&self.distance).then_with(by_triangles) == Ordering::Less
    }
}

impl Query<'_> {
    /// Returns whether a triangle of this query touches or crosses a triangle of `other`.
    ///
    /// The queries may be of one scene or of two, and each has its own mask, filter and
    /// [subgraph](Self::with_subgraph). These rules also hold for [`contacts`](Self::contacts),
    /// [`distance_to`](Self::distance_to) and [`clashes`](Self::clashes):
    ///
    /// - Only surfaces touch. To detect a solid that is wholly inside another, pass one of its
    ///   vertices to [`contains`](Self::contains).
    /// - A gap within rounding error counts as touching, so a box that rests on a floor touches it.
    ///   That error is about 2e-15 times the size of the coordinates.
    /// - Both sides of a triangle count. Lines, points and instances with a singular matrix do not.
    /// - Billboards and LODs use each query's [eye](Self::with_eye), which by default is the
    ///   world's origin.
    /// - If one query's subgraph lies inside the other's, its instances belong to it alone. A car
    ///   can thus be tested against its whole scene, without its wheels touching its body.
    /// - Otherwise, two instances that are in both queries form one pair, in traversal order. An
    ///   instance is never tested against itself.
    ///
    /// ```
    /// # use osgish_core::{Matrix4, Scene, Shape, Transform};
    /// # use osgish_intersect::Query;
    /// let mut scene = Scene::new();
    /// scene.add(scene.root(), Shape::cuboid([9.0, 9.0, 1.0]).build()?)?;
    /// let lift = Matrix4::new_translation(&[0.0, 0.0, 2.0].into());
    /// let car = scene.add(scene.root(), Transform::new(lift))?;
    /// scene.add(car, Shape::cuboid([2.0, 1.0, 1.0]).build()?)?;
    /// assert!(Query::new(&scene).with_subgraph(car).touches(&Query::new(&scene)));
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    #[doc(alias = "intersection_test", alias = "collides")]
    pub fn touches(&self, other: &Query<'_>) -> bool {
        let limit = for_each_near_pair([self, other], 0.0, &mut |first, second, limit| {
            first.find_pairs(second, limit, &mut |_, _| STOP)
        });
        limit == STOP
    }

    /// Returns a clash for each pair of triangles that [touch](Self::touches), at one of the points
    /// that they share.
    ///
    /// The clashes are sorted by the traversal order of their instances, and then by the indices of
    /// their triangles.
    #[doc(alias = "collide")]
    pub fn contacts(&self, other: &Query<'_>) -> Vec<Clash> {
        let mut contacts = Vec::new();
        for_each_near_pair([self, other], 0.0, &mut |first, second, limit| {
            first.find_pairs(second, limit, &mut |triangles, separation| {
                contacts.push(Clash::new(triangles, separation));
                limit
            })
        });
        sort(&mut contacts, [self, other]);
        contacts
    }

    /// Returns the closest points of this query and `other`, or `None` if they are farther apart
    /// than `within`. Pass infinity for no limit.
    ///
    /// If the two [touch](Self::touches), the result is whichever contact is found first. Other
    /// ties are broken by the order of [`contacts`](Self::contacts), unless thousands of triangles
    /// tie, as on two parallel faces.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let room = Scene::with_root(Shape::cuboid([5.0, 4.0, 3.0]).build()?);
    /// let table = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let gap = Query::new(&table).distance_to(&Query::new(&room), f64::INFINITY);
    /// assert_eq!(gap.map(|clash| clash.distance()), Some(2.0));
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "closest_points", alias = "clearance")]
    pub fn distance_to(&self, other: &Query<'_>, within: f64) -> Option<Clash> {
        let mut nearest = None;
        for_each_near_pair([self, other], within, &mut |first, second, limit| {
            first.find_pairs(second, limit, &mut |triangles, separation| {
                keep_nearest(&mut nearest, triangles, separation)
            })
        });
        nearest
    }

    /// Returns a clash for each pair of instances that [touch](Self::touches) or are at most
    /// `within` apart, at the points that [`distance_to`](Self::distance_to) finds for that pair.
    ///
    /// The nearest pair comes first. Pairs at the same distance are in traversal order.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let mut scene = Scene::new();
    /// let wall = scene.add(scene.root(), Shape::cuboid([4.0, 4.0, 0.1]).build()?)?;
    /// let pipe = scene.add(scene.root(), Shape::cylinder(0.2, 3.0).build()?)?;
    /// let whole = Query::new(&scene);
    /// let clashes = whole.clone().with_subgraph(pipe).clashes(&whole, 0.0);
    /// assert_eq!(clashes[0].other_hit().drawable(), wall);
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    #[doc(alias = "interference")]
    pub fn clashes(&self, other: &Query<'_>, within: f64) -> Vec<Clash> {
        let mut clashes = Vec::new();
        for_each_near_pair([self, other], within, &mut |first, second, limit| {
            let mut nearest = None;
            first.find_pairs(second, limit, &mut |triangles, separation| {
                keep_nearest(&mut nearest, triangles, separation)
            });
            clashes.extend(nearest);
            limit
        });
        sort(&mut clashes, [self, other]);
        clashes
    }
}

/// Replaces `nearest` if a pair of triangles beats it, and returns the new limit on the distance.
fn keep_nearest(
    nearest: &mut Option<Clash>,
    triangles: [&Candidate<'_>; 2],
    separation: Separation,
) -> f64 {
    let distance = separation.distance;
    if nearest
        .as_ref()
        .is_none_or(|clash| clash.loses_to(triangles, distance))
    {
        *nearest = Some(Clash::new(triangles, separation));
    }
    // Breaking the tie between contacts would take as long as finding them all.
    if distance == 0.0 { STOP } else { distance }
}

/// Sorts clashes by distance, then by the traversal order of their instances, then by triangle.
fn sort(clashes: &mut [Clash], queries: [&Query<'_>; 2]) {
    if clashes.len() < 2 {
        return;
    }
    let walk_ranks = [0, 1].map(|side| {
        let runs = clashes.chunk_by(|a, b| a.hits[side].path == b.hits[side].path);
        let mut paths = runs.map(|run| &run[0].hits[side].path);
        PathKey::walk_ranks(&mut paths, queries[side].scene())
    });
    clashes.sort_by_cached_key(|Clash { hits, distance }| {
        let ranks = [0, 1].map(|side| walk_ranks[side](&hits[side].path));
        // The bits of a float that is not negative sort as the float does.
        (
            distance.to_bits(),
            ranks,
            hits[0].primitive,
            hits[1].primitive,
        )
    });
}
