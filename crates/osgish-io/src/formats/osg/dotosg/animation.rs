//! The keywords of paths, channels, rigs and morphs in `.osg`. In the tables below, several names
//! separated by spaces are alternative keywords.

use super::{start_next_object, start_used_object};
use crate::error::{Result, quoted};
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::animation::callback::AnimationClass;
use crate::formats::osg::objects::animation::channel::ChannelType;
use crate::formats::osg::serializer::animation::{read_influence, read_keyframe};
use crate::formats::osg::serializer::field::{FieldList, field, store};
use crate::formats::osg::serializer::{Class, ObjectBuilder, Reader};
use crate::formats::osg::stream::Bracket::Block;

pub(super) const PATH: FieldList = &[field("ControlPoints", |reader, builder| {
    let numbers = reader.read_list(Block, Reader::read_f64)?;
    let (points, rest) = numbers.as_chunks();
    if !rest.is_empty() {
        reader.warn("a path's last keyframe is skipped, since it has fewer than 11 numbers");
    }
    builder.animation.control_points = points.to_vec();
    Ok(())
})];

#[rustfmt::skip]
pub(super) const CHANNEL: FieldList = &[
    field("target", store!(animation.channel.target_name, Reader::read_string)),
    field("Keyframes", read_keyframes),
];

#[rustfmt::skip]
pub(super) const RIG: FieldList = &[
    field("osgAnimation::VertexInfluence VertexInfluence", read_influence),
];

pub(super) const MORPH: FieldList = &[field("MorphTarget", read_morph_target)];

/// Returns the class of a block that only `.osg` writes like an object.
pub(super) fn block_class(name: &[u8]) -> Option<AnimationClass> {
    Some(match str::from_utf8(name).ok()? {
        "UpdateCallback" | "UpdateCallbacks" => AnimationClass::InertCallback,
        "Channel" => AnimationClass::Channel(None),
        name => AnimationClass::Channel(Some(ChannelType::from_name(name)?)),
    })
}

fn read_keyframes(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let channel_type = match builder.class {
        Class::Animation(AnimationClass::Channel(Some(channel_type))) => channel_type,
        // The oldest channels are all linear, and name their type of value here.
        _ => {
            let name = reader.read_string()?;
            ChannelType::from_name(&format!("{name}LinearChannel")).ok_or_else(|| {
                let cause = format!("{} is not a type of keyframe", quoted(name));
                reader.stream.place().malformed(cause)
            })?
        }
    };
    let mut numbers = Vec::new();
    reader.for_each_item(Block, |reader| {
        reader.stream.expect_keyword("key")?;
        read_keyframe(reader, channel_type, &mut numbers)
    })?;
    builder.animation.channel.channel_type = Some(channel_type);
    builder.animation.channel.numbers = numbers;
    Ok(())
}

fn read_morph_target(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    reader.stream.open(Block)?;
    let mut weight = 1.0;
    let mut target = Object::Null;
    while !reader.accept_keyword("}")? {
        if reader.accept_keyword("weight")? {
            weight = reader.read_f32()?;
            continue;
        }
        let started = if reader.accept_keyword("Use")? {
            start_used_object(reader)?
        } else {
            start_next_object(reader)?
        };
        if let geometry @ Object::Node(_) = reader.read_to_end(started)? {
            reader.graph.use_as_part(target);
            target = geometry;
        }
    }
    builder.morph.add_target(weight, target, &mut reader.graph);
    Ok(())
}
