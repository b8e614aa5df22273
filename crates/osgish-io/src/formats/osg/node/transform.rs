use nalgebra::Matrix4;
use osgish_core::{
    Auto, AutoRotation, Dof, Freedom, PositionAttitude, ReferenceFrame, Transform, TurnOrder,
};

use crate::error::Result;
use crate::formats::osg::draft::Draft;
use crate::formats::osg::field::{DOUBLE, FLOAT, Field, Part, ReadField, SYMBOL, field, optional};
use crate::formats::osg::layout::EnumTable;
use crate::formats::osg::reader::Reader;
use crate::formats::osg::stream::Scalar::{F32, F64};
use crate::import::rotation_from_xyzw;

/// What a transform's matrix is made from.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Nothing,
    Matrix,
    PositionAttitude,
    CameraView,
    Auto,
    Dof,
}

impl Form {
    pub(crate) fn part(self) -> Part {
        match self {
            Self::Nothing => &[],
            Self::Matrix => MATRIX,
            Self::PositionAttitude => POSITION_ATTITUDE,
            Self::CameraView => CAMERA_VIEW,
            Self::Auto => AUTO,
            Self::Dof => DOF,
        }
    }
}

pub(crate) const REFERENCE_FRAMES: &EnumTable<ReferenceFrame> = &[
    ("RELATIVE_RF", 0, ReferenceFrame::Relative),
    ("ABSOLUTE_RF", 1, ReferenceFrame::Absolute),
    ("ABSOLUTE_RF_INHERIT_VIEWPOINT", 2, ReferenceFrame::Absolute),
    // As `.osg` has them.
    ("RELATIVE", 0, ReferenceFrame::Relative),
    ("RELATIVE_TO_PARENTS", 0, ReferenceFrame::Relative),
    ("ABSOLUTE", 1, ReferenceFrame::Absolute),
    ("RELATIVE_TO_ABSOLUTE", 1, ReferenceFrame::Absolute),
];

pub(crate) const TRANSFORM: Part = &[field("ReferenceFrame", |r, d| {
    r.setting(REFERENCE_FRAMES, |frame| d.node.transform.frame = frame)
})];

const MATRIX: Part = &[field("Matrix", |r, d| {
    r.matrix().map(|m| d.node.transform.matrix = Some(m))
})];

const POSITION: Field = field("Position", |r, d| {
    r.numbers(F64)
        .map(|xyz| d.node.transform.parts.position = xyz.into())
});
const SCALE: Field = field("Scale", |r, d| {
    r.numbers::<3>(F64)
        .map(|xyz| d.node.transform.parts.scale = xyz.into())
});
const PIVOT: Field = field("PivotPoint", |r, d| {
    r.numbers(F64)
        .map(|xyz| d.node.transform.parts.pivot = xyz.into())
});
const TURN: ReadField = |r, d| {
    r.numbers(F64)
        .map(|xyzw| d.node.transform.parts.attitude = rotation_from_xyzw(xyzw))
};

const POSITION_ATTITUDE: Part = &[POSITION, field("Attitude", TURN), SCALE, PIVOT];

const CAMERA_VIEW: Part = &[
    POSITION,
    field("Attitude", TURN),
    field("FieldOfView", DOUBLE),
    field("FieldOfViewMode", SYMBOL),
    field("FocalLength", DOUBLE),
];

pub(crate) const AUTO_ROTATE_MODES: &EnumTable<AutoRotation> = &[
    ("NO_ROTATION", 0, AutoRotation::None),
    ("ROTATE_TO_SCREEN", 1, AutoRotation::ToScreen),
    ("ROTATE_TO_CAMERA", 2, AutoRotation::ToEye),
    ("ROTATE_TO_AXIS", 3, AutoRotation::AboutAxis),
];

const AUTO: Part = &[
    field("MinimumScale", |r, d| {
        r.stream
            .number(F64)
            .map(|s| d.node.transform.least_scale = s)
    }),
    field("MaximumScale", |r, d| {
        r.stream
            .number(F64)
            .map(|s| d.node.transform.most_scale = Some(s))
    }),
    POSITION,
    SCALE,
    PIVOT,
    field("AutoUpdateEyeMovementTolerance", FLOAT),
    field("AutoRotateMode", |r, d| {
        r.setting(AUTO_ROTATE_MODES, |mode| d.node.transform.rotation = mode)
    }),
    field("AutoScaleToScreen", |r, d| {
        r.stream.boolean().map(|on| d.node.transform.scales = on)
    }),
    field("Rotation", TURN),
    field("AutoScaleTransitionWidthRatio", FLOAT),
];

// Where the three values of each kind start among a joint's nine.
const SHIFTS: usize = 0;
const ANGLES: usize = 3;
const SCALES: usize = 6;

/// The flag that limits each of the nine, from the top bit down. Heading comes after pitch and roll.
pub(crate) const LIMIT_BITS: [u32; 9] = [0, 1, 2, 5, 3, 4, 6, 7, 8];

