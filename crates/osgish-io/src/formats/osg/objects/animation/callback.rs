//! Builds callbacks and the objects inside them: paths, animations, channels and stacked elements.

use std::rc::Rc;

use nalgebra::{Isometry3, Matrix4, Point3, Unit, UnitQuaternion, Vector3};
use osgish_core::{Animatable, AnimationPath, AnimationPathCallback, LoopMode, TransformElement};

use super::Chain;
use super::channel::{ChannelBuilder, ChannelType, NamedChannel};
use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::{EnumTable, Object};
use crate::import::Import;
use crate::limits::MAX_FIELD_DEPTH;

/// `osg::AnimationPath::LoopMode`.
pub(crate) const PATH_LOOP_MODES: &EnumTable<Option<LoopMode>> = &[
    ("SWING", 0, Some(LoopMode::Swing)),
    ("LOOP", 1, Some(LoopMode::Loop)),
    ("NO_LOOPING", 2, None),
];

/// `osgAnimation::Animation::PlayMode`.
pub(crate) const PLAY_MODES: &EnumTable<Option<LoopMode>> = &[
    ("STAY", 1, None),
    ("ONCE", 0, None),
    ("LOOP", 2, Some(LoopMode::Loop)),
    ("PPONG", 3, Some(LoopMode::Swing)),
];

/// The numbers of a path's keyframe: its time, position, rotation and scale.
pub(crate) type ControlPoint = [f64; 11];

/// The class of a callback, or of an object that belongs to one.
#[derive(Clone, Copy)]
pub(crate) enum AnimationClass {
    /// A callback that stands for an application's own code, which no file can hold.
    ForeignCallback,
    /// A callback that osgish has no need of. Only the callbacks that are nested in it are kept.
    InertCallback,
    PathCallback,
    Manager,
    UpdateMatrixTransform,
    UpdateMorph,
    Path,
    Animation,
    /// A channel in `.osg`. The oldest channels have no type until their keyframes state it.
    Channel(Option<ChannelType>),
    Translate,
    Scale,
    Quaternion,
    RotateAxis,
    Matrix,
}

/// A finished object of an [`AnimationClass`].
#[derive(Clone)]
pub(crate) enum AnimationObject {
    /// A callback, followed by those that are nested in it.
    Chain(Rc<Chain>),
    Path(Rc<AnimationPath>),
    Animation(Rc<Animation>),
    Channel(Rc<NamedChannel>),
    Element(Rc<NamedElement>),
}

/// An update callback that has an effect on the scene.
pub(crate) enum Callback {
    Path(AnimationPathCallback),
    Manager(Vec<Rc<Animation>>),
    /// An `UpdateMatrixTransform` or an `UpdateBone`.
    Stack {
        name: String,
        elements: Vec<Rc<NamedElement>>,
    },
    /// An `UpdateMorph`, with the target names that it answers to.
    Morph(Vec<String>),
}

/// An `osgAnimation::Animation`.
pub(crate) struct Animation {
    pub(super) name: String,
    /// The seconds that one pass takes, or 0 to play the keyframes at their own speed.
    pub(super) duration: f64,
    pub(super) loop_mode: Option<LoopMode>,
    pub(super) channels: Vec<Rc<NamedChannel>>,
}

/// An element of a stack, with the name by which channels find it.
pub(crate) struct NamedElement {
    pub(super) name: String,
    pub(super) value: TransformElement,
}

/// The fields of an object of any [`AnimationClass`]. `None` stands for a field's default.
#[derive(Default)]
pub(crate) struct AnimationBuilder {
    nested: Chain,
    path: Option<Rc<AnimationPath>>,
    animations: Vec<Rc<Animation>>,
    elements: Vec<Rc<NamedElement>>,
    pub(crate) channels: Vec<Rc<NamedChannel>>,
    pub(crate) channel: ChannelBuilder,
    pub(crate) target_names: Vec<String>,
    pub(crate) control_points: Vec<ControlPoint>,
    pub(crate) loop_mode: Option<Option<LoopMode>>,
    pub(crate) duration: f64,
    pub(crate) pivot: Point3<f64>,
    pub(crate) is_inverse: bool,
    pub(crate) is_paused: bool,
    pub(crate) time_offset: f64,
    pub(crate) time_multiplier: Option<f64>,
    /// An element's translation, scale or axis.
    pub(crate) vector: Option<[f64; 3]>,
    pub(crate) angle: f64,
    pub(crate) quaternion: [f64; 4],
    pub(crate) matrix: Option<Matrix4<f64>>,
}

impl AnimationBuilder {
    /// Stores a nested object according to its class.
    pub(crate) fn add_nested(&mut self, object: Object, place: &Place) -> Result<()> {
        let Object::Animation(object) = object else {
            return Ok(());
        };
        match object {
            AnimationObject::Chain(chain) => extend_chain(&mut self.nested, &chain, place)?,
            AnimationObject::Path(path) => self.path = Some(path),
            AnimationObject::Animation(animation) => self.animations.push(animation),
            AnimationObject::Channel(channel) => self.channels.push(channel),
            AnimationObject::Element(element) => self.elements.push(element),
        }
        Ok(())
    }

