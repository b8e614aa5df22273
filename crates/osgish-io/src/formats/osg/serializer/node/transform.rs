//! The fields of `osg::Transform` and its subclasses, except for cameras.

use crate::error::Result;
use crate::formats::osg::objects::node::transform::{
    AUTO_ROTATE_MODES, HPR_AXES, HPR_MULT_ORDERS, REFERENCE_FRAMES, SCALE_AXES, TRANSLATION_AXES,
};
use crate::formats::osg::serializer::field::{
    FieldList, ReadField, SKIP_ENUM, SKIP_F32, SKIP_F64, field, optional, store, store_enum,
};
use crate::formats::osg::serializer::{ObjectBuilder, Reader};

const READ_POSITION: ReadField = store!(
    node.transform.position_attitude.position,
    Reader::read_vec3d
);
const READ_ATTITUDE: ReadField = store!(
    node.transform.position_attitude.attitude,
    Reader::read_quaternion
);
const READ_SCALE: ReadField = store!(node.transform.position_attitude.scale, Reader::read_vec3d);
const READ_PIVOT: ReadField = store!(node.transform.position_attitude.pivot, Reader::read_vec3d);

#[rustfmt::skip]
pub(crate) const TRANSFORM: FieldList = &[
    field("ReferenceFrame", store_enum!(node.transform.reference_frame, REFERENCE_FRAMES)),
];

#[rustfmt::skip]
pub(crate) const MATRIX_TRANSFORM: FieldList = &[
    field("Matrix", store!(node.transform.matrix, Reader::read_matrix)),
];

pub(crate) const POSITION_ATTITUDE: FieldList = &[
    field("Position", READ_POSITION),
    field("Attitude", READ_ATTITUDE),
    field("Scale", READ_SCALE),
    field("PivotPoint", READ_PIVOT),
];

pub(crate) const CAMERA_VIEW: FieldList = &[
    field("Position", READ_POSITION),
    field("Attitude", READ_ATTITUDE),
    field("FieldOfView", SKIP_F64),
    field("FieldOfViewMode", SKIP_ENUM),
    field("FocalLength", SKIP_F64),
];

#[rustfmt::skip]
pub(crate) const AUTO_TRANSFORM: FieldList = &[
    field("MinimumScale", store!(node.transform.min_scale, Reader::read_f64)),
    field("MaximumScale", store!(node.transform.max_scale, Reader::read_f64)),
    field("Position", READ_POSITION),
    field("Scale", READ_SCALE),
    field("PivotPoint", READ_PIVOT),
    field("AutoUpdateEyeMovementTolerance", SKIP_F32),
    field("AutoRotateMode", store_enum!(node.transform.auto_rotation, AUTO_ROTATE_MODES)),
    field("AutoScaleToScreen", store!(node.transform.scales_to_screen, Reader::read_bool)),
    field("Rotation", READ_ATTITUDE),
    field("AutoScaleTransitionWidthRatio", SKIP_F32),
];

/// Makes a `DOFTransform` field that holds three numbers, one for each of three consecutive axes.
/// `first` is the index of the first axis, and `member` is the struct member, such as `min`, in
/// which each axis stores its number.
macro_rules! axis_field {
    ($name:literal, $first:expr, $member:ident) => {
        field($name, |reader, builder| {
            for axis in &mut builder.node.transform.dof_axes[$first..$first + 3] {
                axis.$member = reader.read_f32()?.into();
            }
            Ok(())
        })
    };
}

#[rustfmt::skip]
pub(crate) const DOF_TRANSFORM: FieldList = &[
    axis_field!("MinHPR", HPR_AXES, min),
    axis_field!("MaxHPR", HPR_AXES, max),
    axis_field!("CurrentHPR", HPR_AXES, current),
    axis_field!("IncrementHPR", HPR_AXES, increment),
    axis_field!("MinTranslate", TRANSLATION_AXES, min),
    axis_field!("MaxTranslate", TRANSLATION_AXES, max),
    axis_field!("CurrentTranslate", TRANSLATION_AXES, current),
    axis_field!("IncrementTranslate", TRANSLATION_AXES, increment),
    axis_field!("MinScale", SCALE_AXES, min),
    axis_field!("MaxScale", SCALE_AXES, max),
    axis_field!("CurrentScale", SCALE_AXES, current),
    axis_field!("IncrementScale", SCALE_AXES, increment),
    optional("PutMatrix", store!(node.transform.dof.put, Reader::read_matrix)),
    optional("LimitationFlags", read_limitation_flags),
    field("AnimationOn", store!(node.transform.dof.is_animated, Reader::read_bool)),
    field("HPRMultOrder", store_enum!(node.transform.dof.order, HPR_MULT_ORDERS)),
];

fn read_limitation_flags(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    builder
        .node
        .transform
        .set_limitation_flags(reader.read_u32()?);
    Ok(())
}
