//! The driver, its probes and the picked point, as a scene to draw over the other.

use osgish_core::{
    Alpha, Camera, Geometry, Lighting, Material, Matrix4, Node, Point3, Scene, Shape, Transform,
    Unit, Vector3,
};
use osgish_manip::{Pilot, Probe, ProbeKind, StepRecord, SurfacePoint};
use osgish_render::internal::enu_frame;

use crate::screen::Pick;

pub(crate) type Color = [f64; 3];

pub(crate) const WHITE: Color = [1.0; 3];
pub(crate) const PICKED: Color = [1.0, 0.9, 0.2];
const BODY: Color = [0.15, 0.45, 0.95];
pub(crate) const PROBES: [(ProbeKind, Color); 3] = [
    (ProbeKind::Forward, [1.0, 0.6, 0.1]),
    (ProbeKind::Ground, [0.1, 0.9, 0.55]),
    (ProbeKind::Fall, [0.85, 0.5, 1.0]),
];

/// A fall takes one step, so its probe stays for this long to be seen.
const LINGER_SECONDS: f64 = 1.5;
const ROD_PIXELS: f64 = 1.8;
const HIT_PIXELS: f64 = 5.0;
const NORMAL_PIXELS: f64 = 45.0;
/// Of a probe beyond its hit.
const FAINT: f64 = 0.35;

/// The latest probe of each of the three kinds, with its time. A driver that stands still keeps them.
#[derive(Default)]
pub(crate) struct Probes(pub(crate) [Option<(Probe, f64)>; 3]);

impl Probes {
    pub(crate) fn update(&mut self, step: Option<&StepRecord>, time: f64) {
        let Some(step) = step else {
            return *self = Self::default();
        };
        for (latest, (kind, _)) in self.0.iter_mut().zip(PROBES) {
            latest.take_if(|(_, then)| step.probes().len() > 0 && time - *then > LINGER_SECONDS);
            if let Some(probe) = step.probes().rfind(|probe| probe.kind == kind) {
                *latest = Some((probe.clone(), time));
            }
        }
    }
}

pub(crate) struct Markers {
    ball: Geometry,
    rod: Geometry,
}

impl Markers {
    pub(crate) fn new() -> Self {
        let shapes = [Shape::sphere(1.0), Shape::cylinder(1.0, 1.0)];
        let [ball, rod] = shapes.map(|shape| shape.build().expect("it is sound"));
        Self { ball, rod }
    }

    pub(crate) fn scene(
        &self,
        pilot: &Pilot,
        probes: Option<&Probes>,
        pick: Option<&Pick>,
        camera: &Camera,
        scale: f64,
    ) -> Scene {
        let mut scene = Scene::new();
        let mut add = |(shape, matrix): (&Geometry, _), material: &Material| {
            let place = Node::new(Transform::new(matrix)).with_material(material.clone());
            (scene.add(scene.root(), place))
                .and_then(|place| scene.add(place, shape.clone()))
                .expect("a group holds anything");
        };
        let pixel_at = |point| scale / camera.pixels_per_unit(point);

        if let Some(Pick { surface, .. }) = pick {
            let (point, pixel) = (surface.point, pixel_at(surface.point));
            let tip = point + *surface.normal * (NORMAL_PIXELS * pixel);
            add(self.ball(point, HIT_PIXELS * pixel), &flat(PICKED, 1.0));
            add(self.rod(point, tip, ROD_PIXELS * pixel), &flat(PICKED, 1.0));
        }
        let Some(Probes(probes)) = probes else {
            return scene;
        };
        let (eye, height) = (pilot.pose() * Point3::origin(), pilot.drive().height());
        let (down, paint) = (pilot.pose() * -Vector3::y() * height, Material::new());
        let paint = paint.with_color([BODY[0], BODY[1], BODY[2], 1.0]);
        add(self.ball(eye, 0.11 * height), &paint);
        add(self.ball(eye + down * 0.27, 0.14 * height), &paint);
        add(
            self.rod(eye + down * 0.27, eye + down * 0.86, 0.14 * height),
            &paint,
        );

        let pixel = pixel_at(eye);
        for (probe, (_, color)) in probes.iter().zip(PROBES) {
            let Some((probe, _)) = probe else {
                continue;
            };
            let (segment, radius) = (probe.segment, ROD_PIXELS * pixel);
            add(
                self.rod(segment.start, probe.stop_point(), radius),
                &flat(color, 1.0),
            );
            if let Some(SurfacePoint { point, .. }) = probe.found {
                add(
                    self.ball(point, HIT_PIXELS * pixel_at(point)),
                    &flat(color, 1.0),
                );
                add(
                    self.rod(probe.stop_point(), segment.end, radius),
                    &flat(color, FAINT),
                );
            }
        }
        scene
    }

    fn ball(&self, center: Point3<f64>, radius: f64) -> (&Geometry, Matrix4<f64>) {
        (
            &self.ball,
            Matrix4::new_scaling(radius).append_translation(&center.coords),
        )
    }

    fn rod(&self, from: Point3<f64>, to: Point3<f64>, radius: f64) -> (&Geometry, Matrix4<f64>) {
        let (along, length) =
            Unit::try_new_and_get(to - from, 0.0).unwrap_or((Vector3::z_axis(), 0.0));
        let size = Vector3::new(radius, radius, length);
        let matrix = enu_frame(along)
            .to_homogeneous()
            .prepend_nonuniform_scaling(&size);
        (
            &self.rod,
            matrix.append_translation(&from.lerp(&to, 0.5).coords),
        )
    }
}

fn flat([red, green, blue]: Color, opacity: f64) -> Material {
    let material = Material::new().with_color([red, green, blue, opacity]);
    material
        .with_alpha(Alpha::Blend)
        .with_lighting(Lighting::Unlit)
}
