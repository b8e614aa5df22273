//! The fields of update callbacks and of osgAnimation's classes, as `.osgt` and `.osgb` files store
//! them.

use std::rc::Rc;

use super::field::{
    Field, FieldList, ReadField, SKIP_BOOL, SKIP_F32, SKIP_F64, SKIP_MATRIX, SKIP_OBJECT, field,
    optional, store, store_enum,
};
use super::{ObjectBuilder, Reader};
use crate::error::{Result, quoted};
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::animation::callback::{
    AnimationClass, AnimationObject, ControlPoint, PATH_LOOP_MODES, PLAY_MODES,
};
use crate::formats::osg::objects::animation::channel::{ChannelBuilder, ChannelType, ValueType};
use crate::formats::osg::objects::animation::morph::MORPH_METHODS;
use crate::formats::osg::objects::array::OsgArray;
use crate::formats::osg::objects::array::Scalar::{F32, F64};
use crate::formats::osg::stream::Bracket::{Block, BlockUnlessEmpty, Braces};
use crate::formats::osg::stream::Syntax;

/// Returns the class and the fields of a callback, or of an object that belongs to one.
#[rustfmt::skip]
pub(super) fn find_class(name: &str) -> Option<(AnimationClass, FieldList)> {
    use AnimationClass as Class;

    Some(match name {
        "osg::Callback" | "osg::NodeCallback" => (Class::ForeignCallback, &[NESTED]),
        "osg::AnimationPathCallback" => (Class::PathCallback, PATH_CALLBACK),
        "osg::AnimationPath" => (Class::Path, PATH),
        _ => match name.strip_prefix("osgAnimation::")? {
            "BasicAnimationManager" | "TimelineAnimationManager" => (Class::Manager, MANAGER),
            "Animation" => (Class::Animation, ANIMATION),
            "UpdateMatrixTransform" | "UpdateBone" => (Class::UpdateMatrixTransform, STACK),
            "UpdateMorph" => (Class::UpdateMorph, UPDATE_MORPH),
            "UpdateSkeleton" | "UpdateRigGeometry" | "UpdateMorphGeometry" => {
                (Class::InertCallback, &[NESTED])
            }
            "StackedTranslateElement" => (Class::Translate, TRANSLATE_ELEMENT),
            "StackedScaleElement" => (Class::Scale, SCALE_ELEMENT),
            "StackedQuaternionElement" => (Class::Quaternion, QUATERNION_ELEMENT),
            "StackedRotateAxisElement" => (Class::RotateAxis, ROTATE_AXIS_ELEMENT),
            "StackedMatrixElement" => (Class::Matrix, MATRIX_ELEMENT),
            _ => return None,
        },
    })
}

const READ_NESTED: ReadField = |reader, builder| {
    let nested = reader.read_optional_object()?;
    builder.animation.add_nested(nested, &builder.place)
};

const READ_NESTED_LIST: ReadField = |reader, builder| {
    reader.for_each_item(Block, |reader| {
        let nested = reader.read_object()?;
        builder.animation.add_nested(nested, &builder.place)
    })
};

const READ_VECTOR: ReadField = store!(animation.vector, Reader::read_vec3f);

const NESTED: Field = field("NestedCallback", READ_NESTED);

/// The last version in which paths' callbacks and managers store their nested callbacks.
const LAST_VERSION_WITH_ALL_NESTED: u32 = 111;

#[rustfmt::skip]
const PATH_CALLBACK: FieldList = &[
    NESTED.until(LAST_VERSION_WITH_ALL_NESTED),
    field("AnimationPath", READ_NESTED),
    field("PivotPoint", store!(animation.pivot, Reader::read_vec3d)),
    field("UseInverseMatrix", store!(animation.is_inverse, Reader::read_bool)),
    field("TimeOffset", store!(animation.time_offset, Reader::read_f64)),
    field("TimeMultiplier", store!(animation.time_multiplier, Reader::read_f64)),
    field("Pause", store!(animation.is_paused, Reader::read_bool)),
];

