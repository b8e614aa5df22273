//! Writes the fields of transforms and cameras.

use nalgebra::Matrix4;
use osgish_core::{
    Auto, CameraNode, Dof, Freedom, Nesting, PositionAttitude, ReferenceFrame, Transform, Viewport,
};

use super::Writer;
use super::node::xyz;
use super::output_stream::{AsF32, EnumValue};
use super::plan::Bone;
use crate::formats::osg::objects::node::camera::TRANSFORM_ORDERS;
use crate::formats::osg::objects::node::transform::{
    AUTO_ROTATE_MODES, HPR_MULT_ORDERS, LIMIT_BITS, REFERENCE_FRAMES,
};

/// The highest bit of the `LimitationFlags` field. That field says which axes of an
/// `osgSim::DOFTransform` have limits. [`LIMIT_BITS`] gives each axis's bit as an offset down from
/// this highest bit.
const TOP_LIMIT_FLAG: u32 = 1 << 31;

/// The `InheritanceMask` of a camera that inherits every setting except its `ClearMask`.
const INHERIT_ALL_BUT_CLEAR_MASK: i32 = 0x7FFF_BFFF;

/// OpenGL's `GL_NONE`.
const GL_NONE: EnumValue = EnumValue::new("NONE", 0);

/// The subclass of `osg::Transform` that a transform is written as.
pub(super) enum TransformClass<'a> {
    Dof(&'a Dof),
    Auto(&'a Auto, PositionAttitude),
    PositionAttitude(PositionAttitude),
    Matrix,
}

impl<'a> TransformClass<'a> {
    pub(super) fn from_transform(transform: &'a Transform) -> Self {
        if let Some(dof) = transform.dof() {
            return Self::Dof(dof);
        }
        match (transform.auto(), transform.position_attitude()) {
            (Some(auto), Some(pose)) => Self::Auto(auto, pose),
            (None, Some(pose)) => Self::PositionAttitude(pose),
            (_, None) => Self::Matrix,
        }
    }

    /// Returns the class's name in the file.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Dof(_) => "osgSim::DOFTransform",
            Self::Auto(..) => "osg::AutoTransform",
            Self::PositionAttitude(_) => "osg::PositionAttitudeTransform",
            Self::Matrix => "osg::MatrixTransform",
        }
    }
}

