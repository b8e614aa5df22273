//! [`UserBound`], an application's override of a node's bounding sphere.

use crate::math::{BoundingBox, BoundingSphere};

/// A bound, set by the application, that enlarges or replaces a node's [bounding
/// sphere](crate::NodeRef::bounding_sphere).
///
/// A user bound affects the centre from which an LOD measures distance. It also affects where a
/// camera manipulator starts (its home position). Unlike in OSG, a bound that is too small never
/// hides geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "InitialBound")]
#[non_exhaustive]
pub enum UserBound {
    /// The bounding sphere is enlarged to contain this sphere.
    AtLeast(BoundingSphere),
    /// The bounding sphere is enlarged to contain this AABB. For a drawable, the AABB is first
    /// merged with the geometry's AABB, and the sphere is computed from the result.
    AtLeastBox(BoundingBox),
    /// The bounding sphere is replaced by this sphere.
    #[doc(alias = "USER_DEFINED_CENTER")]
    Exactly(BoundingSphere),
}
