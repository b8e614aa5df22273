//! Morph targets, also known as blend shapes.

use std::sync::Arc;

use nalgebra::{Point3, Vector3};

use crate::error::AnimationError;
use crate::math::BoundingBox;

/// A drawable's morph targets, each with a weight. A vertex moves by the weighted sum of its
/// offsets.
///
/// ```
/// # use osgish_core::{Drawable, Geometry, Morph, MorphTarget, Scene};
/// let sail = Geometry::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 3.0]], [[0, 1, 2]])?;
/// let taller = MorphTarget::new([[0.0; 3], [0.0; 3], [0.0, 0.0, 2.0]])?;
/// let mut scene = Scene::with_root(Drawable::new(sail).with_morph(Morph::new([taller]))?);
///
/// scene.node_mut(scene.root())?.morph_mut()?.set_weight(0, 0.5);
/// assert_eq!(scene.root_node().bounding_box().map(|bounds| bounds.max.z), Some(4.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MorphGeometry")]
pub struct Morph {
    targets: Arc<[MorphTarget]>,
    weights: Vec<f64>,
}

/// One shape of a [`Morph`]: an offset for each vertex, and optionally for each normal. Cloning is
/// cheap, because clones share the data.
#[derive(Clone, Debug, PartialEq)]
pub struct MorphTarget {
    name: String,
    offsets: Arc<[Vector3<f64>]>,
    normal_offsets: Option<Arc<[Vector3<f64>]>>,
    /// The AABB of the offsets and the zero vector.
    offset_box: BoundingBox,
}

impl Morph {
    /// Creates a morph in which every weight is 0.
    pub fn new(targets: impl IntoIterator<Item = MorphTarget>) -> Self {
        let targets: Arc<[MorphTarget]> = targets.into_iter().collect();
        Self {
            weights: vec![0.0; targets.len()],
            targets,
        }
    }

    /// Returns the targets.
    #[doc(alias = "getMorphTargetList")]
    pub fn targets(&self) -> impl ExactSizeIterator<Item = &MorphTarget> + Clone {
        self.targets.iter()
    }

    /// Returns a target's weight, or `None` if the index is out of range.
    #[doc(alias = "getWeight")]
    pub fn weight(&self, target: usize) -> Option<f64> {
        self.weights.get(target).copied()
    }

    /// Sets a target's weight, which may be negative or above 1. Does nothing if the index is out
    /// of range, or if the weight is not finite.
    #[doc(alias = "setWeight")]
    pub fn set_weight(&mut self, target: usize, weight: f64) {
        if let Some(stored) = self.weights.get_mut(target).filter(|_| weight.is_finite()) {
            *stored = weight;
        }
    }

    /// Returns the targets whose weight is not 0, each with its weight.
    pub(super) fn active_targets(&self) -> impl Iterator<Item = (&MorphTarget, f64)> {
        let weighted = self.targets.iter().zip(self.weights.iter().copied());
        weighted.filter(|&(_, weight)| weight != 0.0)
    }

    /// Grows an AABB so that it contains its vertices after they are morphed.
    pub(super) fn grow(&self, mut bounds: BoundingBox) -> BoundingBox {
        for (target, weight) in self.active_targets() {
            let from_min = target.offset_box.min.coords * weight;
            let from_max = target.offset_box.max.coords * weight;
            bounds.min += from_min.inf(&from_max);
            bounds.max += from_min.sup(&from_max);
        }
        bounds
    }
}

impl MorphTarget {
    /// Creates a target from the distance that each vertex moves at weight 1.
    ///
    /// # Errors
    /// Fails if an offset is not finite.
    pub fn new(
        offsets: impl IntoIterator<Item = impl Into<Vector3<f64>>>,
    ) -> Result<Self, AnimationError> {
        let offsets = collect_finite(offsets)?;
        let mut offset_box = BoundingBox {
            min: Point3::origin(),
            max: Point3::origin(),
        };
        for &offset in offsets.iter() {
            offset_box.min = offset_box.min.inf(&offset.into());
            offset_box.max = offset_box.max.sup(&offset.into());
        }
        Ok(Self {
            name: String::new(),
            offsets,
            normal_offsets: None,
            offset_box,
        })
    }

    /// Sets the change of each vertex's normal at weight 1.
    ///
    /// # Errors
    /// Fails if an offset is not finite.
    #[doc(alias = "setMorphNormals")]
    pub fn with_normal_offsets(
        mut self,
        offsets: impl IntoIterator<Item = impl Into<Vector3<f64>>>,
    ) -> Result<Self, AnimationError> {
        self.normal_offsets = Some(collect_finite(offsets)?);
        Ok(self)
    }

    /// Names the target.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Returns the target's name, or `None` if the name is empty.
    pub fn name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }

    /// Returns each vertex's offset.
    pub fn offsets(&self) -> impl ExactSizeIterator<Item = Vector3<f64>> + Clone {
        self.offsets.iter().copied()
    }

    /// Returns each normal's offset, if the target changes the normals.
    pub fn normal_offsets(&self) -> Option<impl ExactSizeIterator<Item = Vector3<f64>> + Clone> {
        Some(self.normal_offsets.as_ref()?.iter().copied())
    }
}

fn collect_finite(
    offsets: impl IntoIterator<Item = impl Into<Vector3<f64>>>,
) -> Result<Arc<[Vector3<f64>]>, AnimationError> {
    let offsets: Arc<[Vector3<f64>]> = offsets.into_iter().map(Into::into).collect();
    let is_finite = |offset: &Vector3<f64>| offset.iter().all(|x| x.is_finite());
    match offsets.iter().position(|offset| !is_finite(offset)) {
        Some(vertex) => Err(AnimationError::BadOffset { vertex }),
        None => Ok(offsets),
    }
}
