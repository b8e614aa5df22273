//! Packs a transform's stack into nested glTF nodes.
//!
//! glTF can animate only a node's translation, rotation and scale (TRS), which apply in that order.
//! An element that does not fit this order starts a child node.

use std::f64::consts::FRAC_PI_2;
use std::io;
use std::rc::Rc;

use nalgebra::{Matrix3, Matrix4, Rotation3, UnitQuaternion, Vector3};
use osgish_core::internal::linear_part;
use osgish_core::{Curve, TransformElement};

use super::shear::factor_shear;
use super::track::{Driver, Track, resample};
use crate::export::KeyframeBudget;
use crate::formats::gltf::document::TargetPath;

/// The number of straight pieces that stand for the span between two matrix keyframes.
const STEPS_PER_MATRIX_SPAN: usize = 16;

/// The largest shear, relative to a matrix's size, that is dropped without a warning.
const MAX_UNNOTICED_SHEAR: f64 = 1e-4;

/// An axis that is shorter than this, relative to the longest, has no direction.
const MIN_RELATIVE_AXIS_LENGTH: f64 = 1e-8;

/// The tracks of one element of a stack, each with its [animation](Driver::animation).
pub(super) type ElementTracks = Vec<(Option<usize>, Track)>;

/// Nested glTF nodes, with the outermost first.
#[derive(Clone, Default)]
pub(super) struct TrsChain {
    pub(super) nodes: Vec<TrsNode>,
    /// Whether an animated matrix has lost its shear.
    pub(super) has_lost_shear: bool,
}

/// The properties of one glTF node, and their motion.
#[derive(Clone, Default)]
pub(super) struct TrsNode {
    pub(super) translation: Option<Vector3<f64>>,
    pub(super) rotation: Option<UnitQuaternion<f64>>,
    pub(super) scale: Option<Vector3<f64>>,
    pub(super) drivers: Vec<Rc<Driver>>,
}

impl TrsChain {
    /// Appends an element of a stack. Tracks that do not fit the element are ignored.
    pub(super) fn push(
        &mut self,
        element: TransformElement,
        mut tracks: ElementTracks,
        budget: &mut KeyframeBudget,
    ) -> io::Result<()> {
        tracks.retain(|(_, track)| element.driven_by(&track.curve, 0.0).is_some());
        match element {
            TransformElement::Translation(offset) => self.push_translation(offset, tracks),
            TransformElement::Rotation(rotation) => self.push_rotation(rotation, tracks),
            TransformElement::Scale(factors) => self.push_scale(factors, tracks),
            TransformElement::AxisAngle(axis, angle) => {
                // Slerp takes the shorter arc, so no piece may reach half a turn.
                let steps = |from: f64, to: f64| ((to - from).abs() / FRAC_PI_2).ceil() as usize;
                let to_rotation = |angle| UnitQuaternion::from_axis_angle(&axis, angle);
                for (_, track) in &mut tracks {
                    if let Curve::Scalar(keys) = &track.curve {
                        track.curve = Curve::Rotation(resample(budget, keys, steps, to_rotation)?);
                    }
                }
                self.push_rotation(to_rotation(angle), tracks);
            }
            _ if tracks.is_empty() => self.push_matrix(&element.matrix()),
            _ => self.push_animated_matrix(&element.matrix(), &tracks, budget)?,
        }
        Ok(())
    }

    /// Appends a fixed matrix, which may have shear or be singular.
    pub(super) fn push_matrix(&mut self, matrix: &Matrix4<f64>) {
        let factors = factor_shear(matrix).filter(|(outer, _)| outer.sum().is_finite());
        let (outer, inner) = factors.unwrap_or((*matrix, Matrix4::identity()));
        self.push_trs(decompose(&outer), Default::default());
        self.push_rotation(decompose(&inner).1, Vec::new());
    }

    fn push_animated_matrix(
        &mut self,
        matrix: &Matrix4<f64>,
        tracks: &ElementTracks,
        budget: &mut KeyframeBudget,
    ) -> io::Result<()> {
        let mut split_tracks: [ElementTracks; 3] = Default::default();
        self.has_lost_shear |= has_shear(matrix);
        for (animation, track) in tracks {
            let Curve::Matrix(keys) = &track.curve else {
                continue;
            };
            let steps = |_, _| STEPS_PER_MATRIX_SPAN;
            let to_scale = |matrix| {
                self.has_lost_shear |= has_shear(&matrix);
                decompose(&matrix).2
            };
            let curves = [
                Curve::Vector(resample(
                    budget,
                    keys,
                    |_, _| 1,
                    |matrix| decompose(&matrix).0,
                )?),
                Curve::Rotation(resample(budget, keys, steps, |matrix| {
                    decompose(&matrix).1
                })?),
                Curve::Vector(resample(budget, keys, steps, to_scale)?),
            ];
            for (list, curve) in split_tracks.iter_mut().zip(curves) {
                let timeline = track.timeline;
                list.push((*animation, Track { curve, timeline }));
            }
        }
        self.push_trs(decompose(matrix), split_tracks);
        Ok(())
    }

