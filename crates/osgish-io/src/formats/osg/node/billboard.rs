use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::direction;
use osgish_core::{Billboard, BillboardMode};

use super::Children;
use crate::error::Result;
use crate::formats::osg::field::{Part, field, optional};
use crate::formats::osg::layout::EnumTable;
use crate::formats::osg::reader::Reader;
use crate::formats::osg::stream::Bracket::Block;
use crate::formats::osg::stream::Scalar::{F32, F64};

pub(crate) const BILLBOARD: Part = &[
    field("Mode", |r, d| {
        r.setting(BILLBOARD_MODES, |mode| d.node.billboard.mode = mode)
    }),
    field("Axis", |r, d| {
        unit(r).map(|axis| d.node.billboard.axis = axis)
    }),
    field("Normal", |r, d| {
        unit(r).map(|normal| d.node.billboard.normal = normal)
    }),
    optional("PositionList", |r, d| {
        let positions = r.list(Block, |r| r.numbers(F64).map(Point3::from));
        positions.map(|list| d.node.billboard.positions = list)
    }),
];

pub(crate) const BILLBOARD_MODES: &EnumTable<BillboardMode> = &[
    ("AXIAL_ROT", 2, BillboardMode::Axial),
    ("POINT_ROT_EYE", 0, BillboardMode::PointEye),
    ("POINT_ROT_WORLD", 1, BillboardMode::PointWorld),
];

fn unit(reader: &mut Reader<'_>) -> Result<Option<Unit<Vector3<f64>>>> {
    let unit = direction(reader.numbers::<3>(F32)?.into());
    if unit.is_none() {
        reader.warn("a billboard's direction that is zero or not finite is skipped");
    }
    Ok(unit)
}

#[derive(Default)]
pub(super) struct BillboardDraft {
    mode: BillboardMode,
    axis: Option<Unit<Vector3<f64>>>,
    normal: Option<Unit<Vector3<f64>>>,
    positions: Vec<Point3<f64>>,
}

impl BillboardDraft {
    pub(super) fn finish(&self, children: &Children) -> Billboard {
        Billboard::new(children.kept(&self.positions))
            .with_mode(self.mode)
            .with_axis(self.axis.unwrap_or(Vector3::z_axis()))
            .with_normal(self.normal.unwrap_or(-Vector3::y_axis()))
    }
}
