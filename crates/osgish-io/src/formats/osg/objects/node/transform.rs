//! Builds `osg::Transform` and its subclasses, except for cameras.

use nalgebra::Matrix4;
use osgish_core::{
    Auto, AutoRotation, Dof, Freedom, PositionAttitude, ReferenceFrame, Transform, TurnOrder,
};

use crate::formats::osg::objects::EnumTable;

/// The class of a transform. It determines which fields the matrix is computed from.
#[derive(Clone, Copy)]
pub(crate) enum TransformClass {
    /// A stored matrix, which defaults to the identity.
    Matrix,
    /// A stored matrix, at the top of the bones that pose the rigs below it.
    Skeleton,
    /// A stored matrix that rigs can follow.
    Bone,
    PositionAttitude,
    Auto,
    Dof,
}

/// `osg::Transform::ReferenceFrame`.
pub(crate) const REFERENCE_FRAMES: &EnumTable<ReferenceFrame> = &[
    ("RELATIVE_RF", 0, ReferenceFrame::Relative),
    ("ABSOLUTE_RF", 1, ReferenceFrame::Absolute),
    ("ABSOLUTE_RF_INHERIT_VIEWPOINT", 2, ReferenceFrame::Absolute),
    // The names in `.osg` files.
    ("RELATIVE", 0, ReferenceFrame::Relative),
    ("RELATIVE_TO_PARENTS", 0, ReferenceFrame::Relative),
    ("ABSOLUTE", 1, ReferenceFrame::Absolute),
    ("RELATIVE_TO_ABSOLUTE", 1, ReferenceFrame::Absolute),
];

/// `osg::AutoTransform::AutoRotateMode`.
pub(crate) const AUTO_ROTATE_MODES: &EnumTable<AutoRotation> = &[
    ("NO_ROTATION", 0, AutoRotation::None),
    ("ROTATE_TO_SCREEN", 1, AutoRotation::ToScreen),
    ("ROTATE_TO_CAMERA", 2, AutoRotation::ToEye),
    ("ROTATE_TO_AXIS", 3, AutoRotation::AboutAxis),
];

/// `osgSim::DOFTransform::MultOrder`.
pub(crate) const HPR_MULT_ORDERS: &EnumTable<TurnOrder> = &[
    ("PRH", 0, TurnOrder::Prh),
    ("PHR", 1, TurnOrder::Phr),
    ("HPR", 2, TurnOrder::Hpr),
    ("HRP", 3, TurnOrder::Hrp),
    ("RPH", 4, TurnOrder::Rph),
    ("RHP", 5, TurnOrder::Rhp),
];

// A `DOFTransform` has nine axes: three each for translation, rotation (heading, pitch and roll, or
// HPR) and scale. Each of these constants is the index of the first axis in its group.
pub(crate) const TRANSLATION_AXES: usize = 0;
pub(crate) const HPR_AXES: usize = 3;
pub(crate) const SCALE_AXES: usize = 6;

/// The position of each axis's bit in OSG's `LimitationFlags`, counted from the most significant
/// bit. A bit is set if its axis has limits. The angles' bits are in the order pitch, roll,
/// heading.
pub(crate) const LIMIT_BITS: [u32; 9] = [0, 1, 2, 5, 3, 4, 6, 7, 8];

/// The fields of a transform of any class.
#[derive(Default)]
pub(crate) struct TransformBuilder {
    pub(crate) reference_frame: ReferenceFrame,
    pub(crate) matrix: Option<Matrix4<f64>>,
    /// A bone's inverse bind matrix.
    pub(crate) inverse_bind: Option<Matrix4<f64>>,
    pub(crate) position_attitude: PositionAttitude,
    pub(crate) auto_rotation: AutoRotation,
    pub(crate) scales_to_screen: bool,
    pub(crate) min_scale: f64,
    pub(crate) max_scale: Option<f64>,
    /// A `DOFTransform`'s fields, except for its axes.
    pub(crate) dof: Dof,
    pub(crate) dof_axes: [DofAxisBuilder; 9],
}

impl TransformBuilder {
    /// Sets which axes of a `DOFTransform` are limited, from OSG's `LimitationFlags`.
    pub(crate) fn set_limitation_flags(&mut self, flags: u32) {
        for (axis, bit) in self.dof_axes.iter_mut().zip(LIMIT_BITS) {
            axis.is_limited = flags & (0x8000_0000 >> bit) != 0;
        }
    }

    pub(super) fn build(&self, class: TransformClass) -> Transform {
        let transform = match class {
            TransformClass::Matrix | TransformClass::Skeleton | TransformClass::Bone => {
                self.matrix.map(Transform::new).unwrap_or_default()
            }
            TransformClass::PositionAttitude => {
                Transform::from_position_attitude(self.position_attitude)
            }
            TransformClass::Auto => Transform::from_auto(self.position_attitude, self.build_auto()),
            TransformClass::Dof => Transform::from_dof(self.build_dof()),
        };
        transform.with_frame(self.reference_frame)
    }

    fn build_auto(&self) -> Auto {
        let scale_range = self.min_scale..=self.max_scale.unwrap_or(f64::MAX);
        let mut auto = Auto::default();
        auto.rotation = self.auto_rotation;
        auto.scale = self.scales_to_screen.then_some(scale_range);
        auto
    }

    fn build_dof(&self) -> Dof {
        let mut dof = self.dof.clone();
        let groups = [&mut dof.translation, &mut dof.angles, &mut dof.scale];
        for (freedom, axis) in groups.into_iter().flatten().zip(&self.dof_axes) {
            axis.apply_to(freedom);
        }
        dof
    }
}

/// The fields of one axis of a `DOFTransform`.
#[derive(Default)]
pub(crate) struct DofAxisBuilder {
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// `None` keeps the default value, which is 1 for a scale and 0 otherwise.
    pub(crate) current: Option<f64>,
    pub(crate) increment: f64,
    is_limited: bool,
}

impl DofAxisBuilder {
    fn apply_to(&self, freedom: &mut Freedom) {
        freedom.value = self.current.unwrap_or(freedom.value);
        freedom.limits = self.is_limited.then_some(self.min..=self.max);
        freedom.rate = self.increment;
    }
}