impl Writer<'_> {
    /// Writes the fields of `osg::Transform` and of the transform's subclass.
    pub(super) fn write_transform(&mut self, transform: &Transform) {
        self.write_reference_frame(transform.frame());
        match TransformClass::from_transform(transform) {
            TransformClass::Dof(dof) => self.write_dof(dof),
            TransformClass::Auto(auto, pose) => self.write_auto(auto, pose),
            TransformClass::PositionAttitude(pose) => self.write_position_attitude(pose),
            TransformClass::Matrix => {
                self.stream.field("Matrix", transform.matrix());
            }
        }
    }

    /// Writes the fields of `osg::Transform` and `osg::MatrixTransform`.
    pub(super) fn write_matrix_transform(&mut self, frame: ReferenceFrame, matrix: Matrix4<f64>) {
        self.write_reference_frame(frame);
        self.stream.field("Matrix", matrix);
    }

    /// Writes the fields that `osgAnimation::Bone` adds to a matrix transform.
    pub(super) fn write_bone_fields(&mut self, bone: &Bone) {
        let identity = Matrix4::identity();
        let inverse_bind = bone.inverse_bind.unwrap_or(identity);
        // OSG computes the second matrix in each update.
        self.stream
            .field_unless_default("InvBindMatrixInSkeletonSpace", inverse_bind, identity)
            .default_fields("MatrixInSkeletonSpace", identity);
    }

    fn write_reference_frame(&mut self, frame: ReferenceFrame) {
        let frame = EnumValue::from_table(REFERENCE_FRAMES, frame);
        let default = EnumValue::from_table(REFERENCE_FRAMES, ReferenceFrame::Relative);
        self.stream
            .field_unless_default("ReferenceFrame", frame, default);
    }

    fn write_position_attitude(&mut self, pose: PositionAttitude) {
        self.stream
            .field("Position", xyz(pose.position))
            .field("Attitude", <[f64; 4]>::from(pose.attitude.coords))
            .field("Scale", xyz(pose.scale.into()))
            .field("PivotPoint", xyz(pose.pivot));
    }

    fn write_auto(&mut self, auto: &Auto, pose: PositionAttitude) {
        let (min_scale, max_scale) = auto.scale.clone().unwrap_or(0.0..=f64::MAX).into_inner();
        let rotate_mode = EnumValue::from_table(AUTO_ROTATE_MODES, auto.rotation);
        self.stream
            .field("MinimumScale", min_scale)
            .field_unless_default("MaximumScale", max_scale.min(f64::MAX), f64::MAX)
            .field("Position", xyz(pose.position))
            .field("Scale", xyz(pose.scale.into()))
            .field("PivotPoint", xyz(pose.pivot))
            .default_fields("AutoUpdateEyeMovementTolerance", 0.0_f32)
            .field("AutoRotateMode", rotate_mode)
            .field("AutoScaleToScreen", auto.scale.is_some())
            .field("Rotation", <[f64; 4]>::from(pose.attitude.coords))
            .default_fields("AutoScaleTransitionWidthRatio", 0.25_f32);
    }

    fn write_dof(&mut self, dof: &Dof) {
        self.write_dof_axes("HPR", &dof.angles);
        self.write_dof_axes("Translate", &dof.translation);
        self.write_dof_axes("Scale", &dof.scale);

        let mut limit_flags = 0;
        let axes = dof.translation.iter().chain(&dof.angles).chain(&dof.scale);
        for (axis, bit) in axes.zip(LIMIT_BITS) {
            if axis.limits.is_some() {
                limit_flags |= TOP_LIMIT_FLAG >> bit;
                if dof.is_animated && axis.rate < 0.0 {
                    self.export.warn(
                        "OSG stops a DOF joint at its minimum if it starts by moving that way",
                    );
                }
            }
        }
        self.stream
            .optional_field("PutMatrix", Some(dof.put))
            .optional_field("LimitationFlags", Some(limit_flags))
            .field("AnimationOn", dof.is_animated)
            .field(
                "HPRMultOrder",
                EnumValue::from_table(HPR_MULT_ORDERS, dof.order),
            );
    }

    /// Writes the four fields that describe a DOF transform's angles, translation or scale. For
    /// example, the suffix `HPR` gives `MinHPR`, `MaxHPR`, `CurrentHPR` and `IncrementHPR`.
    fn write_dof_axes(&mut self, suffix: &str, axes: &[Freedom; 3]) {
        let limits = axes
            .each_ref()
            .map(|axis| axis.limits.clone().unwrap_or(0.0..=0.0));
        let fields = [
            ("Min", limits.each_ref().map(|range| *range.start())),
            ("Max", limits.each_ref().map(|range| *range.end())),
            ("Current", axes.each_ref().map(|axis| axis.value)),
            ("Increment", axes.each_ref().map(|axis| axis.rate)),
        ];
        for (prefix, values) in fields {
            self.stream
                .field(&format!("{prefix}{suffix}"), values.map(AsF32));
        }
    }

    /// Writes the fields of an `osg::Camera`. The camera draws into the same frame buffer as the
    /// scene around it, and does not clear that buffer.
    pub(super) fn write_camera(&mut self, camera: &CameraNode) {
        // OSG stores a `Nesting` as two fields: a reference frame and a transform order.
        let (frame, order) = match camera.nesting() {
            Nesting::Absolute => (ReferenceFrame::Absolute, Nesting::Inside),
            nesting => (ReferenceFrame::Relative, nesting),
        };
        self.write_reference_frame(frame);

        self.stream
            .default_fields("AllowEventFocus", true)
            .field("ClearMask", GL_NONE)
            .default_fields("ClearColor ClearAccum", [0.0_f32, 0.0, 0.0, 1.0])
            .default_fields("ClearDepth", 1.0_f64)
            .default_fields("ClearStencil", 0)
            .absent_fields("ColorMask");
        self.write_object_field("Viewport", camera.viewport(), Self::write_viewport);
        self.stream
            .field(
                "TransformOrder",
                EnumValue::from_table(TRANSFORM_ORDERS, order),
            )
            .default_fields("ProjectionResizePolicy", EnumValue::new("HORIZONTAL", 1))
            .field("ProjectionMatrix", camera.projection())
            .field("ViewMatrix", camera.view())
            .begin_optional("RenderOrder")
            .write(EnumValue::new("NESTED_RENDER", 1))
            .write(0_i32)
            .default_fields("DrawBuffer ReadBuffer", GL_NONE)
            .default_fields(
                "RenderTargetImplementation",
                EnumValue::new("FRAME_BUFFER", 3),
            )
            .default_fields("BufferAttachmentMap", [false; 5])
            .absent_fields("InitialDrawCallback PreDrawCallback PostDrawCallback FinalDrawCallback")
            .default_fields("InheritanceMask", INHERIT_ALL_BUT_CLEAR_MASK)
            .default_fields("ImplicitBufferAttachmentRenderMask", -1)
            .default_fields("ImplicitBufferAttachmentResolveMask", -1);
    }

    fn write_viewport(&mut self, viewport: Viewport) {
        let Viewport { corner, size, .. } = viewport;
        self.write_object("osg::Viewport", None, |writer| {
            writer
                .stream
                .absent_fields("UpdateCallback EventCallback")
                .optional_field("Area", Some([corner.x, corner.y, size.x, size.y]));
        });
    }
}