    pub(crate) fn finish(
        self,
        class: AnimationClass,
        name: String,
        place: &Place,
        import: &mut Import,
    ) -> AnimationObject {
        let loop_mode = self.loop_mode.unwrap_or(Some(LoopMode::Loop));
        let callback = match class {
            AnimationClass::ForeignCallback => {
                import.warn(place.clone(), "an application's own callbacks are skipped");
                None
            }
            AnimationClass::InertCallback => None,
            AnimationClass::PathCallback => self.path_callback(place, import).map(Callback::Path),
            AnimationClass::Manager => Some(Callback::Manager(self.animations)),
            AnimationClass::UpdateMatrixTransform => Some(Callback::Stack {
                name,
                elements: self.elements,
            }),
            // Before an `UpdateMorph` had target names, channels used its own name.
            AnimationClass::UpdateMorph if self.target_names.is_empty() => {
                Some(Callback::Morph(vec![name]))
            }
            AnimationClass::UpdateMorph => Some(Callback::Morph(self.target_names)),
            AnimationClass::Path => {
                let path = self.build_path(place, import).with_loop_mode(loop_mode);
                return AnimationObject::Path(Rc::new(path));
            }
            AnimationClass::Animation => {
                return AnimationObject::Animation(Rc::new(Animation {
                    name,
                    duration: self.duration,
                    loop_mode,
                    channels: self.channels,
                }));
            }
            AnimationClass::Channel(_) => {
                let channel = self.channel.finish(name, place, import);
                return AnimationObject::Channel(Rc::new(channel));
            }
            _ => {
                let value = self.element(class, place, import);
                return AnimationObject::Element(Rc::new(NamedElement { name, value }));
            }
        };
        let chain = callback.map(Rc::new).into_iter().chain(self.nested);
        AnimationObject::Chain(Rc::new(chain.collect()))
    }

    fn path_callback(&self, place: &Place, import: &mut Import) -> Option<AnimationPathCallback> {
        let mut callback = AnimationPathCallback::new(self.path.as_deref()?.clone());
        callback.pivot = self.pivot;
        callback.is_inverse = self.is_inverse;
        callback.is_paused = self.is_paused;
        callback.time_offset = self.time_offset;
        callback.time_multiplier = self.time_multiplier.unwrap_or(1.0);

        let timing = [callback.time_offset, callback.time_multiplier];
        if !all_finite(&timing) || !all_finite(self.pivot.coords.as_slice()) {
            let message = "a path is skipped, since its pivot or timing is not finite";
            import.warn(place.clone(), message);
            return None;
        }
        Some(callback)
    }

    fn build_path(&self, place: &Place, import: &mut Import) -> AnimationPath {
        let finite_points = self.control_points.iter().filter(|key| all_finite(*key));
        if finite_points.clone().count() < self.control_points.len() {
            let message = "a path's keyframes that are not finite are skipped";
            import.warn(place.clone(), message);
        }
        AnimationPath::from_scaled_keys(finite_points.map(|point| {
            let &[time, x, y, z, i, j, k, w, ref scale @ ..] = point;
            let rotation = UnitQuaternion::from_control([i, j, k, w].into());
            let pose = Isometry3::from_parts([x, y, z].into(), rotation);
            (time, pose, Vector3::from(*scale))
        }))
    }

    fn element(
        &self,
        class: AnimationClass,
        place: &Place,
        import: &mut Import,
    ) -> TransformElement {
        let vector_or = |default| Vector3::from(self.vector.unwrap_or(default));
        let element = match class {
            AnimationClass::Translate => TransformElement::Translation(vector_or([0.0; 3])),
            AnimationClass::Scale => TransformElement::Scale(vector_or([1.0; 3])),
            AnimationClass::Quaternion => {
                TransformElement::Rotation(UnitQuaternion::from_control(self.quaternion.into()))
            }
            // In OSG, an axis of zero length gives no rotation.
            AnimationClass::RotateAxis => Unit::try_new(vector_or([1.0, 0.0, 0.0]), 0.0)
                .map_or(TransformElement::Matrix(Matrix4::identity()), |axis| {
                    TransformElement::AxisAngle(axis, self.angle)
                }),
            _ => TransformElement::Matrix(self.matrix.unwrap_or(Matrix4::identity())),
        };
        if !all_finite(element.matrix().as_slice()) || !all_finite(&self.quaternion) {
            let message = "an element of an animated transform is skipped, since it is not finite";
            import.warn(place.clone(), message);
            return TransformElement::Matrix(Matrix4::identity());
        }
        element
    }
}

/// Appends callbacks to a chain. The length is limited because, with shared callbacks, a small file
/// could double it again and again.
pub(crate) fn extend_chain(chain: &mut Chain, more: &Chain, place: &Place) -> Result<()> {
    if chain.len() + more.len() > MAX_FIELD_DEPTH {
        let cause = format!("callbacks are nested more than {MAX_FIELD_DEPTH} deep");
        return Err(place.too_large(cause));
    }
    chain.extend_from_slice(more);
    Ok(())
}

fn all_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}
