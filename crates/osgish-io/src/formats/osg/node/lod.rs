//! LODs, and the two nodes that name other files.

use std::ops::Range;

use nalgebra::Point3;
use osgish_core::{BoundingSphere, Lod, LodCenter, RangeMode, UserBound};

use super::{Children, children};
use crate::Place;
use crate::error::Result;
use crate::formats::osg::class::{Class, NodeClass};
use crate::formats::osg::field::{FLAG, Field, Part, ReadField, UNSIGNED, field, optional};
use crate::formats::osg::layout::EnumTable;
use crate::formats::osg::reader::Reader;
use crate::formats::osg::stream::Bracket::{Block, BlockUnlessEmpty};
use crate::formats::osg::stream::Scalar::{F32, F64};
use crate::import::Import;
use crate::import::external_ref::{ExternalRef, LoadMode};

pub(crate) const CENTER_MODES: &EnumTable<CenterMode> = &[
    ("USE_BOUNDING_SPHERE_CENTER", 0, CenterMode::Children),
    ("USER_DEFINED_CENTER", 1, CenterMode::User),
    (
        "UNION_OF_BOUNDING_SPHERE_AND_USER_DEFINED",
        2,
        CenterMode::Union,
    ),
];

const CENTER_MODE: Field = field("CenterMode", |r, d| {
    r.setting(CENTER_MODES, |mode| d.node.lod.center_mode = Some(mode))
});

const USER_CENTER: Field = optional("UserCenter", |r, d| {
    if let Some([x, y, z, radius]) = finite(r)? {
        d.node.lod.center = Some([x, y, z].into());
        d.node.lod.radius = Some(radius);
    }
    Ok(())
});

fn finite<const N: usize>(reader: &mut Reader<'_>) -> Result<Option<[f64; N]>> {
    let numbers = Some(reader.numbers(F64)?).filter(|all| all.iter().sum::<f64>().is_finite());
    if numbers.is_none() {
        reader.warn("a centre or a radius that is not finite is skipped");
    }
    Ok(numbers)
}

const FILES: ReadField = |r, d| {
    r.list(Block, |r| r.string())
        .map(|list| d.node.lod.files = list)
};
const STORED_CHILDREN: Field = optional("Children", |r, d| children(r, d, BlockUnlessEmpty));
const FOLDER: ReadField = |r, d| r.string().map(|path| d.node.lod.folder = path);

pub(crate) const RANGE_MODES: &EnumTable<RangeMode> = &[
    ("DISTANCE_FROM_EYE_POINT", 0, RangeMode::Distance),
    ("PIXEL_SIZE_ON_SCREEN", 1, RangeMode::PixelSize),
];

pub(crate) const LOD: Part = &[
    CENTER_MODE,
    USER_CENTER,
    field("RangeMode", |r, d| {
        r.setting(RANGE_MODES, |mode| d.node.lod.range_mode = mode)
    }),
    optional("RangeList", |r, d| {
        let ranges = r.list(Block, |r| r.numbers(F32).map(|[min, max]| min..max));
        ranges.map(|ranges| d.node.lod.ranges = ranges)
    }),
];

pub(crate) const PAGED_LOD: Part = &[
    optional("DatabasePath", |r, d| {
        if r.stream.boolean()? {
            FOLDER(r, d)
        } else {
            Ok(())
        }
    }),
    field("FrameNumberOfLastTraversal", UNSIGNED).until(69),
    field("NumChildrenThatCannotBeExpired", UNSIGNED),
    field("DisableExternalChildrenPaging", FLAG),
    optional("RangeDataList", |r, d| {
        FILES(r, d)?;
        r.stream.keyword("PriorityList")?;
        r.list(Block, |r| r.numbers::<2>(F32)).map(drop)
    }),
    STORED_CHILDREN,
];

pub(crate) const LOAD_MODES: &EnumTable<LoadMode> = &[
    ("LOAD_IMMEDIATELY", 0, LoadMode::Immediate),
    ("DEFER_LOADING_TO_DATABASE_PAGER", 1, LoadMode::OnDemand),
    ("NO_AUTOMATIC_LOADING", 2, LoadMode::OnDemand),
];

pub(crate) const PROXY: Part = &[
    optional("FileNames", FILES),
    STORED_CHILDREN,
    field("DatabasePath", FOLDER),
    field("LoadingExternalReferenceMode", |r, d| {
        r.setting(LOAD_MODES, |load_mode| d.node.lod.load_mode = load_mode)
    }),
    CENTER_MODE,
    USER_CENTER,
];

