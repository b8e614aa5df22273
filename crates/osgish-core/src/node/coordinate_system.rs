use crate::Ellipsoid;

/// A group that may put its children on a planet. It moves nothing.
///
/// As the root of a scene, its ellipsoid says which way is up.
#[derive(Clone, Debug, Default)]
#[doc(alias = "CoordinateSystemNode")]
pub struct CoordinateSystem {
    ellipsoid: Option<Ellipsoid>,
}

impl CoordinateSystem {
    /// A flat world, in which z is up.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it a round one.
    #[doc(alias = "setEllipsoidModel")]
    #[must_use]
    pub fn with_ellipsoid(self, ellipsoid: Ellipsoid) -> Self {
        Self {
            ellipsoid: Some(ellipsoid),
        }
    }

    /// The planet, if there is one.
    #[doc(alias = "getEllipsoidModel")]
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        self.ellipsoid
    }
}
