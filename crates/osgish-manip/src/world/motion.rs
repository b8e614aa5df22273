//! Reconstructs how an object moved between a checkpoint (time 0) and now (time 1).
//!
//! A scene holds only the two ends of the motion. Between them, each transform is taken to make a
//! screw motion (Chasles' theorem), which is exact for a slide and for a turn about any hinge.
//! Scaling is first split from the turn by a polar decomposition (Shoemake and Duff, "Matrix
//! Animation and Polar Decomposition", 1992).

use nalgebra::{Matrix3, Matrix4, Rotation3, Unit, UnitQuaternion, Vector3};
use osgish_core::internal::{Checkpoint, InverseAffine, linear_part};
use osgish_core::{BoundingBox, NodeRef};
use smallvec::SmallVec;

/// The maximum number of Newton steps in a polar decomposition. A rotation takes one step, and a
/// strong scaling fewer than ten.
const MAX_POLAR_STEPS: usize = 32;
/// A polar decomposition ends when no element changes by more than this.
const POLAR_TOLERANCE: f64 = 1e-12;
/// A smaller turn has no reliable axis, and is treated as a slide.
const MIN_TURN_RADIANS: f64 = 1e-12;

/// The local-to-world matrix of an instance, as a function of time.
#[derive(Clone, Debug)]
pub(crate) struct Motion {
    /// The product of the matrices below the lowest transform that has moved.
    below: Matrix4<f64>,
    /// The transforms that have moved, lowest first. Each comes with the product of the matrices
    /// between it and the next.
    levels: SmallVec<[(Screw, Matrix4<f64>); 1]>,
}

impl Motion {
    /// Returns the motion of whatever is under `nodes`, which lead up to the root.
    ///
    /// Returns `None` if a matrix is singular or has been mirrored, since no motion does that.
    pub(super) fn new<'a>(
        nodes: impl Iterator<Item = NodeRef<'a>>,
        since: &Checkpoint,
    ) -> Option<Self> {
        let mut motion = Self {
            below: Matrix4::identity(),
            levels: SmallVec::new(),
        };
        for node in nodes.filter(|node| node.has_matrix()) {
            let matrix = node.world_matrix(&Matrix4::identity());
            if let Some(old_matrix) = node.matrix_at(since) {
                let screw = Screw::new(old_matrix, matrix)?;
                motion.levels.push((screw, Matrix4::identity()));
            } else {
                let last_level = motion.levels.last_mut();
                let product = last_level.map_or(&mut motion.below, |(_, above)| above);
                *product = matrix * *product;
            }
            if node.is_absolute() {
                break;
            }
        }
        Some(motion)
    }

    /// Returns whether no transform has moved.
    pub(super) fn is_still(&self) -> bool {
        self.levels.is_empty()
    }

    /// Returns the local-to-world matrix at a time from 0 to 1.
    pub(crate) fn at(&self, time: f64) -> Matrix4<f64> {
        let levels = self.levels.iter();
        levels.fold(self.below, |below, (screw, above)| {
            above * (screw.at(time) * below)
        })
    }

    /// Returns the matrix that takes a world-space point at the time `from` to where it is at the
    /// time `to`, if the point is attached to the instance.
    pub(crate) fn between(&self, from: f64, to: f64) -> Option<Matrix4<f64>> {
        times_inverse(self.at(to), &self.at(from))
    }

    /// Returns an AABB in the instance's frame around a world-space AABB at a time.
    pub(super) fn to_local(&self, bounds: BoundingBox, time: f64) -> Option<BoundingBox> {
        bounds.transformed(&times_inverse(Matrix4::identity(), &self.at(time))?)
    }

    /// Returns how far the motion is from a slide: the sum of its angles in radians, and of its
    /// relative changes of size. A change of size counts as 1 at most.
    pub(crate) fn bend(&self) -> f64 {
        let bend_of = |screw: &Screw| screw.angle + screw.strain.amax().min(1.0);
        self.levels.iter().map(|(screw, _)| bend_of(screw)).sum()
    }
}

/// Returns `left` times the inverse of `right`.
fn times_inverse(left: Matrix4<f64>, right: &Matrix4<f64>) -> Option<Matrix4<f64>> {
    let inverse = InverseAffine::new(right)?;
    let product = left * inverse.linear.to_homogeneous();
    Some(product.prepend_translation(&-inverse.world_origin.coords))
}

/// The motion of one transform: a screw motion, with scaling about the transform's origin.
#[derive(Clone, Debug)]
struct Screw {
    old: Matrix4<f64>,
    new: Matrix4<f64>,
    axis: Unit<Vector3<f64>>,
    /// The angle of the turn, from 0 to π.
    angle: f64,
    /// The symmetric matrix that scales the old shape to the new one, minus the identity.
    strain: Matrix3<f64>,
}

impl Screw {
    fn new(old: Matrix4<f64>, new: Matrix4<f64>) -> Option<Self> {
        let old_inverse = InverseAffine::new(&old)?;
        InverseAffine::new(&new)?;
        let mut screw = Self {
            old,
            new,
            axis: Vector3::z_axis(),
            angle: 0.0,
            strain: Matrix3::zeros(),
        };
        if linear_part(&old) != linear_part(&new) {
            let change = linear_part(&new) * old_inverse.linear;
            let rotation = nearest_rotation(change)?;
            screw.strain = rotation.transpose() * change - Matrix3::identity();

            let turn = UnitQuaternion::from(Rotation3::from_matrix_unchecked(rotation));
            if let Some((axis, angle)) = turn.axis_angle()
                && angle > MIN_TURN_RADIANS
            {
                screw.axis = axis;
                screw.angle = angle;
            }
        }
        Some(screw)
    }

    fn at(&self, time: f64) -> Matrix4<f64> {
        if time >= 1.0 {
            return self.new;
        }
        let old_origin = self.old.column(3).xyz();
        let chord = self.new.column(3).xyz() - old_origin;
        let mut linear = (Matrix3::identity() + self.strain * time) * linear_part(&self.old);
        let mut offset = chord * time;

        if self.angle > 0.0 {
            // The origin moves evenly along the axis, and on a circular arc around it.
            let turn = |fraction| Rotation3::from_axis_angle(&self.axis, self.angle * fraction);
            let along = *self.axis * self.axis.dot(&chord);
            let chord_ratio = (time * self.angle / 2.0).sin() / (self.angle / 2.0).sin();
            offset = along * time + turn((time - 1.0) / 2.0) * (chord - along) * chord_ratio;
            linear = turn(time) * linear;
        }
        linear
            .to_homogeneous()
            .append_translation(&(old_origin + offset))
    }
}

/// Returns the rotation in a matrix's polar decomposition, by Newton's method with scaling by the
/// determinant. Returns `None` if the matrix is a reflection.
fn nearest_rotation(mut matrix: Matrix3<f64>) -> Option<Matrix3<f64>> {
    for _ in 0..MAX_POLAR_STEPS {
        let determinant = matrix.determinant();
        if determinant <= 0.0 {
            return None;
        }
        let scaled = matrix / determinant.cbrt();
        matrix = (scaled + scaled.try_inverse()?.transpose()) / 2.0;
        if (matrix - scaled).amax() < POLAR_TOLERANCE {
            return Some(matrix);
        }
    }
    None
}
