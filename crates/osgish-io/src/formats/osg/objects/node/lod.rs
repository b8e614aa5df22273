//! Builds `osg::LOD`, and the two classes that refer to other files: `PagedLOD` and `ProxyNode`.

use std::ops::Range;

use nalgebra::Point3;
use osgish_core::{BoundingSphere, Group, Lod, LodCenter, RangeMode, UserBound};

use super::ChildList;
use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::EnumTable;
use crate::import::Import;
use crate::import::external_ref::{ExternalRef, LoadMode};

/// The source of a node's centre and radius.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CenterMode {
    /// The bounding sphere of the children.
    Children,
    /// The centre and radius in the file.
    User,
    /// The union of both spheres.
    Union,
}

/// `osg::LOD::CenterMode`. `osg::ProxyNode::CenterMode` has the same values.
pub(crate) const CENTER_MODES: &EnumTable<CenterMode> = &[
    ("USE_BOUNDING_SPHERE_CENTER", 0, CenterMode::Children),
    ("USER_DEFINED_CENTER", 1, CenterMode::User),
    (
        "UNION_OF_BOUNDING_SPHERE_AND_USER_DEFINED",
        2,
        CenterMode::Union,
    ),
];

/// `osg::LOD::RangeMode`.
pub(crate) const RANGE_MODES: &EnumTable<RangeMode> = &[
    ("DISTANCE_FROM_EYE_POINT", 0, RangeMode::Distance),
    ("PIXEL_SIZE_ON_SCREEN", 1, RangeMode::PixelSize),
];

/// `osg::ProxyNode::LoadingExternalReferenceMode`.
pub(crate) const LOAD_MODES: &EnumTable<LoadMode> = &[
    ("LOAD_IMMEDIATELY", 0, LoadMode::Immediate),
    ("DEFER_LOADING_TO_DATABASE_PAGER", 1, LoadMode::OnDemand),
    ("NO_AUTOMATIC_LOADING", 2, LoadMode::OnDemand),
];

/// The fields of a `LOD`, a `PagedLOD` or a `ProxyNode`.
#[derive(Default)]
pub(crate) struct LodBuilder {
    pub(crate) ranges: Vec<Range<f64>>,
    pub(crate) range_mode: RangeMode,
    /// `None` selects the class's default mode.
    pub(crate) center_mode: Option<CenterMode>,
    pub(crate) center: Option<Point3<f64>>,
    /// A negative radius counts as no radius.
    pub(crate) radius: Option<f64>,
    /// One file name per child. The name is ignored for a child that is stored in the current file.
    pub(crate) file_names: Vec<String>,
    /// The folder that the file names are relative to.
    pub(crate) database_path: String,
    /// The mode that decides when a `ProxyNode`'s files are loaded.
    pub(crate) load_mode: LoadMode,
}

impl LodBuilder {
    pub(super) fn build(&self, children: &ChildList) -> Lod {
        let ranges: Vec<Range<f64>> = children.without_skipped(&self.ranges).collect();
        Lod::new(ranges)
            .with_range_mode(self.range_mode)
            .with_center(self.lod_center(CenterMode::Children))
    }

    /// Builds a `PagedLOD`, and appends its external files to `children`.
    pub(super) fn build_paged(
        &self,
        children: &mut ChildList,
        place: &Place,
        import: &mut Import,
    ) -> Result<Lod> {
        self.add_externals(LoadMode::OnDemand, children, place, import)?;

        let mut ranges: Vec<Range<f64>> = children.without_skipped(&self.ranges).collect();
        // OSG's intersector visits a PagedLOD's only child even if that child has no range. To
        // match OSG, give the child a range that starts at 0. An empty range is enough, because a
        // default query looks only at where each range starts when it selects a paged LOD's highest
        // level of detail.
        if ranges.is_empty() && children.len() == 1 {
            ranges.push(0.0..0.0);
        }
        Ok(Lod::paged(ranges)
            .with_range_mode(self.range_mode)
            .with_center(self.lod_center(CenterMode::User)))
    }

    /// Builds a `ProxyNode` as a plain group, and appends its external files to `children`.
    pub(super) fn build_proxy(
        &self,
        children: &mut ChildList,
        place: &Place,
        import: &mut Import,
    ) -> Result<Group> {
        self.add_externals(self.load_mode, children, place, import)?;
        Ok(Group::new())
    }

    /// Combines a `ProxyNode`'s sphere with its initial bound, since a group has only one bound.
    pub(super) fn proxy_bound(&self, initial_bound: Option<UserBound>) -> Option<UserBound> {
        let combined = |sphere| match initial_bound {
            Some(UserBound::AtLeast(initial)) if initial.radius >= 0.0 => initial.union(sphere),
            _ => sphere,
        };
        match self.lod_center(CenterMode::User) {
            LodCenter::Sphere(sphere) => Some(UserBound::Exactly(combined(sphere))),
            LodCenter::Union(sphere) => Some(UserBound::AtLeast(combined(sphere))),
            _ => initial_bound,
        }
    }

    /// Appends an external node for each child that is in another file. `file_names` starts with
    /// the entries for the children that are stored in the current file, so those are skipped.
    fn add_externals(
        &self,
        load_mode: LoadMode,
        children: &mut ChildList,
        place: &Place,
        import: &mut Import,
    ) -> Result<()> {
        let bound = match self.lod_center(CenterMode::User) {
            LodCenter::Sphere(sphere) => Some(sphere),
            _ => None,
        };
        let names = self.file_names.iter().skip(children.len());
        import.charge_linked_files(place, names.len())?;

        for name in names {
            if name.is_empty() {
                children.push_skipped();
                continue;
            }
            let external_ref =
                ExternalRef::from_name(import, &self.database_path, name, load_mode, place.clone());
            children.push(import.insert_external(external_ref, bound));
        }
        Ok(())
    }

    fn lod_center(&self, default_mode: CenterMode) -> LodCenter {
        let mode = self.center_mode.unwrap_or(default_mode);
        // The `Children` mode applies only if no centre is set, because in OSG setting a centre
        // changes that mode to `User`.
        if mode == CenterMode::Children && self.center.is_none() {
            return LodCenter::Children;
        }

        let center = self.center.unwrap_or_default();
        match self.radius.filter(|&radius| radius >= 0.0) {
            None => LodCenter::Point(center),
            Some(radius) if mode == CenterMode::Union => {
                LodCenter::Union(BoundingSphere { center, radius })
            }
            Some(radius) => LodCenter::Sphere(BoundingSphere { center, radius }),
        }
    }
}
