//! The billboard node, which rotates its drawables to face the eye.

use std::collections::VecDeque;

use nalgebra::{Matrix4, Point3, Rotation3, Unit, Vector3};

use super::behavior::insert_child_value;
use super::sphere::drawable_box;
use super::{Aabbs, Drawable, KindVariant, NodeBehavior, NodeKind, SceneNode};
use crate::math::{
    BoundingBox, BoundingSphere, direction, linear_part, look_rotation, rotation_about_axis,
    shortest_rotation,
};
use crate::traversal::Traversal;

/// A [geode](crate::Geode) that puts each drawable at its own position and rotates it to face the
/// eye.
///
/// Positions are stored by child index. Removing a child also removes its position, so the other
/// children keep theirs. A child without a position is at the origin.
///
/// ```
/// # use osgish_core::{Billboard, Point3, Scene, Shape};
/// let positions = [Point3::new(0.0, 0.0, 0.0), Point3::new(10.0, 0.0, 0.0)];
/// let mut scene = Scene::with_root(Billboard::new(positions));
/// let tree = Shape::cuboid([1.0, 0.01, 3.0]).build()?;
/// for _ in positions {
///     scene.add(scene.root(), tree.clone())?;
/// }
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Billboard {
    positions: VecDeque<Point3<f64>>,
    axis: Unit<Vector3<f64>>,
    normal: Unit<Vector3<f64>>,
    mode: BillboardMode,
}

/// The way in which a [`Billboard`] rotates its drawables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BillboardMode {
    /// Rotates only about the billboard's axis. This suits trees.
    #[default]
    #[doc(alias = "AXIAL_ROT")]
    Axial,
    /// Points the billboard's normal at the eye. If the billboard has the default axis and normal,
    /// the drawable's z axis stays upright. Otherwise, the drawable turns through the smallest
    /// possible angle.
    #[doc(alias = "POINT_ROT_WORLD")]
    PointWorld,
    /// Points the billboard's normal at the eye, and keeps the drawable upright on the screen.
    /// If the traversal has no camera, the screen's up direction is +y.
    #[doc(alias = "POINT_ROT_EYE")]
    PointEye,
}

impl Billboard {
    /// Creates a billboard with the given positions for its children, in child order.
    ///
    /// By default, each child rotates about z so that its −y side faces the eye.
    #[doc(alias = "setPositionList")]
    pub fn new(positions: impl IntoIterator<Item = Point3<f64>>) -> Self {
        Self {
            positions: positions.into_iter().collect(),
            axis: Vector3::z_axis(),
            normal: -Vector3::y_axis(),
            mode: BillboardMode::default(),
        }
    }

    /// Sets how the drawables rotate.
    #[doc(alias = "setMode")]
    #[must_use]
    pub fn with_mode(self, mode: BillboardMode) -> Self {
        Self { mode, ..self }
    }

    /// Sets the axis that the drawables rotate about.
    #[doc(alias = "setAxis")]
    #[must_use]
    pub fn with_axis(self, axis: Unit<Vector3<f64>>) -> Self {
        Self { axis, ..self }
    }

    /// Sets the normal: the direction, in a drawable's frame, that is rotated towards the eye.
    #[doc(alias = "setNormal")]
    #[must_use]
    pub fn with_normal(self, normal: Unit<Vector3<f64>>) -> Self {
        Self { normal, ..self }
    }

    /// Returns how the drawables rotate.
    #[doc(alias = "getMode")]
    pub fn mode(&self) -> BillboardMode {
        self.mode
    }

    /// Returns the axis that the drawables rotate about.
    #[doc(alias = "getAxis")]
    pub fn axis(&self) -> Unit<Vector3<f64>> {
        self.axis
    }

    /// Returns the normal: the direction, in a drawable's frame, that is rotated towards the eye.
    #[doc(alias = "getNormal")]
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// Returns the position of the child at the given index.
    #[doc(alias = "getPosition")]
    pub fn position(&self, child: usize) -> Point3<f64> {
        self.positions.get(child).copied().unwrap_or_default()
    }

    /// Returns all the stored positions. There may be more or fewer positions than children.
    #[doc(alias = "getPositionList")]
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Point3<f64>> {
        self.positions.iter().copied()
    }

