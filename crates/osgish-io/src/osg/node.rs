//! The fields of nodes, and the nodes that they make.

use std::mem;
use std::ops::Range;

use nalgebra::{Matrix4, Point3, Unit, Vector3};
use osgish_core::{
    Billboard, BoundingSphere, CoordinateSystem, Ellipsoid, Geode, Group, Lod, LodCenter, Node,
    NodeId, NodeKind, NodeMask, PositionAttitude, RangeMode, Switch, Transform,
};

use super::class::{Draft, FLAG, NodeClass, Part, REFERENCE, ReadField, field, optional};
use super::reader::{Object, Reader};
use super::stream::Bracket::{Block, Braces};
use super::stream::Scalar::{F32, F64};
use crate::Place;
use crate::error::Result;
use crate::import::{Import, attitude};

pub(super) const NODE: Part = &[
    optional("InitialBound", INITIAL_BOUND),
    field("ComputeBoundingSphereCallback", REFERENCE),
    field("UpdateCallback", REFERENCE),
    field("EventCallback", REFERENCE),
    field("CullCallback", REFERENCE),
    field("CullingActive", FLAG),
    field("NodeMask", NODE_MASK),
    optional("Descriptions", |r, _| {
        r.warn("descriptions are skipped");
        r.list(Block, |r| r.stream.string()).map(drop)
    })
    .until(76),
    field("StateSet", REFERENCE),
];

pub(super) const NODE_MASK: ReadField = |r, d| r.unsigned().map(|bits| d.node.mask = bits.into());

pub(super) const INITIAL_BOUND: ReadField = |r, _| {
    r.warn("an initial bound is skipped");
    r.stream.open(Block)?;
    r.stream.skip_block()
};

pub(super) const GROUP: Part = &[optional("Children", children)];

pub(super) const GEODE: Part = &[optional("Drawables", children)];

pub(super) const TRANSFORM: Part = &[field("ReferenceFrame", |r, _| {
    let frames = [
        ("RELATIVE_RF", 0, false),
        ("ABSOLUTE_RF", 1, true),
        ("ABSOLUTE_RF_INHERIT_VIEWPOINT", 2, true),
    ];
    if r.choice(&frames)? {
        r.warn("an absolute transform is read as a relative one");
    }
    Ok(())
})];

pub(super) const MATRIX: Part = &[field("Matrix", |r, d| {
    r.within(Block, |r| r.numbers::<16>(F64))
        .map(|numbers| d.node.matrix = Transform::new(Matrix4::from_column_slice(&numbers)))
})];

pub(super) const POSITION_ATTITUDE: Part = &[
    field("Position", |r, d| {
        r.numbers(F64).map(|xyz| d.node.parts.position = xyz.into())
    }),
    field("Attitude", |r, d| {
        r.numbers(F64)
            .map(|xyzw| d.node.parts.attitude = attitude(xyzw))
    }),
    field("Scale", |r, d| {
        r.numbers::<3>(F64)
            .map(|xyz| d.node.parts.scale = xyz.into())
    }),
    field("PivotPoint", |r, d| {
        r.numbers(F64).map(|xyz| d.node.parts.pivot = xyz.into())
    }),
];

pub(super) const SWITCH: Part = &[
    field("NewChildDefaultValue", |r, _| {
        if !r.stream.boolean()? {
            r.warn("a switch's default is skipped: children that are added later will be on");
        }
        Ok(())
    }),
    field("ValueList", |r, d| {
        r.list(Braces, |r| r.stream.boolean())
            .map(|on| d.node.values = on)
    }),
];

