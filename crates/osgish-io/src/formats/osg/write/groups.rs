//! Writes the fields of billboards, switches, sequences, LODs, proxy nodes and coordinate systems.

use osgish_core::{
    Billboard, BoundingSphere, CoordinateSystem, External, Lod, LodCenter, NodeRef, Sequence,
    Switch,
};

use super::Writer;
use super::node::xyz;
use super::output_stream::{AsF32, EnumValue, to_f32};
use crate::formats::osg::objects::node::billboard::BILLBOARD_MODES;
use crate::formats::osg::objects::node::lod::{CENTER_MODES, CenterMode, LOAD_MODES, RANGE_MODES};
use crate::formats::osg::objects::node::sequence::{LOOP_MODES, SEQUENCE_MODES};
use crate::formats::osg::stream::Bracket::{Block, Braces};
use crate::import::external_ref::{ExternalRef, LoadMode};

/// The radius that OSG uses for an LOD with a user-defined centre but no user-defined sphere.
const NO_RADIUS: f64 = -1.0;

/// The default priority offset and priority scale of a paged LOD's child.
const DEFAULT_PAGING_PRIORITY: [f32; 2] = [0.0, 1.0];

impl Writer<'_> {
    pub(super) fn write_billboard(&mut self, billboard: &Billboard, child_count: usize) {
        let positions = (0..child_count).map(|child| xyz(billboard.position(child)));
        self.stream
            .field(
                "Mode",
                EnumValue::from_table(BILLBOARD_MODES, billboard.mode()),
            )
            .field("Axis", to_f32(*billboard.axis()))
            .field("Normal", to_f32(*billboard.normal()))
            .begin_optional("PositionList")
            .list(Block, positions);
    }

    /// Writes the fields of `osg::Switch` or `osgSim::MultiSwitch`.
    pub(super) fn write_switch(&mut self, switch: &Switch, child_count: usize) {
        let stream = &mut self.stream;
        let default = switch.default_value();
        stream.field("NewChildDefaultValue", default);
        if !switch.is_multi() {
            let values = (0..child_count).map(|child| switch.is_on(child));
            stream.begin_field("ValueList").list(Braces, values);
            return;
        }

        let active_set = u32::try_from(switch.active_set()).unwrap_or(u32::MAX);
        stream
            .field("ActiveSwitchSet", active_set)
            .begin_list("Values", switch.sets().len());
        for set in switch.sets() {
            let values = (0..child_count).map(|child| set.get(child).copied().unwrap_or(default));
            stream.begin_field("SwitchSet").list(Block, values);
        }
        stream.close();
    }

    pub(super) fn write_sequence(&mut self, sequence: &Sequence, child_count: usize) {
        if sequence.current().is_some() {
            self.export
                .warn("a sequence's playback position is left out");
        }

        // OSG reads -1 as "the last child" in `Begin` and `End`, and as "forever" in `NumRepeats`.
        let to_i32 = |value: usize| i32::try_from(value).unwrap_or(-1);
        let to_index = |child: usize| {
            if child < child_count.max(1) {
                to_i32(child)
            } else {
                -1
            }
        };
        let timing = sequence.timing();
        let repeat_count = timing.passes.map_or(-1, |passes| to_i32(passes as usize));
        self.stream
            .begin_field("TimeList")
            .list(
                Braces,
                (0..child_count).map(|child| sequence.duration(child)),
            )
            .field(
                "LoopMode",
                EnumValue::from_table(LOOP_MODES, timing.loop_mode),
            )
            .field("Begin", to_index(timing.first))
            .field("End", to_index(timing.last))
            .field("Speed", AsF32(timing.time_scale))
            .field("NumRepeats", repeat_count)
            .field("DefaultTime", timing.default_duration)
            .default_fields("LastFrameTime", 0.0_f64)
            .field(
                "Mode",
                EnumValue::from_table(SEQUENCE_MODES, sequence.playback()),
            )
            .default_fields("Sync", false)
            .field("ClearOnStop", timing.clears_on_stop);
    }

    pub(super) fn write_lod(&mut self, lod: &Lod) {
        self.write_center(lod.center());
        let ranges = lod
            .ranges()
            .map(|range| [range.start, range.end].map(AsF32));
        self.stream
            .field(
                "RangeMode",
                EnumValue::from_table(RANGE_MODES, lod.range_mode()),
            )
            .begin_optional("RangeList")
            .list(Block, ranges);
    }

    /// Writes the fields of `osg::PagedLOD`, all of which precede its children.
    ///
    /// The first `stored_count` children are stored in this file, so their file names are empty.
    /// The other children are stored only as file names.
    pub(super) fn write_paged_lod(&mut self, lod: &Lod, node: NodeRef<'_>, stored_count: usize) {
        self.write_lod(lod);
        let file_names: Vec<String> = node
            .children()
            .enumerate()
            .map(|(index, child)| match child.external() {
                Some(external) if index >= stored_count => {
                    self.export.relative_name(external.file())
                }
                _ => String::new(),
            })
            .collect();
        self.stream
            .absent_fields("DatabasePath")
            .default_fields("NumChildrenThatCannotBeExpired", 0_u32)
            .default_fields("DisableExternalChildrenPaging", false)
            .begin_optional("RangeDataList")
            .list(Block, file_names.iter().map(String::as_str))
            .begin_field("PriorityList")
            .list(Block, file_names.iter().map(|_| DEFAULT_PAGING_PRIORITY));
    }

    /// Writes the field of `osg::ProxyNode` that precedes its children.
    pub(super) fn write_proxy_file_name(&mut self, external: Option<&External>) {
        if let Some(external) = external {
            let name = self.export.relative_name(external.file());
            self.stream
                .begin_optional("FileNames")
                .list(Block, [name.as_str()]);
        } else {
            self.stream.absent_fields("FileNames");
        }
    }

    /// Writes the fields of `osg::ProxyNode` that follow its children.
    pub(super) fn write_proxy_settings(
        &mut self,
        node: NodeRef<'_>,
        sphere: Option<BoundingSphere>,
    ) {
        let load_mode = node
            .data::<ExternalRef>()
            .map_or(LoadMode::OnDemand, |external_ref| external_ref.load_mode);
        let load_mode = EnumValue::from_table(LOAD_MODES, load_mode);
        self.stream
            .default_fields("DatabasePath", "")
            .field("LoadingExternalReferenceMode", load_mode);
        self.write_center(sphere.map_or(LodCenter::Children, LodCenter::Sphere));
    }

    /// Writes the fields `CenterMode` and `UserCenter` of an LOD or a proxy node.
    fn write_center(&mut self, center: LodCenter) {
        let to_array = |BoundingSphere { center, radius }| [center.x, center.y, center.z, radius];
        let (mode, user_center) = match center {
            LodCenter::Point(point) => (
                CenterMode::User,
                Some([point.x, point.y, point.z, NO_RADIUS]),
            ),
            LodCenter::Sphere(sphere) => (CenterMode::User, Some(to_array(sphere))),
            LodCenter::Union(sphere) => (CenterMode::Union, Some(to_array(sphere))),
            _ => (CenterMode::Children, None),
        };
        self.stream
            .field("CenterMode", EnumValue::from_table(CENTER_MODES, mode))
            .optional_field("UserCenter", user_center);
    }

    pub(super) fn write_coordinate_system(&mut self, system: &CoordinateSystem) {
        self.stream
            .field_unless_default("Format", system.format(), "")
            .field_unless_default("CoordinateSystem", system.definition(), "");
        self.write_object_field("EllipsoidModel", system.ellipsoid(), |writer, ellipsoid| {
            writer.write_object("osg::EllipsoidModel", None, |writer| {
                writer
                    .stream
                    .field("RadiusEquator", ellipsoid.equator_radius())
                    .field("RadiusPolar", ellipsoid.polar_radius());
            });
        });
    }
}
