//! LODs, and the two nodes that name other files.

use std::ops::Range;

use nalgebra::Point3;
use osgish_core::{BoundingSphere, Lod, LodCenter, RangeMode, UserBound};

use super::{Children, children};
use crate::Place;
use crate::import::Import;
use crate::linked::{Link, Need};
use crate::osg::class::{FLAG, Field, NodeClass, Part, ReadField, UNSIGNED, field, optional};
use crate::osg::stream::Bracket::Block;
use crate::osg::stream::Scalar::{F32, F64};

const CENTER_MODE: Field = field("CenterMode", |r, d| {
    let modes = [
        ("USE_BOUNDING_SPHERE_CENTER", 0, CenterMode::Children),
        ("USER_DEFINED_CENTER", 1, CenterMode::User),
        (
            "UNION_OF_BOUNDING_SPHERE_AND_USER_DEFINED",
            2,
            CenterMode::Union,
        ),
    ];
    r.choice(&modes)
        .map(|mode| d.node.lod.center_mode = Some(mode))
});

const USER_CENTER: Field = optional("UserCenter", |r, d| {
    let [x, y, z, radius] = r.numbers(F64)?;
    if !(x + y + z + radius).is_finite() {
        return Err(r.stream.place().malformed("a centre is not finite"));
    }
    let center = Point3::new(x, y, z);
    d.node.lod.user_sphere = Some(BoundingSphere { center, radius });
    Ok(())
});

const FILES: ReadField = |r, d| {
    r.list(Block, |r| r.stream.string())
        .map(|list| d.node.lod.files = list)
};
const FOLDER: ReadField = |r, d| r.stream.string().map(|path| d.node.lod.folder = path);

pub(crate) const LOD: Part = &[
    CENTER_MODE,
    USER_CENTER,
    field("RangeMode", |r, d| {
        let modes = [
            ("DISTANCE_FROM_EYE_POINT", 0, RangeMode::Distance),
            ("PIXEL_SIZE_ON_SCREEN", 1, RangeMode::PixelSize),
        ];
        r.choice(&modes).map(|mode| d.node.lod.range_mode = mode)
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
    optional("Children", children),
];

pub(crate) const PROXY: Part = &[
    optional("FileNames", FILES),
    optional("Children", children),
    field("DatabasePath", FOLDER),
    field("LoadingExternalReferenceMode", |r, d| {
        let modes = [
            ("LOAD_IMMEDIATELY", 0, Need::Immediate),
            ("DEFER_LOADING_TO_DATABASE_PAGER", 1, Need::OnDemand),
            ("NO_AUTOMATIC_LOADING", 2, Need::OnDemand),
        ];
        r.choice(&modes).map(|need| d.node.lod.need = need)
    }),
    CENTER_MODE,
    USER_CENTER,
];

#[derive(Clone, Copy)]
enum CenterMode {
    Children,
    User,
    Union,
}

#[derive(Default)]
pub(super) struct LodDraft {
    ranges: Vec<Range<f64>>,
    range_mode: RangeMode,
    center_mode: Option<CenterMode>,
    /// Its radius is negative if it has none.
    user_sphere: Option<BoundingSphere>,
    files: Vec<String>,
    folder: String,
    need: Need,
}

impl LodDraft {
    /// Each file beyond the stored children becomes a child.
    pub(super) fn add_externals(
        &self,
        class: NodeClass,
        children: &mut Children,
        place: &Place,
        import: &mut Import,
    ) -> crate::error::Result<()> {
        let need = if let NodeClass::Proxy = class {
            self.need
        } else {
            Need::OnDemand
        };
        let bound = match self.center(CenterMode::User) {
            LodCenter::Sphere(sphere) => Some(sphere),
            _ => None,
        };
        for name in self.files.iter().skip(children.0.len()) {
            let link = || Link::new(import, &self.folder, name, need, place.clone());
            let link = (!name.is_empty()).then(link);
            children
                .0
                .push(link.map(|link| import.external(link, bound)).transpose()?);
        }
        Ok(())
    }

    pub(super) fn finish(&self, class: NodeClass, children: &Children) -> Lod {
        let ranges = children.kept(&self.ranges);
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
        match (self.center_mode.unwrap_or(usual_mode), self.user_sphere) {
            (CenterMode::Children, None) => LodCenter::Children,
            (_, None) => LodCenter::Point(Point3::origin()),
            (_, Some(sphere)) if sphere.radius < 0.0 => LodCenter::Point(sphere.center),
            (CenterMode::Union, Some(sphere)) => LodCenter::Union(sphere),
            // In OSG, giving a centre also turns the mode to the user's.
            (_, Some(sphere)) => LodCenter::Sphere(sphere),
        }
    }
}