pub(super) const LOD: Part = &[
    field("CenterMode", |r, d| {
        let modes = [
            ("USE_BOUNDING_SPHERE_CENTER", 0, CenterMode::Children),
            ("USER_DEFINED_CENTER", 1, CenterMode::User),
            (
                "UNION_OF_BOUNDING_SPHERE_AND_USER_DEFINED",
                2,
                CenterMode::Union,
            ),
        ];
        r.choice(&modes).map(|mode| d.node.center_mode = mode)
    }),
    optional("UserCenter", |r, d| {
        let [x, y, z, radius] = r.numbers(F64)?;
        if !(x + y + z + radius).is_finite() {
            return Err(r.stream.place().malformed("an LOD's centre is not finite"));
        }
        d.node.user_sphere = Some(BoundingSphere {
            center: Point3::new(x, y, z),
            radius,
        });
        Ok(())
    }),
    field("RangeMode", |r, d| {
        let modes = [
            ("DISTANCE_FROM_EYE_POINT", 0, RangeMode::Distance),
            ("PIXEL_SIZE_ON_SCREEN", 1, RangeMode::PixelSize),
        ];
        r.choice(&modes).map(|mode| d.node.range_mode = mode)
    }),
    optional("RangeList", |r, d| {
        let ranges = r.list(Block, |r| r.numbers(F32).map(|[min, max]| min..max));
        ranges.map(|ranges| d.node.ranges = ranges)
    }),
];

pub(super) const BILLBOARD: Part = &[
    field("Mode", |r, _| {
        if r.choice(&[
            ("AXIAL_ROT", 2, false),
            ("POINT_ROT_EYE", 0, true),
            ("POINT_ROT_WORLD", 1, true),
        ])? {
            r.warn("a billboard that turns about a point is read as turning about its axis");
        }
        Ok(())
    }),
    field("Axis", |r, d| {
        direction(r).map(|axis| d.node.billboard = d.node.billboard.clone().with_axis(axis))
    }),
    field("Normal", |r, d| {
        direction(r).map(|normal| d.node.billboard = d.node.billboard.clone().with_normal(normal))
    }),
    optional("PositionList", |r, d| {
        r.list(Block, |r| r.numbers(F64).map(Point3::from))
            .map(|list| d.node.positions = list)
    }),
];

pub(super) const COORDINATE_SYSTEM: Part = &[
    field("Format", |r, _| r.stream.string().map(drop)),
    field("CoordinateSystem", |r, _| {
        if !r.stream.string()?.is_empty() {
            r.warn("the description of a coordinate system is skipped");
        }
        Ok(())
    }),
    field("EllipsoidModel", |r, d| {
        if let Object::Ellipsoid(ellipsoid) = r.reference()? {
            d.node.system = CoordinateSystem::new().with_ellipsoid(ellipsoid);
        }
        Ok(())
    }),
];

pub(super) const ELLIPSOID: Part = &[
    field("RadiusEquator", |r, d| {
        r.stream
            .number(F64)
            .map(|a| d.node.equator_radius = Some(a))
    }),
    field("RadiusPolar", |r, d| {
        r.stream.number(F64).map(|b| d.node.polar_radius = Some(b))
    }),
];

fn children(reader: &mut Reader<'_, '_>, draft: &mut Draft) -> Result<()> {
    let children = reader.list(Block, |reader| match reader.object()? {
        Object::Node(child) => Ok(Some(child)),
        Object::Nothing => Ok(None),
        _ => Err(reader.stream.place().malformed("a child is not a node")),
    });
    children.map(|children| draft.node.children.extend(children))
}

fn direction(reader: &mut Reader<'_, '_>) -> Result<Unit<Vector3<f64>>> {
    let direction = Unit::new_normalize(Vector3::from(reader.numbers::<3>(F32)?));
    let fault = || {
        reader
            .stream
            .place()
            .malformed("a direction is zero or not finite")
    };
    Some(direction)
        .filter(|direction| direction.sum().is_finite())
        .ok_or_else(fault)
}