#[rustfmt::skip]
const PATH: FieldList = &[
    optional("TimeControlPointMap", store!(animation.control_points, read_control_points)),
    field("LoopMode", store_enum!(animation.loop_mode, PATH_LOOP_MODES)),
];

const MANAGER: FieldList = &[
    NESTED.until(LAST_VERSION_WITH_ALL_NESTED),
    optional("Animations", READ_NESTED_LIST),
    field("AutomaticLink", SKIP_BOOL),
];

const ANIMATION: FieldList = &[
    field("Duration", store!(animation.duration, Reader::read_f64)),
    // Playing an animation replaces its weight and its start time.
    field("Weight", SKIP_F32),
    field("StartTime", SKIP_F64),
    field("PlayMode", store_enum!(animation.loop_mode, PLAY_MODES)),
    optional("Channels", |reader, builder| {
        reader.for_each_item(Block, |reader| read_channel(reader, builder))
    }),
];

const STACK: FieldList = &[NESTED, optional("StackedTransforms", READ_NESTED_LIST)];

const UPDATE_MORPH: FieldList = &[
    NESTED,
    field("TargetNames", |reader, builder| {
        builder.animation.target_names = reader.read_list(Braces, Reader::read_string)?;
        Ok(())
    })
    .since(145),
];

const TRANSLATE_ELEMENT: FieldList = &[field("Translate", READ_VECTOR)];

const SCALE_ELEMENT: FieldList = &[field("Scale", READ_VECTOR)];

const QUATERNION_ELEMENT: FieldList = &[field("Quaternion", |reader, builder| {
    builder.animation.quaternion = reader.read_numbers(F64)?;
    Ok(())
})];

const ROTATE_AXIS_ELEMENT: FieldList = &[
    field("Axis", READ_VECTOR),
    field("Angle", store!(animation.angle, Reader::read_f64)),
];

#[rustfmt::skip]
const MATRIX_ELEMENT: FieldList = &[field("Matrix", store!(animation.matrix, Reader::read_matrix))];

#[rustfmt::skip]
pub(super) const BONE: FieldList = &[
    field("InvBindMatrixInSkeletonSpace", store!(node.transform.inverse_bind, Reader::read_matrix)),
    field("MatrixInSkeletonSpace", SKIP_MATRIX),
];

pub(super) const RIG_GEOMETRY: FieldList = &[
    optional("InfluenceMap", |reader, builder| {
        reader.for_each_item(Block, |reader| {
            reader.stream.expect_keyword("VertexInfluence")?;
            read_influence(reader, builder)
        })
    }),
    field("SourceGeometry", |reader, builder| {
        let source = reader.read_optional_object()?;
        builder.rig.source = reader.graph.use_as_part(source);
        Ok(())
    }),
    field("RigTransformImplementation", SKIP_OBJECT).since(145),
];

#[rustfmt::skip]
pub(super) const MORPH_GEOMETRY: FieldList = &[
    field("Method", store_enum!(morph.method, MORPH_METHODS)),
    optional("MorphTargets", |reader, builder| {
        reader.for_each_item(Block, |reader| {
            let [weight] = reader.read_numbers_after("MorphTarget", F32)?;
            let target = reader.read_object()?;
            builder.morph.add_target(weight, target, &mut reader.graph);
            Ok(())
        })
    }),
    field("MorphNormals", store!(morph.morphs_normals, Reader::read_bool)),
    optional("VertexData", store!(morph.base_vertices, read_base_array)).since(150),
    optional("NormalData", store!(morph.base_normals, read_base_array)).since(150),
    field("MorphTransformImplementation", SKIP_OBJECT).since(147),
];

