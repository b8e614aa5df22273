//! The fields of transforms and cameras.

use nalgebra::{Matrix4, Vector3};
use osgish_core::{
    Auto, CameraNode, Dof, Freedom, Nesting, PositionAttitude, ReferenceFrame, Transform,
};

use super::Writer;
use super::node::xyz;
use super::pen::{Named, Single};
use crate::formats::osg::objects::node::camera::TRANSFORM_ORDERS;
use crate::formats::osg::objects::node::transform::{
    AUTO_ROTATE_MODES, HPR_MULT_ORDERS, LIMIT_BITS, REFERENCE_FRAMES,
};

/// The settings that a camera takes from the one around it.
const ALL_BUT_THE_CLEAR_MASK: i32 = 0x7FFF_BFFF;

pub(super) fn transform_class(transform: &Transform) -> &'static str {
    match (
        transform.dof(),
        transform.auto(),
        transform.position_attitude(),
    ) {
        (Some(_), ..) => "osgSim::DOFTransform",
        (_, Some(_), Some(_)) => "osg::AutoTransform",
        (.., Some(_)) => "osg::PositionAttitudeTransform",
        _ => "osg::MatrixTransform",
    }
}

impl Writer<'_> {
    pub(super) fn transform(&mut self, transform: &Transform) {
        self.frame(transform.frame());
        match (
            transform.dof(),
            transform.auto(),
            transform.position_attitude(),
        ) {
            (Some(dof), ..) => self.dof(dof),
            (_, Some(auto), Some(parts)) => self.auto(auto, parts),
            (.., Some(parts)) => {
                (self.pen.field("Position", xyz(parts.position)))
                    .field("Attitude", <[f64; 4]>::from(parts.attitude.coords))
                    .field("Scale", xyz(parts.scale.into()))
                    .field("PivotPoint", xyz(parts.pivot));
            }
            _ => _ = self.pen.field("Matrix", transform.matrix()),
        }
    }

    pub(super) fn translation(&mut self, offset: Vector3<f64>) {
        self.frame(ReferenceFrame::Relative);
        self.pen.field("Matrix", Matrix4::new_translation(&offset));
    }

    fn frame(&mut self, frame: ReferenceFrame) {
        let [frame, usual] =
            [frame, ReferenceFrame::Relative].map(|it| Named::of(REFERENCE_FRAMES, it));
        self.pen.unless("ReferenceFrame", frame, usual);
    }

    fn auto(&mut self, auto: &Auto, parts: PositionAttitude) {
        let (least, most) = auto.scale.clone().unwrap_or(0.0..=f64::MAX).into_inner();
        (self.pen.field("MinimumScale", least))
            .unless("MaximumScale", most.min(f64::MAX), f64::MAX)
            .field("Position", xyz(parts.position))
            .field("Scale", xyz(parts.scale.into()))
            .field("PivotPoint", xyz(parts.pivot))
            .usual("AutoUpdateEyeMovementTolerance", 0.0_f32)
            .field(
                "AutoRotateMode",
                Named::of(AUTO_ROTATE_MODES, auto.rotation),
            )
            .field("AutoScaleToScreen", auto.scale.is_some())
            .field("Rotation", <[f64; 4]>::from(parts.attitude.coords))
            .usual("AutoScaleTransitionWidthRatio", 0.25_f32);
    }

    fn dof(&mut self, dof: &Dof) {
        type Value = fn(&Freedom) -> f64;
        let values: [(&str, Value); 4] = [
            ("Min", |it| {
                it.limits.as_ref().map_or(0.0, |limits| *limits.start())
            }),
            ("Max", |it| {
                it.limits.as_ref().map_or(0.0, |limits| *limits.end())
            }),
            ("Current", |it| it.value),
            ("Increment", |it| it.rate),
        ];
        for (kind, three) in [
            ("HPR", &dof.angles),
            ("Translate", &dof.translation),
            ("Scale", &dof.scale),
        ] {
            for (which, value) in values {
                (self.pen).field(
                    &format!("{which}{kind}"),
                    three.each_ref().map(value).map(Single),
                );
            }
        }
        let nine = [&dof.translation, &dof.angles, &dof.scale]
            .into_iter()
            .flatten();
        let flags = nine
            .zip(LIMIT_BITS)
            .map(|(it, bit)| u32::from(it.limits.is_some()) << 31 >> bit);
        (self.pen.optional("PutMatrix", Some(dof.put)))
            .optional("LimitationFlags", Some(flags.sum::<u32>()))
            .field("AnimationOn", dof.is_animated)
            .field("HPRMultOrder", Named::of(HPR_MULT_ORDERS, dof.order));
    }

    /// It draws into the frame of the camera around it, and clears nothing.
    pub(super) fn camera(&mut self, camera: &CameraNode) {
        let (frame, nesting) = match camera.nesting() {
            Nesting::Absolute => (ReferenceFrame::Absolute, Nesting::Inside),
            nesting => (ReferenceFrame::Relative, nesting),
        };
        self.frame(frame);
        (self.pen.usual("AllowEventFocus", true))
            .field("ClearMask", Named("NONE", 0))
            .usual("ClearColor ClearAccum", [0.0_f32, 0.0, 0.0, 1.0])
            .usual("ClearDepth", 1.0_f64)
            .usual("ClearStencil", 0)
            .absent("ColorMask");
        self.reference("Viewport", camera.viewport(), |it, viewport| {
            it.object("osg::Viewport", None, |it| {
                let area = [
                    viewport.corner.x,
                    viewport.corner.y,
                    viewport.size.x,
                    viewport.size.y,
                ];
                it.pen
                    .absent("UpdateCallback EventCallback")
                    .optional("Area", Some(area));
            });
        });
        (self
            .pen
            .field("TransformOrder", Named::of(TRANSFORM_ORDERS, nesting)))
        .usual("ProjectionResizePolicy", Named("HORIZONTAL", 1))
        .field("ProjectionMatrix", camera.projection())
        .field("ViewMatrix", camera.view())
        .optional(
            "RenderOrder",
            Some([Named("NESTED_RENDER", 1), Named("0", 0)]),
        )
        .usual("DrawBuffer ReadBuffer", Named("NONE", 0))
        .usual("RenderTargetImplementation", Named("FRAME_BUFFER", 3))
        .usual("BufferAttachmentMap", [false; 5])
        .absent("InitialDrawCallback PreDrawCallback PostDrawCallback FinalDrawCallback")
        .usual("InheritanceMask", ALL_BUT_THE_CLEAR_MASK)
        .usual(
            "ImplicitBufferAttachmentRenderMask ImplicitBufferAttachmentResolveMask",
            -1,
        );
    }
}