#[derive(Default)]
pub(super) struct NodeDraft {
    pub(super) name: String,
    mask: NodeMask,
    /// `None` for a child that was skipped.
    children: Vec<Option<NodeId>>,
    matrix: Transform,
    parts: PositionAttitude,
    values: Vec<bool>,
    ranges: Vec<Range<f64>>,
    range_mode: RangeMode,
    center_mode: CenterMode,
    /// Its radius is negative if it has none.
    user_sphere: Option<BoundingSphere>,
    billboard: Billboard,
    positions: Vec<Point3<f64>>,
    system: CoordinateSystem,
    equator_radius: Option<f64>,
    polar_radius: Option<f64>,
}

#[derive(Clone, Copy, Default)]
enum CenterMode {
    #[default]
    Children,
    User,
    Union,
}

impl NodeDraft {
    pub(super) fn finish(
        mut self,
        class: NodeClass,
        place: &Place,
        import: &mut Import<'_>,
    ) -> Result<NodeId> {
        let kind = self.kind(class);
        import.check(place, &kind);
        if let NodeClass::Effect = class {
            import.warn(
                place.clone(),
                "a light or an effect is read as a plain group",
            );
        }
        let children = mem::take(&mut self.children);
        let node = import.scene.insert(self.named(kind));
        for child in children.into_iter().flatten() {
            // A new node cannot close a cycle, so nothing else can be wrong.
            let fault = |_| place.malformed("a geode holds something that is not a drawable");
            import.scene.link(node, child).map_err(fault)?;
        }
        Ok(node)
    }

    pub(super) fn named(self, kind: impl Into<NodeKind>) -> Node {
        Node::new(kind).with_name(self.name).with_mask(self.mask)
    }

    pub(super) fn ellipsoid(&self, place: &Place) -> Result<Ellipsoid> {
        let equator = self
            .equator_radius
            .unwrap_or(Ellipsoid::WGS84.equator_radius());
        let polar = self.polar_radius.unwrap_or(Ellipsoid::WGS84.polar_radius());
        Ellipsoid::new(equator, polar)
            .ok_or_else(|| place.malformed("a radius is not a positive number"))
    }

    fn kind(&self, class: NodeClass) -> NodeKind {
        match class {
            NodeClass::Node | NodeClass::Group | NodeClass::Effect => Group::new().into(),
            NodeClass::MatrixTransform => self.matrix.clone().into(),
            NodeClass::PositionAttitudeTransform => {
                Transform::from_position_attitude(self.parts).into()
            }
            NodeClass::Switch => Switch::new(self.of_kept_children(&self.values)).into(),
            NodeClass::Lod => Lod::new(self.of_kept_children(&self.ranges))
                .with_range_mode(self.range_mode)
                .with_center(self.lod_center())
                .into(),
            NodeClass::CoordinateSystem => self.system.clone().into(),
            NodeClass::Geode => Geode::new().into(),
            NodeClass::Billboard => Billboard::new(self.of_kept_children(&self.positions))
                .with_axis(self.billboard.axis())
                .with_normal(self.billboard.normal())
                .into(),
        }
    }

    /// A skipped child's flag, range or position must not pass to the next child.
    fn of_kept_children<T: Clone>(&self, settings: &[T]) -> impl Iterator<Item = T> {
        let is_kept = |index: &usize| self.children.get(*index) != Some(&None);
        (0..settings.len())
            .filter(is_kept)
            .map(|index| settings[index].clone())
    }

    fn lod_center(&self) -> LodCenter {
        match (self.center_mode, self.user_sphere) {
            (CenterMode::Children, None) => LodCenter::Children,
            (_, None) => LodCenter::Point(Point3::origin()),
            (_, Some(sphere)) if sphere.radius < 0.0 => LodCenter::Point(sphere.center),
            (CenterMode::Union, Some(sphere)) => LodCenter::Union(sphere),
            // In OSG, giving a centre also turns the mode to the user's.
            (_, Some(sphere)) => LodCenter::Sphere(sphere),
        }
    }
}
