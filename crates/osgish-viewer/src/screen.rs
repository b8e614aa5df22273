//! What the window shows, and what a click on it finds.

use osgish_core::internal::escape_control;
use osgish_core::{Camera, Cull, Isometry3, Point3, Scene, Unit, Vector3};
use osgish_intersect::{Hit, LineSegment};
use osgish_manip::{CollisionWorld, Command, ManipulatorKind, Placement, SurfacePoint};
use osgish_render::internal::cull_scene;

use crate::controls::{Click, Showing};
use crate::error::Result;
use crate::overlay::hud::{self, Overlay};
use crate::overlay::markers::{Markers, Probes};
use crate::session::Session;
use crate::{View, spawn};

/// How near a click must be to a line or a point.
const PICK_PIXELS: f64 = 3.0;
/// From the driver's eye to the camera outside, and to what that looks at: right, up and back, in eye heights.
const OUTSIDE_EYE: Vector3<f64> = Vector3::new(5.0, 2.0, 5.0);
const OUTSIDE_CENTER: Vector3<f64> = Vector3::new(0.0, -0.8, -0.7);
/// It stays this share of the way short of whatever would hide the driver.
const OUTSIDE_GAP: f64 = 0.1;

pub(crate) struct Screen {
    markers: Markers,
    overlay: Overlay,
    probes: Probes,
    pick: Option<Pick>,
    /// That of the latest picture.
    camera: Option<Camera>,
}

pub(crate) struct Pick {
    pub(crate) path: String,
    pub(crate) surface: SurfacePoint,
}

pub(crate) struct Picture {
    pub(crate) camera: Camera,
    pub(crate) up: Unit<Vector3<f64>>,
    /// Each is drawn over those before it.
    pub(crate) lists: Vec<Cull>,
}

impl Screen {
    pub(crate) fn new() -> Self {
        Self {
            markers: Markers::new(),
            overlay: Overlay::new(),
            probes: Probes::default(),
            pick: None,
            camera: None,
        }
    }

    pub(crate) fn click(&mut self, click: Click, session: &mut Session<'_>) -> Result {
        let view = &mut session.view;
        match (click, &self.camera, &self.pick) {
            (Click::Single(pixel), Some(camera), _) => {
                let hits = view
                    .pilot()
                    .query(view.scene())
                    .pick(camera, pixel, PICK_PIXELS);
                view.clicked = hits.into_iter().next();
                self.pick = view.clicked().map(|hit| Pick::of(hit, view.scene()));
            }
            (Click::Double, _, Some(Pick { surface, .. })) => {
                let (pose, height) = (view.pilot().pose(), view.pilot().drive().height());
                if let Some(spot) =
                    view.in_world(|it| spawn::standing_at(surface, pose, height, it))
                {
                    session.command(Command::Manipulator(ManipulatorKind::Drive))?;
                    session.command(Command::Place(spot))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn picture(
        &mut self,
        view: &mut View<'_>,
        showing: Showing,
        scale: f64,
    ) -> Result<Picture> {
        self.probes
            .update(view.pilot().last_step(), view.event().time());
        let is_outside = showing.is_outside && view.pilot().kind() == ManipulatorKind::Drive;
        let (camera, up) = view.in_world(|world| {
            let (pose, height) = (view.pilot().pose(), view.pilot().drive().height());
            let outside = is_outside.then(|| outside(pose, height, world)).flatten();
            let camera = view.lens.camera(outside.unwrap_or(pose), world);
            let up = world.up_at(camera.eye());
            (camera, up)
        });
        view.page(&camera);
        self.camera = Some(camera.clone());

        let (pilot, probes) = (view.pilot(), is_outside.then_some(&self.probes));
        let pick = self.pick.as_ref().filter(|_| !showing.is_bare);
        let markers = self.markers.scene(pilot, probes, pick, &camera, scale);
        let mut lists = vec![
            cull_scene(view.scene(), Cull::new(&camera).with_mask(pilot.mask()))?,
            cull_scene(&markers, Cull::new(&camera))?,
        ];
        if !showing.is_bare {
            let (panels, flat) = (self.overlay).scene(
                pilot.kind(),
                hud::news(pilot, probes, pick, &lists[0]),
                camera.viewport(),
                scale,
            );
            lists.push(cull_scene(&panels, Cull::new(&flat))?);
        }
        Ok(Picture { camera, up, lists })
    }
}

impl Pick {
    fn of(hit: &Hit, scene: &Scene) -> Self {
        let names = hit.path(scene).map(|it| it.display(scene).to_string());
        Self {
            path: escape_control(&names.unwrap_or_default()).to_string(),
            surface: SurfacePoint::new(hit.world_point(), hit.world_normal()),
        }
    }
}

/// Over the driver's right shoulder, and level.
fn outside(
    pose: Isometry3<f64>,
    height: f64,
    world: &dyn CollisionWorld,
) -> Option<Isometry3<f64>> {
    let driver = pose * Point3::origin();
    let up = *world.up_at(driver);
    let level = Placement::new(
        driver,
        driver + up.cross(&(pose * Vector3::x())) * height,
        up,
    );
    let level = level.ok()?.pose();
    let [eye, center] = [OUTSIDE_EYE, OUTSIDE_CENTER].map(|it| level * (it * height));
    let wall = world.cast(LineSegment::new(driver, driver + eye));
    let share = wall.map_or(1.0, |it| {
        (1.0 - OUTSIDE_GAP) * (it.point - driver).norm() / eye.norm()
    });
    Some(
        Placement::new(driver + eye * share, driver + center * share, up)
            .ok()?
            .pose(),
    )
}