    /// Sets the position of the child at the given index.
    ///
    /// # Panics
    /// Panics if `child` is so large that a list of that many positions does not fit in memory.
    #[doc(alias = "setPosition")]
    pub fn set_position(&mut self, child: usize, position: impl Into<Point3<f64>>) {
        let position = position.into();
        if self.positions.len() <= child {
            self.positions.resize(child + 1, Point3::origin());
        }
        self.positions[child] = position;
    }

    /// Returns the rotation that makes a child face the eye.
    ///
    /// `to_eye` points from the child to the eye. Both arguments are in the billboard's frame.
    fn rotation(&self, to_eye: Vector3<f64>, screen_up: Vector3<f64>) -> Rotation3<f64> {
        let Some(eye_direction) = direction(to_eye) else {
            return Rotation3::identity();
        };
        let z = Vector3::z_axis();
        let face_eye_upright =
            |up| look_rotation(*eye_direction, up) * shortest_rotation(self.normal, z);
        let has_default_axes = self.axis == z && self.normal == -Vector3::y_axis();
        match self.mode {
            BillboardMode::Axial => rotation_about_axis(self.axis, self.normal, to_eye),
            BillboardMode::PointEye => face_eye_upright(screen_up),
            BillboardMode::PointWorld if has_default_axes => face_eye_upright(*z),
            BillboardMode::PointWorld => shortest_rotation(self.normal, eye_direction),
        }
    }

    /// Returns an AABB in the billboard's frame that contains a child at every possible rotation.
    /// `child_box` is the child's own AABB.
    #[doc(hidden)]
    pub fn swept_box(&self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        BoundingSphere {
            center: self.position(child),
            radius: child_box.magnitudes().norm(),
        }
        .cube()
    }
}

impl NodeBehavior for Billboard {
    #[inline(always)]
    fn has_child_matrices(&self) -> bool {
        true
    }

    fn child_matrix(
        &self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        let position = self.position(child);
        let to_eye = traversal.local_eye(world) - position;
        let screen_up = linear_part(world).tr_mul(&traversal.screen_up());
        let rotation = self.rotation(to_eye, screen_up);
        let local = rotation
            .to_homogeneous()
            .append_translation(&position.coords);
        world * local
    }

    fn aabbs(&self, node: impl SceneNode, content: Aabbs) -> Aabbs {
        let relative = node
            .children()
            .enumerate()
            .filter_map(|(index, child)| Some(self.swept_box(index, &child.aabbs().relative?)))
            .filter(|swept| swept.center().iter().all(|x| x.is_finite()))
            .reduce(BoundingBox::union);
        Aabbs {
            relative,
            ..content
        }
    }

    fn swept_child_box(&self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        self.swept_box(child, child_box)
    }

    /// As in OSG, the sphere contains the drawables at their positions, but ignores their rotation.
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        // The centre and the half size of each drawable's AABB, moved to the drawable's position.
        let boxes = node.children().enumerate().filter_map(|(index, child)| {
            let bounds = drawable_box(child)?;
            let center = bounds.center().coords + self.position(index).coords;
            Some((center, bounds.half_size()))
        });
        let center_sum: Vector3<f64> = boxes.clone().map(|(center, _)| center).sum();
        let mean_center = center_sum / boxes.clone().count() as f64;

        // The radius reaches the farthest corner of any of the AABBs.
        let radius = boxes
            .map(|(center, half_size)| ((center - mean_center).abs() + half_size).norm())
            .reduce(f64::max)
            .filter(|radius| radius.is_finite())?;
        Some(BoundingSphere {
            center: mean_center.into(),
            radius,
        })
    }

    fn allows_child(&self, child_kind: &NodeKind) -> bool {
        Drawable::from_kind(child_kind).is_some()
    }

    fn has_per_child_values(&self) -> bool {
        true
    }

    fn child_inserted(&mut self, child: usize) {
        insert_child_value(&mut self.positions, child, Point3::origin());
    }

    fn child_removed(&mut self, child: usize) {
        self.positions.remove(child);
    }
}

impl Default for Billboard {
    fn default() -> Self {
        Self::new([])
    }
}