/// Of all three in `.osg`.
pub(crate) const LEGACY: Part = &[
    field("Center", |r, d| {
        finite(r).map(|xyz| d.node.lod.center = xyz.map(Point3::from))
    }),
    field("Radius", |r, d| {
        // In this syntax, only a `Center` makes a proxy's radius count.
        if let Class::Node(NodeClass::Proxy) = d.class {
            d.node.lod.center_mode = Some(CenterMode::Children);
        }
        finite(r).map(|radius| d.node.lod.radius = radius.map(|[radius]| radius))
    }),
    field("Ranges", |r, d| {
        let limits = r.list(Block, |r| r.stream.number(F32))?;
        d.node.lod.ranges = limits.array_windows().map(|&[min, max]| min..max).collect();
        Ok(())
    }),
    field("DatabasePath", FOLDER),
    field("FileNameList", FILES),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CenterMode {
    Children,
    User,
    Union,
}

#[derive(Default)]
pub(super) struct LodDraft {
    ranges: Vec<Range<f64>>,
    range_mode: RangeMode,
    center_mode: Option<CenterMode>,
    center: Option<Point3<f64>>,
    /// A negative one is none.
    radius: Option<f64>,
    files: Vec<String>,
    folder: String,
    load_mode: LoadMode,
}

impl LodDraft {
    /// Each file beyond the stored children becomes a child.
    pub(super) fn add_externals(
        &self,
        class: NodeClass,
        children: &mut Children,
        place: &Place,
        import: &mut Import,
    ) -> Result<()> {
        let load_mode = if let NodeClass::Proxy = class {
            self.load_mode
        } else {
            LoadMode::OnDemand
        };
        let bound = match self.center(CenterMode::User) {
            LodCenter::Sphere(sphere) => Some(sphere),
            _ => None,
        };
        let names = self.files.iter().skip(children.0.len());
        import.charge_linked_files(place, names.len())?;
        for name in names {
            let link =
                || ExternalRef::from_name(import, &self.folder, name, load_mode, place.clone());
            let link = (!name.is_empty()).then(link);
            children
                .0
                .push(link.map(|link| import.insert_external(link, bound)));
        }
        Ok(())
    }

    pub(super) fn finish(&self, class: NodeClass, children: &Children) -> Lod {
        let mut ranges: Vec<Range<f64>> = children.kept(&self.ranges).collect();
        // OSG's intersector takes a paged LOD's only child even if it has no range.
        if matches!(class, NodeClass::PagedLod) && ranges.is_empty() && children.0.len() == 1 {
            ranges.push(0.0..0.0);
        }
        let (lod, usual_mode) = match class {
            NodeClass::PagedLod => (Lod::paged(ranges), CenterMode::User),
            _ => (Lod::new(ranges), CenterMode::Children),
        };
        lod.with_range_mode(self.range_mode)
            .with_center(self.center(usual_mode))
    }

    /// A proxy is read as a group, so its sphere joins its initial bound.
    pub(super) fn proxy_bound(&self, initial: Option<UserBound>) -> Option<UserBound> {
        let joined = |sphere| match initial {
            Some(UserBound::AtLeast(initial)) if initial.radius >= 0.0 => initial.union(sphere),
            _ => sphere,
        };
        match self.center(CenterMode::User) {
            LodCenter::Sphere(sphere) => Some(UserBound::Exactly(joined(sphere))),
            LodCenter::Union(sphere) => Some(UserBound::AtLeast(joined(sphere))),
            _ => initial,
        }
    }

    fn center(&self, usual_mode: CenterMode) -> LodCenter {
        let (mode, center) = (
            self.center_mode.unwrap_or(usual_mode),
            self.center.unwrap_or_default(),
        );
        match self.radius.filter(|&radius| radius >= 0.0) {
            // In OSG, giving a centre also turns the mode to the user's.
            _ if mode == CenterMode::Children && self.center.is_none() => LodCenter::Children,
            None => LodCenter::Point(center),
            Some(radius) if mode == CenterMode::Union => {
                LodCenter::Union(BoundingSphere { center, radius })
            }
            Some(radius) => LodCenter::Sphere(BoundingSphere { center, radius }),
        }
    }
}
