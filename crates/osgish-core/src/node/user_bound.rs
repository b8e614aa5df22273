use crate::math::{BoundingBox, BoundingSphere};

/// What an application says about a node's [bounding sphere](crate::NodeRef::bounding_sphere).
///
/// It moves the home position and the centres of LODs. Unlike in OSG, one that is too small hides nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "InitialBound")]
#[non_exhaustive]
pub enum UserBound {
    /// It holds this sphere too.
    AtLeast(BoundingSphere),
    /// It holds this box too. A drawable's sphere is that of its box, which grows by this one.
    AtLeastBox(BoundingBox),
    /// It is this sphere.
    #[doc(alias = "USER_DEFINED_CENTER")]
    Exactly(BoundingSphere),
}