    fn push_trs(&mut self, (translation, rotation, scale): Trs, tracks: [ElementTracks; 3]) {
        let [translations, rotations, scales] = tracks;
        self.push_translation(translation, translations);
        self.push_rotation(rotation, rotations);
        self.push_scale(scale, scales);
    }

    fn push_translation(&mut self, offset: Vector3<f64>, tracks: ElementTracks) {
        if offset != Vector3::zeros() || !tracks.is_empty() {
            self.node_for(TargetPath::Translation, tracks).translation = Some(offset);
        }
    }

    fn push_rotation(&mut self, rotation: UnitQuaternion<f64>, tracks: ElementTracks) {
        if rotation != UnitQuaternion::identity() || !tracks.is_empty() {
            self.node_for(TargetPath::Rotation, tracks).rotation = Some(rotation);
        }
    }

    fn push_scale(&mut self, factors: Vector3<f64>, tracks: ElementTracks) {
        if factors != Vector3::repeat(1.0) || !tracks.is_empty() {
            self.node_for(TargetPath::Scale, tracks).scale = Some(factors);
        }
    }

    /// Returns the node that takes the next property, and gives it the property's tracks.
    fn node_for(&mut self, path: TargetPath, tracks: ElementTracks) -> &mut TrsNode {
        let fits = |node: &TrsNode| match path {
            TargetPath::Scale => node.scale.is_none(),
            TargetPath::Rotation => node.scale.is_none() && node.rotation.is_none(),
            _ => false,
        };
        if !self.nodes.last().is_some_and(fits) {
            self.nodes.push(TrsNode::default());
        }
        let node = self.nodes.last_mut().expect("there is at least one node");
        for (animation, track) in tracks {
            node.drivers.push(Rc::new(Driver {
                animation,
                path,
                tracks: vec![track],
            }));
        }
        node
    }
}

/// A translation, a rotation and a scale.
pub(super) type Trs = (Vector3<f64>, UnitQuaternion<f64>, Vector3<f64>);

/// Splits a matrix by Gram–Schmidt orthogonalisation, which drops any shear. A mirror gets three
/// negative scale factors. A matrix that is not finite becomes a scale of 0.
pub(super) fn decompose(matrix: &Matrix4<f64>) -> Trs {
    if !matrix.sum().is_finite() {
        return Default::default();
    }
    let linear = linear_part(matrix);
    let unit = linear / linear.amax().max(f64::MIN_POSITIVE);
    let proper = unit * if unit.determinant() < 0.0 { -1.0 } else { 1.0 };

    // Start from the longest axis. An axis that a singular matrix lacks may be any perpendicular.
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| proper.column(b).norm().total_cmp(&proper.column(a).norm()));
    let mut basis = Matrix3::zeros();
    for axis in order {
        let candidates = [proper.column(axis).into_owned()]
            .into_iter()
            .chain([axis, axis + 1, axis + 2].map(|index| Vector3::ith(index % 3, 1.0)));
        let direction = candidates
            .map(|candidate| candidate - basis * basis.tr_mul(&candidate))
            .find_map(|rest| rest.try_normalize(MIN_RELATIVE_AXIS_LENGTH));
        basis.set_column(axis, &direction.expect("some unit axis is outside a plane"));
    }
    if basis.determinant() < 0.0 {
        basis.column_mut(order[2]).neg_mut();
    }

    let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(basis));
    let rotation = UnitQuaternion::new_normalize(rotation.into_inner());
    (
        matrix.column(3).xyz(),
        rotation,
        basis.tr_mul(&linear).diagonal(),
    )
}

/// Returns whether [`decompose`] loses a noticeable part of a matrix.
pub(super) fn has_shear(matrix: &Matrix4<f64>) -> bool {
    let (_, rotation, scale) = decompose(matrix);
    let kept = rotation.to_rotation_matrix() * Matrix3::from_diagonal(&scale);
    (linear_part(matrix) - kept).amax() > MAX_UNNOTICED_SHEAR * scale.amax()
}
