//! Builds `osg::Billboard`.

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{Billboard, BillboardMode};

use super::ChildList;
use crate::formats::osg::objects::EnumTable;

/// `osg::Billboard::Mode`.
pub(crate) const BILLBOARD_MODES: &EnumTable<BillboardMode> = &[
    ("AXIAL_ROT", 2, BillboardMode::Axial),
    ("POINT_ROT_EYE", 0, BillboardMode::PointEye),
    ("POINT_ROT_WORLD", 1, BillboardMode::PointWorld),
];

/// The fields of a `Billboard`. A missing axis or normal takes OSG's default.
#[derive(Default)]
pub(crate) struct BillboardBuilder {
    pub(crate) mode: BillboardMode,
    pub(crate) axis: Option<Unit<Vector3<f64>>>,
    pub(crate) normal: Option<Unit<Vector3<f64>>>,
    /// One position per drawable.
    pub(crate) positions: Vec<Point3<f64>>,
}

impl BillboardBuilder {
    pub(super) fn build(&self, children: &ChildList) -> Billboard {
        Billboard::new(children.without_skipped(&self.positions))
            .with_mode(self.mode)
            .with_axis(self.axis.unwrap_or(Vector3::z_axis()))
            .with_normal(self.normal.unwrap_or(-Vector3::y_axis()))
    }
}
