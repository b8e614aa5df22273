use nalgebra::{Matrix4, Point3, Rotation3, Unit, Vector3};

use crate::math::{
    BoundingBox, BoundingSphere, direction, look_rotation, rotation_about_axis, shortest_rotation,
};

/// A geode that gives each drawable a position, and turns it to face the eye.
///
/// Positions go by the child's index, and follow it when an earlier child is removed.
/// A child that has no position stands at the origin.
#[derive(Clone, Debug)]
pub struct Billboard {
    pub(super) positions: Vec<Point3<f64>>,
    axis: Unit<Vector3<f64>>,
    normal: Unit<Vector3<f64>>,
    mode: BillboardMode,
}

/// How a [`Billboard`] turns its drawables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BillboardMode {
    /// Only about its axis, like a tree.
    #[default]
    #[doc(alias = "AXIAL_ROT")]
    Axial,
    /// To face the eye squarely: keeping z upright if axis and normal are the default ones,
    /// and otherwise by the shortest turn.
    #[doc(alias = "POINT_ROT_WORLD")]
    PointWorld,
    /// To face the eye squarely, upright on the screen. Without a camera, +y is the screen's up.
    #[doc(alias = "POINT_ROT_EYE")]
    PointEye,
}

impl Billboard {
    /// A billboard with positions for its first children to come. They turn their −y side about z.
    #[doc(alias = "setPositionList")]
    pub fn new(positions: impl IntoIterator<Item = Point3<f64>>) -> Self {
        Self {
            positions: positions.into_iter().collect(),
            axis: Vector3::z_axis(),
            normal: -Vector3::y_axis(),
            mode: BillboardMode::default(),
        }
    }

    /// Sets how the drawables turn.
    #[doc(alias = "setMode")]
    #[must_use]
    pub fn with_mode(self, mode: BillboardMode) -> Self {
        Self { mode, ..self }
    }

    /// Sets the axis that the drawables turn about.
    #[doc(alias = "setAxis")]
    #[must_use]
    pub fn with_axis(self, axis: Unit<Vector3<f64>>) -> Self {
        Self { axis, ..self }
    }

    /// Sets the side of the drawables that is turned to the eye.
    #[doc(alias = "setNormal")]
    #[must_use]
    pub fn with_normal(self, normal: Unit<Vector3<f64>>) -> Self {
        Self { normal, ..self }
    }

    /// How the drawables turn.
    #[doc(alias = "getMode")]
    pub fn mode(&self) -> BillboardMode {
        self.mode
    }

    /// The axis that the drawables turn about.
    #[doc(alias = "getAxis")]
    pub fn axis(&self) -> Unit<Vector3<f64>> {
        self.axis
    }

    /// The side of the drawables that is turned to the eye.
    #[doc(alias = "getNormal")]
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// Where a child stands.
    #[doc(alias = "getPosition")]
    pub fn position(&self, child: usize) -> Point3<f64> {
        self.positions.get(child).copied().unwrap_or_default()
    }

    /// Moves a child.
    ///
    /// # Panics
    /// If `child` is so large that memory cannot hold the positions of all the children before it.
    #[doc(alias = "setPosition")]
    pub fn set_position(&mut self, child: usize, position: impl Into<Point3<f64>>) {
        let position = position.into();
        if self.positions.len() <= child {
            self.positions.resize(child + 1, Point3::origin());
        }
        self.positions[child] = position;
    }

    /// Given the eye and the screen's up in the billboard's frame.
    pub(crate) fn child_matrix(
        &self,
        child: usize,
        eye: Point3<f64>,
        up: Vector3<f64>,
    ) -> Matrix4<f64> {
        let (position, z) = (self.position(child), Vector3::z_axis());
        let is_standing = (self.axis, self.normal) == (z, -Vector3::y_axis());
        let to_z = || shortest_rotation(self.normal, z);
        let turn = match (self.mode, direction(eye - position)) {
            (_, None) => Rotation3::identity(),
            (BillboardMode::Axial, _) => {
                rotation_about_axis(self.axis, self.normal, eye - position)
            }
            (BillboardMode::PointEye, Some(to_eye)) => look_rotation(*to_eye, up) * to_z(),
            (_, Some(to_eye)) if is_standing => look_rotation(*to_eye, *z) * to_z(),
            (_, Some(to_eye)) => shortest_rotation(self.normal, to_eye),
        };
        turn.to_homogeneous().append_translation(&position.coords)
    }

    /// A box that holds a child however it is turned.
    #[doc(hidden)]
    pub fn swept_box(&self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        BoundingSphere {
            center: self.position(child),
            radius: child_box.magnitudes().norm(),
        }
        .cube()
    }
}

impl Default for Billboard {
    fn default() -> Self {
        Self::new([])
    }
}
