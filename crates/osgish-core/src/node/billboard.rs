use nalgebra::{Matrix4, Point3, Unit, Vector3};

use crate::{BoundingBox, BoundingSphere};

/// A geode that gives each drawable a position, and turns it about an axis to face the eye.
///
/// Positions go by the child's index, and follow it when an earlier child is removed.
/// A child that has no position stands at the origin.
#[derive(Clone, Debug)]
#[doc(alias = "AXIAL_ROT")]
pub struct Billboard {
    pub(super) positions: Vec<Point3<f64>>,
    axis: Unit<Vector3<f64>>,
    normal: Unit<Vector3<f64>>,
}

impl Billboard {
    /// A billboard with positions for its first children to come. They turn their −y side about z.
    #[doc(alias = "setPositionList")]
    pub fn new(positions: impl IntoIterator<Item = Point3<f64>>) -> Self {
        Self {
            positions: positions.into_iter().collect(),
            axis: Vector3::z_axis(),
            normal: -Vector3::y_axis(),
        }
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
    #[doc(alias = "setPosition")]
    pub fn set_position(&mut self, child: usize, position: Point3<f64>) {
        if self.positions.len() <= child {
            self.positions.resize(child + 1, Point3::origin());
        }
        self.positions[child] = position;
    }

    pub(crate) fn child_matrix(&self, child: usize, local_eye: Point3<f64>) -> Matrix4<f64> {
        let position = self.position(child);
        let to_eye = local_eye - position;
        let side = self
            .axis
            .cross(&self.normal)
            .try_normalize(0.0)
            .unwrap_or_default();
        // Adding 0 clears a minus zero, which would mean half a turn for an eye on the axis.
        let angle = to_eye.dot(&side).atan2(to_eye.dot(&self.normal) + 0.0);
        Matrix4::from_axis_angle(&self.axis, angle).append_translation(&position.coords)
    }

    /// A box that holds a child however it is turned.
    #[doc(hidden)]
    pub fn swept_box(&self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        BoundingSphere {
            center: self.position(child),
            radius: child_box.reach().norm(),
        }
        .cube()
    }
}

impl Default for Billboard {
    fn default() -> Self {
        Self::new([])
    }
}