pub(crate) const HPR_MULT_ORDERS: &EnumTable<TurnOrder> = &[
    ("PRH", 0, TurnOrder::Prh),
    ("PHR", 1, TurnOrder::Phr),
    ("HPR", 2, TurnOrder::Hpr),
    ("HRP", 3, TurnOrder::Hrp),
    ("RPH", 4, TurnOrder::Rph),
    ("RHP", 5, TurnOrder::Rhp),
];

const DOF: Part = &[
    field("MinHPR", |r, d| three(r, d, ANGLES, |v| &mut v.min)),
    field("MaxHPR", |r, d| three(r, d, ANGLES, |v| &mut v.max)),
    field("CurrentHPR", |r, d| {
        three(r, d, ANGLES, StoredFreedom::current)
    }),
    field("IncrementHPR", |r, d| three(r, d, ANGLES, |v| &mut v.step)),
    field("MinTranslate", |r, d| three(r, d, SHIFTS, |v| &mut v.min)),
    field("MaxTranslate", |r, d| three(r, d, SHIFTS, |v| &mut v.max)),
    field("CurrentTranslate", |r, d| {
        three(r, d, SHIFTS, StoredFreedom::current)
    }),
    field("IncrementTranslate", |r, d| {
        three(r, d, SHIFTS, |v| &mut v.step)
    }),
    field("MinScale", |r, d| three(r, d, SCALES, |v| &mut v.min)),
    field("MaxScale", |r, d| three(r, d, SCALES, |v| &mut v.max)),
    field("CurrentScale", |r, d| {
        three(r, d, SCALES, StoredFreedom::current)
    }),
    field("IncrementScale", |r, d| {
        three(r, d, SCALES, |v| &mut v.step)
    }),
    optional("PutMatrix", |r, d| {
        r.matrix().map(|put| d.node.transform.dof.put = put)
    }),
    optional("LimitationFlags", |r, d| {
        let flags = r.unsigned()?;
        for (bit, freedom) in LIMIT_BITS.iter().zip(&mut d.node.transform.freedoms) {
            freedom.is_limited = flags << bit >> 31 == 1;
        }
        Ok(())
    }),
    field("AnimationOn", |r, d| {
        r.stream
            .boolean()
            .map(|on| d.node.transform.dof.is_animated = on)
    }),
    field("HPRMultOrder", |r, d| {
        r.setting(HPR_MULT_ORDERS, |order| d.node.transform.dof.order = order)
    }),
];

fn three(
    reader: &mut Reader<'_>,
    draft: &mut Draft,
    first: usize,
    part: fn(&mut StoredFreedom) -> &mut f64,
) -> Result<()> {
    for freedom in &mut draft.node.transform.freedoms[first..first + 3] {
        *part(freedom) = reader.stream.number(F32)?;
    }
    Ok(())
}

#[derive(Default)]
struct StoredFreedom {
    min: f64,
    max: f64,
    current: Option<f64>,
    step: f64,
    is_limited: bool,
}

impl StoredFreedom {
    fn current(&mut self) -> &mut f64 {
        self.current.insert(0.0)
    }

    fn fill(&self, freedom: &mut Freedom) {
        freedom.value = self.current.unwrap_or(freedom.value);
        freedom.limits = self.is_limited.then_some(self.min..=self.max);
        freedom.rate = self.step;
    }
}

#[derive(Default)]
pub(super) struct TransformDraft {
    pub(super) frame: ReferenceFrame,
    matrix: Option<Matrix4<f64>>,
    parts: PositionAttitude,
    rotation: AutoRotation,
    scales: bool,
    least_scale: f64,
    most_scale: Option<f64>,
    dof: Dof,
    freedoms: [StoredFreedom; 9],
}

impl TransformDraft {
    pub(super) fn finish(&self, form: Form) -> Transform {
        let transform = match form {
            Form::Nothing | Form::Matrix => self.matrix.map(Transform::new).unwrap_or_default(),
            Form::PositionAttitude | Form::CameraView => {
                Transform::from_position_attitude(self.parts)
            }
            Form::Auto => {
                let (mut auto, most) = (Auto::default(), self.most_scale.unwrap_or(f64::MAX));
                (auto.rotation, auto.scale) = (
                    self.rotation,
                    self.scales.then_some(self.least_scale..=most),
                );
                Transform::from_auto(self.parts, auto)
            }
            Form::Dof => {
                let mut dof = self.dof.clone();
                let nine = [&mut dof.translation, &mut dof.angles, &mut dof.scale]
                    .into_iter()
                    .flatten();
                nine.zip(&self.freedoms)
                    .for_each(|(freedom, stored)| stored.fill(freedom));
                Transform::from_dof(dof)
            }
        };
        transform.with_frame(self.frame)
    }
}
