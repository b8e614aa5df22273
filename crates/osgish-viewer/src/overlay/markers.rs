//! Builds the 3D markers: the picked point, and the driver with its collision probes. The driver is
//! a simple figure that shows the drive manipulator's position in the third-person view. A *probe*
//! is a segment that the manipulator has cast to test for a collision.

use osgish_core::{
    Alpha, Camera, Geometry, Lighting, Material, Matrix4, Point3, Scene, Shape, Unit, Vector3,
};
use osgish_manip::{Pilot, Probe, SurfacePoint};
use osgish_render::internal::enu_frame;

use super::add_instance;
use super::palette::{Color, PICK_COLOR};
use super::probes::RecentProbes;
use crate::pick::Pick;

// Markers keep a constant size on screen. These sizes are in logical pixels.
const LINE_RADIUS_PIXELS: f64 = 1.8;
const HIT_RADIUS_PIXELS: f64 = 5.0;
const NORMAL_LENGTH_PIXELS: f64 = 45.0;

/// The opacity of the part of a probe that lies beyond its hit.
const BEYOND_HIT_OPACITY: f64 = 0.35;

const DRIVER_COLOR: [f64; 4] = [0.15, 0.45, 0.95, 1.0];

// The proportions of the driver's figure, as fractions of the eye height.
const HEAD_RADIUS: f64 = 0.11;
const BODY_RADIUS: f64 = 0.14;
const EYE_TO_BODY_TOP: f64 = 0.27;
const EYE_TO_BODY_BOTTOM: f64 = 0.86;

/// The two unit shapes from which all the markers are made. They last from frame to frame, so they
/// are uploaded to the GPU only once.
pub(crate) struct Markers {
    sphere: Geometry,
    cylinder: Geometry,
}

impl Markers {
    pub(crate) fn new() -> Self {
        let build = |shape: Shape| shape.build().expect("a shape of unit size is valid");
        Self {
            sphere: build(Shape::sphere(1.0)),
            cylinder: build(Shape::cylinder(1.0, 1.0)),
        }
    }

    /// Builds one frame's markers, in world space. The driver is shown only if `probes` is given.
    pub(crate) fn build_scene(
        &self,
        pilot: &Pilot,
        probes: Option<&RecentProbes>,
        pick: Option<&Pick>,
        camera: &Camera,
        scale_factor: f64,
    ) -> Scene {
        let mut builder = MarkerSceneBuilder {
            scene: Scene::new(),
            shapes: self,
            camera,
            scale_factor,
        };
        if let Some(pick) = pick {
            builder.add_pick(&pick.surface);
        }
        if let Some(probes) = probes {
            builder.add_driver(pilot);
            let eye = pilot.pose() * Point3::origin();
            let line_radius = LINE_RADIUS_PIXELS * builder.pixel_size_at(eye);
            for (_, color, probe) in probes.iter() {
                if let Some(probe) = probe {
                    builder.add_probe(probe, color, line_radius);
                }
            }
        }
        builder.scene
    }
}

/// A marker scene under construction.
struct MarkerSceneBuilder<'a> {
    scene: Scene,
    shapes: &'a Markers,
    camera: &'a Camera,
    /// The number of physical pixels in one logical pixel.
    scale_factor: f64,
}

impl MarkerSceneBuilder<'_> {
    /// Adds a dot at the picked point, and a line along its normal.
    fn add_pick(&mut self, surface: &SurfacePoint) {
        let point = surface.point;
        let pixel_size = self.pixel_size_at(point);
        let normal_tip = point + *surface.normal * (NORMAL_LENGTH_PIXELS * pixel_size);
        let material = unlit(PICK_COLOR, 1.0);
        self.add_sphere(point, HIT_RADIUS_PIXELS * pixel_size, &material);
        self.add_cylinder(
            point,
            normal_tip,
            LINE_RADIUS_PIXELS * pixel_size,
            &material,
        );
    }

    /// Adds a simple figure: a head at the driver's eye, and a body with rounded shoulders.
    fn add_driver(&mut self, pilot: &Pilot) {
        let eye = pilot.pose() * Point3::origin();
        let eye_height = pilot.drive().height();
        let eye_to_feet = pilot.pose() * -Vector3::y() * eye_height;
        let body_top = eye + eye_to_feet * EYE_TO_BODY_TOP;
        let body_bottom = eye + eye_to_feet * EYE_TO_BODY_BOTTOM;

        let material = Material::new().with_color(DRIVER_COLOR);
        self.add_sphere(eye, HEAD_RADIUS * eye_height, &material);
        self.add_sphere(body_top, BODY_RADIUS * eye_height, &material);
        self.add_cylinder(body_top, body_bottom, BODY_RADIUS * eye_height, &material);
    }

    /// Adds a probe as a line. If the probe hit something, a dot marks the hit, and the rest of the
    /// line is faint.
    fn add_probe(&mut self, probe: &Probe, color: Color, line_radius: f64) {
        let opaque = unlit(color, 1.0);
        self.add_cylinder(
            probe.segment.start,
            probe.stop_point(),
            line_radius,
            &opaque,
        );
        if let Some(hit) = &probe.found {
            let hit_radius = HIT_RADIUS_PIXELS * self.pixel_size_at(hit.point);
            self.add_sphere(hit.point, hit_radius, &opaque);
            let faint = unlit(color, BEYOND_HIT_OPACITY);
            self.add_cylinder(probe.stop_point(), probe.segment.end, line_radius, &faint);
        }
    }

    /// Returns the length in the world that one logical pixel covers at a point.
    fn pixel_size_at(&self, point: Point3<f64>) -> f64 {
        self.scale_factor / self.camera.pixels_per_unit(point)
    }

    fn add_sphere(&mut self, center: Point3<f64>, radius: f64, material: &Material) {
        let matrix = Matrix4::new_scaling(radius).append_translation(&center.coords);
        add_instance(
            &mut self.scene,
            &self.shapes.sphere,
            matrix,
            material.clone(),
        );
    }

    fn add_cylinder(
        &mut self,
        start: Point3<f64>,
        end: Point3<f64>,
        radius: f64,
        material: &Material,
    ) {
        let (axis, length) =
            Unit::try_new_and_get(end - start, 0.0).unwrap_or((Vector3::z_axis(), 0.0));
        // Any rotation that takes z to the axis will do, and the east-north-up frame provides one.
        let matrix = enu_frame(axis)
            .to_homogeneous()
            .prepend_nonuniform_scaling(&Vector3::new(radius, radius, length))
            .append_translation(&start.lerp(&end, 0.5).coords);
        add_instance(
            &mut self.scene,
            &self.shapes.cylinder,
            matrix,
            material.clone(),
        );
    }
}

/// Returns an unlit, alpha-blended material.
fn unlit([red, green, blue]: Color, opacity: f64) -> Material {
    Material::new()
        .with_color([red, green, blue, opacity])
        .with_alpha(Alpha::Blend)
        .with_lighting(Lighting::Unlit)
}
