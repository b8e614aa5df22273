//! The class that each node is written as, and its fields around its children.

use nalgebra::{Point3, Vector3};
use osgish_core::{
    Billboard, BoundingSphere, CameraNode, CoordinateSystem, External, Lod, LodCenter, NodeKind,
    NodeRef, Sequence, Switch, Transform, UserBound,
};

use super::Writer;
use super::pen::{Named, Single};
use super::state::state_of;
use super::transform::transform_class;
use crate::export::recentering_offset;
use crate::formats::osg::objects::node::billboard::BILLBOARD_MODES;
use crate::formats::osg::objects::node::lod::{CENTER_MODES, CenterMode, LOAD_MODES, RANGE_MODES};
use crate::formats::osg::objects::node::sequence::{LOOP_MODES, SEQUENCE_MODES};
use crate::formats::osg::stream::Bracket::{Block, Braces};
use crate::import::external_ref::{ExternalRef, LoadMode};

const CALLBACKS: &str = "ComputeBoundingSphereCallback UpdateCallback EventCallback CullCallback";

pub(super) enum Form<'a> {
    Group,
    Geode,
    Billboard(&'a Billboard),
    Transform(&'a Transform),
    Camera(&'a CameraNode),
    Switch(&'a Switch),
    Sequence(&'a Sequence),
    Lod(&'a Lod),
    CoordinateSystem(&'a CoordinateSystem),
    /// A file that is not loaded, or a group whose sphere is fixed.
    Proxy(Option<&'a External>, Option<BoundingSphere>),
    Drawable,
}

impl<'a> Form<'a> {
    pub(super) fn of(node: NodeRef<'a>) -> Self {
        let needs_transform =
            |child: NodeRef<'_>| child.geometry().and_then(recentering_offset).is_some();
        match (node.kind(), node.user_bound()) {
            (NodeKind::Geode(_), _) if !node.children().any(needs_transform) => Self::Geode,
            (NodeKind::Billboard(billboard), _) => Self::Billboard(billboard),
            (NodeKind::Transform(transform), _) => Self::Transform(transform),
            (NodeKind::CameraNode(camera), _) => Self::Camera(camera),
            (NodeKind::Switch(switch), _) => Self::Switch(switch),
            (NodeKind::Sequence(sequence), _) => Self::Sequence(sequence),
            (NodeKind::Lod(lod), _) => Self::Lod(lod),
            (NodeKind::CoordinateSystem(system), _) => Self::CoordinateSystem(system),
            (NodeKind::External(file), _) if node.is_unloaded() => {
                Self::Proxy(Some(file), file.bound())
            }
            (_, Some(UserBound::Exactly(sphere))) => Self::Proxy(None, Some(sphere)),
            _ => Self::Group,
        }
    }

    pub(super) fn class(&self) -> &'static str {
        match self {
            Self::Group => "osg::Group",
            Self::Geode => "osg::Geode",
            Self::Billboard(_) => "osg::Billboard",
            Self::Transform(transform) => transform_class(transform),
            Self::Camera(_) => "osg::Camera",
            Self::Switch(switch) if switch.is_multi() => "osgSim::MultiSwitch",
            Self::Switch(_) => "osg::Switch",
            Self::Sequence(_) => "osg::Sequence",
            Self::Lod(lod) if lod.is_paged() => "osg::PagedLOD",
            Self::Lod(_) => "osg::LOD",
            Self::CoordinateSystem(_) => "osg::CoordinateSystemNode",
            Self::Proxy(..) => "osg::ProxyNode",
            Self::Drawable => "osg::Geometry",
        }
    }
}

impl Writer<'_> {
    pub(super) fn node_part(&mut self, node: NodeRef<'_>, form: &Form<'_>) {
        let sphere = match (node.user_bound(), form) {
            (Some(UserBound::AtLeastBox(_)), Form::Drawable)
            | (Some(UserBound::Exactly(_)), Form::Proxy(..))
            | (None, _) => None,
            (Some(UserBound::AtLeast(sphere)), _) => Some(sphere),
            _ => {
                self.export
                    .warn("a bound that OSG's class cannot have is written as an initial sphere");
                node.bounding_sphere()
            }
        };
        if let Some(BoundingSphere { center, radius }) = sphere {
            (self.pen.present("InitialBound").open(Block))
                .field("Center", xyz(center))
                .field("Radius", radius)
                .close();
        } else {
            self.pen.absent("InitialBound");
        }
        self.pen.absent(CALLBACKS).usual("CullingActive", true);
        // In text, some field must stand before a drawable's `InitialBound`, or OSG takes it for ours.
        let usual_mask = (node.user_bound().is_none()).then_some(u32::MAX);
        match (node.mask().bits(), usual_mask) {
            (mask, Some(usual)) => self.pen.unless("NodeMask", mask, usual),
            (mask, None) => self.pen.field("NodeMask", mask),
        };
        self.reference("StateSet", state_of(node), |writer, state| {
            writer.state_set(&state, node.id())
        });
    }

    pub(super) fn plain_node_part(&mut self) {
        (self.pen.absent("InitialBound").absent(CALLBACKS))
            .usual("CullingActive", true)
            .usual("NodeMask", u32::MAX)
            .absent("StateSet");
    }

    /// Opens the list of children, if there are any to store, and returns how many.
    pub(super) fn before_children(&mut self, node: NodeRef<'_>, form: &Form<'_>) -> usize {
        let stored = stored_children(node, form);
        match form {
            Form::Lod(lod) if lod.is_paged() => self.paged_lod(lod, node, stored),
            Form::Proxy(Some(file), _) => {
                let name = self.export.relative_name(file.file());
                self.pen
                    .present("FileNames")
                    .list(Block, [&*name].into_iter());
            }
            Form::Proxy(None, _) => _ = self.pen.absent("FileNames"),
            _ => {}
        }
        let name = match form {
            Form::Geode | Form::Billboard(_) => "Drawables",
            _ => "Children",
        };
        match stored {
            0 => self.pen.absent(name),
            _ => self.pen.present(name).put(stored as u32).open(Block),
        };
        stored
    }

    pub(super) fn leave(&mut self, node: NodeRef<'_>, form: &Form<'_>) {
        let children = stored_children(node, form);
        if children > 0 {
            self.pen.close();
        }
        match *form {
            Form::Billboard(billboard) => self.billboard(billboard, children),
            Form::Transform(transform) => self.transform(transform),
            Form::Camera(camera) => self.camera(camera),
            Form::Switch(switch) => self.switch(switch, children),
            Form::Sequence(sequence) => self.sequence(sequence, children),
            Form::Lod(lod) if !lod.is_paged() => self.lod(lod),
            Form::CoordinateSystem(system) => self.coordinate_system(system),
            Form::Proxy(_, sphere) => {
                let load_mode = node
                    .data()
                    .map_or(LoadMode::OnDemand, |link: &ExternalRef| link.load_mode);
                self.pen.usual("DatabasePath", "").field(
                    "LoadingExternalReferenceMode",
                    Named::of(LOAD_MODES, load_mode),
                );
                self.center(sphere.map_or(LodCenter::Children, LodCenter::Sphere));
            }
            Form::Group | Form::Geode | Form::Lod(_) | Form::Drawable => {}
        }
        self.pen.close();
    }

    fn billboard(&mut self, billboard: &Billboard, children: usize) {
        let direction = |unit: &Vector3<f64>| <[f32; 3]>::from(unit.cast::<f32>());
        (self
            .pen
            .field("Mode", Named::of(BILLBOARD_MODES, billboard.mode())))
        .field("Axis", direction(&billboard.axis()))
        .field("Normal", direction(&billboard.normal()))
        .present("PositionList")
        .list(
            Block,
            (0..children).map(|child| xyz(billboard.position(child))),
        );
    }

    fn switch(&mut self, switch: &Switch, children: usize) {
        let (pen, default) = (&mut self.pen, switch.default_value());
        pen.field("NewChildDefaultValue", default);
        if !switch.is_multi() {
            let flags = (0..children).map(|child| switch.is_on(child));
            pen.line().word("ValueList").list(Braces, flags);
            return;
        }
        pen.field(
            "ActiveSwitchSet",
            u32::try_from(switch.active_set()).unwrap_or(u32::MAX),
        );
        pen.present("Values")
            .put(switch.sets().len() as u32)
            .open(Block);
        for set in switch.sets() {
            let flags = (0..children).map(|child| set.get(child).copied().unwrap_or(default));
            pen.line().word("SwitchSet").list(Block, flags);
        }
        pen.close();
    }

    fn sequence(&mut self, sequence: &Sequence, children: usize) {
        if sequence.current().is_some() {
            self.export.warn("how far a sequence has got is left out");
        }
        let timing = sequence.timing();
        let or_last = |child: usize| i32::try_from(child).unwrap_or(-1);
        (self.pen.line().word("TimeList"))
            .list(Braces, (0..children).map(|child| sequence.duration(child)))
            .field("LoopMode", Named::of(LOOP_MODES, timing.loop_mode))
            .field("Begin", or_last(timing.first))
            .field("End", or_last(timing.last))
            .field("Speed", Single(timing.time_scale))
            .field(
                "NumRepeats",
                timing.passes.map_or(-1, |passes| or_last(passes as usize)),
            )
            .field("DefaultTime", timing.default_duration)
            .usual("LastFrameTime", 0.0_f64)
            .field("Mode", Named::of(SEQUENCE_MODES, sequence.playback()))
            .usual("Sync", false)
            .field("ClearOnStop", timing.clears_on_stop);
    }

    fn lod(&mut self, lod: &Lod) {
        self.center(lod.center());
        let ranges = lod
            .ranges()
            .map(|range| [range.start, range.end].map(Single));
        (self
            .pen
            .field("RangeMode", Named::of(RANGE_MODES, lod.range_mode())))
        .present("RangeList")
        .list(Block, ranges);
    }

    fn paged_lod(&mut self, lod: &Lod, node: NodeRef<'_>, stored: usize) {
        self.lod(lod);
        let name = |(index, child): (usize, NodeRef<'_>)| match child.kind() {
            NodeKind::External(file) if index >= stored => self.export.relative_name(file.file()),
            _ => String::new(),
        };
        let names = Vec::from_iter(node.children().enumerate().map(name));
        (self.pen.absent("DatabasePath"))
            .usual("NumChildrenThatCannotBeExpired", 0_u32)
            .usual("DisableExternalChildrenPaging", false)
            .present("RangeDataList")
            .list(Block, names.iter().map(String::as_str))
            .line()
            .word("PriorityList")
            .list(Block, names.iter().map(|_| [0.0_f32, 1.0]));
    }

    fn center(&mut self, center: LodCenter) {
        let of_sphere =
            |it: BoundingSphere| Some([it.center.x, it.center.y, it.center.z, it.radius]);
        let (mode, numbers) = match center {
            LodCenter::Point(point) => (CenterMode::User, Some([point.x, point.y, point.z, -1.0])),
            LodCenter::Sphere(sphere) => (CenterMode::User, of_sphere(sphere)),
            LodCenter::Union(sphere) => (CenterMode::Union, of_sphere(sphere)),
            _ => (CenterMode::Children, None),
        };
        (self.pen.field("CenterMode", Named::of(CENTER_MODES, mode)))
            .optional("UserCenter", numbers);
    }

    fn coordinate_system(&mut self, system: &CoordinateSystem) {
        (self.pen.unless("Format", system.format(), "")).unless(
            "CoordinateSystem",
            system.definition(),
            "",
        );
        self.reference("EllipsoidModel", system.ellipsoid(), |it, ellipsoid| {
            it.object("osg::EllipsoidModel", None, |it| {
                (it.pen.field("RadiusEquator", ellipsoid.equator_radius()))
                    .field("RadiusPolar", ellipsoid.polar_radius());
            });
        });
    }
}

/// The last levels of a paged LOD, while they are not loaded, are only the names of their files.
fn stored_children(node: NodeRef<'_>, form: &Form<'_>) -> usize {
    let is_paged = matches!(form, Form::Lod(lod) if lod.is_paged());
    let named = node
        .children()
        .rev()
        .take_while(|child| is_paged && child.is_unloaded());
    node.children().len() - named.count()
}

pub(super) fn xyz(point: Point3<f64>) -> [f64; 3] {
    point.into()
}