/// Reads a node's `UpdateCallback`.
pub(super) fn read_update_callback(
    reader: &mut Reader<'_>,
    builder: &mut ObjectBuilder,
) -> Result<()> {
    if let Object::Animation(AnimationObject::Chain(chain)) = reader.read_optional_object()? {
        builder.node.callbacks = chain.to_vec();
    }
    Ok(())
}

/// Reads a callback of a traversal that osgish does not have, and warns if it moves something.
pub(super) fn skip_callback(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    if let Object::Animation(AnimationObject::Chain(chain)) = reader.read_optional_object()?
        && !chain.is_empty()
    {
        reader.warn("motion in an event or cull callback is skipped");
    }
    Ok(())
}

/// Reads a bone's name, and its list of vertices and weights.
pub(crate) fn read_influence(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let bone = reader.read_string()?;
    let weights = reader.read_list(Block, |reader| Ok((reader.read_i32()?, reader.read_f32()?)))?;
    builder.rig.influences.insert(bone, weights);
    Ok(())
}

/// Reads one keyframe, and appends its numbers to a list.
pub(crate) fn read_keyframe(
    reader: &mut Reader<'_>,
    channel_type: ChannelType,
    numbers: &mut Vec<f64>,
) -> Result<()> {
    numbers.push(reader.read_f64()?);
    for _ in 0..channel_type.values_per_key() {
        let scalar = match channel_type.value {
            ValueType::Matrix => {
                numbers.extend(&reader.read_matrix()?);
                continue;
            }
            ValueType::Double | ValueType::Quat => F64,
            _ => F32,
        };
        for _ in 0..channel_type.value.width() {
            numbers.push(reader.stream.read_number(scalar)?);
        }
    }
    Ok(())
}

fn read_channel(reader: &mut Reader<'_>, animation: &mut ObjectBuilder) -> Result<()> {
    reader.stream.expect_keyword("Type")?;
    let type_name = reader.read_string()?;
    let place = reader.stream.place();
    reader.stream.open(Block)?;
    let Some(channel_type) = ChannelType::from_name(&type_name) else {
        // OSG writes an empty block for a type that it does not know.
        let is_empty = type_name == "UnknownChannel";
        let type_name = quoted(type_name);
        if reader.stream.syntax() == Syntax::UnsizedBinary && !is_empty {
            return Err(place.malformed(format!("{type_name} is not a type of channel")));
        }
        reader.warn(format!("a channel of type {type_name} is skipped"));
        return reader.stream.skip_block();
    };

    reader.stream.expect_keyword("Name")?;
    let name = reader.read_string()?;
    reader.stream.expect_keyword("TargetName")?;
    let mut channel = ChannelBuilder {
        channel_type: Some(channel_type),
        target_name: reader.read_string()?,
        numbers: Vec::new(),
    };
    reader.stream.expect_keyword("KeyFrameContainer")?;
    if reader.read_bool()? {
        reader.for_each_item(Block, |reader| {
            read_keyframe(reader, channel_type, &mut channel.numbers)
        })?;
    }
    let channel = channel.finish(name, &place, reader.graph.import);
    animation.animation.channels.push(Rc::new(channel));
    reader.stream.close(Block)
}

fn read_control_points(reader: &mut Reader<'_>) -> Result<Vec<ControlPoint>> {
    reader.read_list(BlockUnlessEmpty, |reader| {
        let [time] = reader.read_numbers_after("Time", F64)?;
        reader.bracketed(Block, |reader| {
            let [x, y, z] = reader.read_numbers_after("Position", F64)?;
            let [i, j, k, w] = reader.read_numbers_after("Rotation", F64)?;
            let [sx, sy, sz] = reader.read_numbers_after("Scale", F64)?;
            Ok([time, x, y, z, i, j, k, w, sx, sy, sz])
        })
    })
}

fn read_base_array(reader: &mut Reader<'_>) -> Result<Option<OsgArray>> {
    reader.bracketed(Block, Reader::read_inline_array)
}
