//! Writes update callbacks: paths, and osgAnimation's managers and stacks.

use osgish_core::{AnimationPath, AnimationPathCallback, LoopMode, TransformElement};

use super::node::xyz;
use super::output_stream::{EnumValue, to_f32};
use super::plan::{Animation, Callback, NamedStack};
use super::{ObjectKey, Writer};
use crate::formats::osg::stream::Bracket::{Block, Braces};

impl Writer<'_> {
    /// Writes a field that holds a chain of callbacks, each nested in the one before.
    pub(super) fn write_callbacks(&mut self, field: &str, chain: &[Callback]) {
        self.write_object_field(field, chain.split_first(), |writer, (first, nested)| {
            writer.write_callback(first, nested);
        });
    }

    fn write_callback(&mut self, callback: &Callback, nested: &[Callback]) {
        let (class, name) = match callback {
            Callback::Path(_) => ("osg::AnimationPathCallback", None),
            Callback::Manager(_) => ("osgAnimation::BasicAnimationManager", None),
            Callback::UpdateMatrixTransform(stack) => {
                ("osgAnimation::UpdateMatrixTransform", Some(&*stack.name))
            }
            Callback::UpdateBone(stack) => ("osgAnimation::UpdateBone", Some(&*stack.name)),
            Callback::UpdateMorph(name) => ("osgAnimation::UpdateMorph", Some(&**name)),
            Callback::UpdateSkeleton => ("osgAnimation::UpdateSkeleton", None),
        };
        self.write_named_object(class, name, None, |writer| {
            if !matches!(callback, Callback::Path(_) | Callback::Manager(_)) {
                writer.write_callbacks("NestedCallback", nested);
            }
            match callback {
                Callback::Path(callback) => writer.write_path_callback(callback),
                Callback::Manager(index) => writer.write_manager(&writer.plan.managers[*index]),
                Callback::UpdateMatrixTransform(stack) | Callback::UpdateBone(stack) => {
                    writer.write_stack(stack);
                }
                Callback::UpdateMorph(name) => {
                    let stream = writer.stream.field("TargetNames", 1_u32);
                    stream.open(Braces).new_line().word(name).close();
                }
                Callback::UpdateSkeleton => {}
            }
        });
    }

    fn write_path_callback(&mut self, callback: &AnimationPathCallback) {
        self.write_object_field("AnimationPath", Some(&callback.path), Self::write_path);
        self.stream
            .field_unless_default("PivotPoint", xyz(callback.pivot), [0.0; 3])
            .field_unless_default("UseInverseMatrix", callback.is_inverse, false)
            .field_unless_default("TimeOffset", callback.time_offset, 0.0)
            .field_unless_default("TimeMultiplier", callback.time_multiplier, 1.0)
            .field_unless_default("Pause", callback.is_paused, false);
    }

    fn write_path(&mut self, path: &AnimationPath) {
        let keys = path.scaled_keys().map(|(time, pose, scale)| {
            let position: [f64; 3] = pose.translation.into();
            let rotation: [f64; 4] = pose.rotation.coords.into();
            (time, position, rotation, <[f64; 3]>::from(scale))
        });
        let numbers = keys.clone().flat_map(|(time, position, rotation, scale)| {
            [time]
                .into_iter()
                .chain(position)
                .chain(rotation)
                .chain(scale)
        });
        let key = ObjectKey::Path(numbers.map(f64::to_bits).collect(), path.loop_mode());

        self.write_object("osg::AnimationPath", Some(key), |writer| {
            let stream = &mut writer.stream;
            if keys.len() == 0 {
                stream.absent_fields("TimeControlPointMap");
            } else {
                stream.begin_list("TimeControlPointMap", keys.len());
                for (time, position, rotation, scale) in keys {
                    stream
                        .field("Time", time)
                        .open(Block)
                        .field("Position", position)
                        .field("Rotation", rotation)
                        .field("Scale", scale)
                        .close();
                }
                stream.close();
            }
            let mode = match path.loop_mode() {
                Some(LoopMode::Swing) => EnumValue::new("SWING", 0),
                Some(_) => EnumValue::new("LOOP", 1),
                None => EnumValue::new("NO_LOOPING", 2),
            };
            stream.field("LoopMode", mode);
        });
    }

    fn write_manager(&mut self, animations: &[Animation]) {
        self.write_list("Animations", animations, Self::write_animation);
        self.stream.default_fields("AutomaticLink", true);
    }

    fn write_animation(&mut self, animation: &Animation) {
        let mode = match animation.loop_mode {
            None => EnumValue::new("STAY", 1),
            Some(LoopMode::Swing) => EnumValue::new("PPONG", 3),
            Some(_) => EnumValue::new("LOOP", 2),
        };
        let name = Some(&*animation.name);
        self.write_named_object("osgAnimation::Animation", name, None, |writer| {
            writer
                .stream
                .field("Duration", animation.duration())
                .default_fields("Weight", 0.0_f32)
                .default_fields("StartTime", 0.0_f64)
                .field("PlayMode", mode);
            writer.write_list("Channels", &animation.channels, Self::write_channel);
        });
    }

    fn write_stack(&mut self, stack: &NamedStack) {
        self.write_list(
            "StackedTransforms",
            &stack.elements,
            |writer, (name, element)| {
                writer.write_element(name, element);
            },
        );
    }

    fn write_element(&mut self, name: &str, element: &TransformElement) {
        let class = match element {
            TransformElement::Translation(_) => "osgAnimation::StackedTranslateElement",
            TransformElement::Rotation(_) => "osgAnimation::StackedQuaternionElement",
            TransformElement::Scale(_) => "osgAnimation::StackedScaleElement",
            TransformElement::AxisAngle(..) => "osgAnimation::StackedRotateAxisElement",
            _ => "osgAnimation::StackedMatrixElement",
        };
        self.write_named_object(class, Some(name), None, |writer| {
            let stream = &mut writer.stream;
            match *element {
                TransformElement::Translation(offset) => stream.field("Translate", to_f32(offset)),
                TransformElement::Rotation(rotation) => {
                    stream.field("Quaternion", <[f64; 4]>::from(rotation.coords))
                }
                TransformElement::Scale(factors) => stream.field("Scale", to_f32(factors)),
                TransformElement::AxisAngle(axis, angle) => {
                    stream.field("Axis", to_f32(*axis)).field("Angle", angle)
                }
                _ => stream.field("Matrix", element.matrix()),
            };
        });
    }
}
