//! Builds the draw lists for each frame, and handles clicks on the picture.
//!
//! The *driver* is the viewpoint that the user moves through the scene with the drive manipulator.

use osgish_core::{Camera, Cull, Isometry3, Point2, Point3, Unit, Vector3};
use osgish_intersect::LineSegment;
use osgish_manip::{CollisionWorld, Command, ManipulatorKind, Placement};
use osgish_render::internal::cull_scene;

use crate::controls::{Click, DisplayOptions};
use crate::error::Result;
use crate::highlight::HighlightedDraws;
use crate::overlay::{
    FrameRate, Hud, Markers, RecentProbes, help_lines, report_lines, status_lines,
};
use crate::pick::{self, Pick};
use crate::session::Session;
use crate::spawn;
use crate::view::View;

/// A click can pick a line or point primitive that is within this distance of the pointer.
const PICK_RADIUS_PIXELS: f64 = 3.0;

/// The offset from the driver's eye to the chase camera, which shows the driver in third person.
/// The components are right, up and back, in multiples of the eye's height above the ground.
const CHASE_EYE_OFFSET: Vector3<f64> = Vector3::new(5.0, 2.0, 5.0);
/// The offset from the driver's eye to the point that the chase camera looks at, with the same axes
/// and unit as [`CHASE_EYE_OFFSET`].
const CHASE_TARGET_OFFSET: Vector3<f64> = Vector3::new(0.0, -0.8, -0.7);
/// The gap between the chase camera and an obstacle, as a fraction of the obstacle's distance from
/// the driver.
const CHASE_GAP_FRACTION: f64 = 0.1;

/// The display state that lasts from one frame to the next.
pub(crate) struct Screen {
    markers: Markers,
    hud: Hud,
    probes: RecentProbes,
    frame_rate: FrameRate,
    pick: Option<Pick>,
    /// The camera of the most recent frame, which is used to turn a click into a ray.
    camera: Option<Camera>,
}

/// Everything that the GPU needs to render one frame.
pub(crate) struct FrameContents {
    pub(crate) camera: Camera,
    /// The world's up vector at the camera.
    pub(crate) up: Unit<Vector3<f64>>,
    /// The draw lists. Each list is drawn over the lists before it.
    pub(crate) draw_lists: Vec<(Cull, DrawStyle)>,
}

/// The viewer's changes to the look of a draw list.
#[derive(Default)]
pub(crate) struct DrawStyle {
    pub(crate) is_wireframe: bool,
    pub(crate) highlights: HighlightedDraws,
}

impl Screen {
    pub(crate) fn new() -> Self {
        Self {
            markers: Markers::new(),
            hud: Hud::new(),
            probes: RecentProbes::default(),
            frame_rate: FrameRate::new(),
            pick: None,
            camera: None,
        }
    }

    /// Handles a click. A single click picks a point, and a double click starts driving from that
    /// point, unless the application's manipulator has the camera.
    pub(crate) fn handle_click(&mut self, click: Click, session: &mut Session<'_>) -> Result<()> {
        match click {
            Click::Single(pixel) => {
                self.pick_at(pixel, &mut session.view);
                Ok(())
            }
            Click::Double if session.view.manipulators.selected_kind().is_none() => Ok(()),
            Click::Double => self.drive_from_pick(session),
        }
    }

    fn pick_at(&mut self, pixel: Point2<f64>, view: &mut View<'_>) {
        let Some(camera) = &self.camera else {
            return;
        };
        let query = view.pilot().query(view.scene());
        let hits = query.pick(camera, pixel, PICK_RADIUS_PIXELS);
        view.clicked = hits
            .into_iter()
            .find(|hit| !pick::is_culled(hit, camera.eye(), view.scene()));
        self.pick = view.clicked().map(|hit| Pick::from_hit(hit, view.scene()));
    }

    fn drive_from_pick(&self, session: &mut Session<'_>) -> Result<()> {
        let Some(pick) = &self.pick else {
            return Ok(());
        };
        let pose = session.view.pilot().pose();
        let eye_height = session.view.pilot().drive().height();
        let placement = session
            .view
            .with_world(|world| spawn::stand_at(&pick.surface, pose, eye_height, world));
        if let Some(placement) = placement {
            session.command(Command::Manipulator(ManipulatorKind::Drive))?;
            session.command(Command::Place(placement))?;
        }
        Ok(())
    }

    /// Chooses the next frame's camera, loads the linked files that the camera needs, and culls the
    /// scene and the overlays.
    ///
    /// `scale_factor` is the number of physical pixels in one logical pixel.
    pub(crate) fn build_frame(
        &mut self,
        session: &mut Session<'_>,
        options: DisplayOptions,
        scale_factor: f64,
    ) -> Result<FrameContents> {
        let is_paused = session.is_paused();
        let view = &mut session.view;
        let is_driving = view.manipulators.selected_kind() == Some(ManipulatorKind::Drive);
        let step = view.pilot().last_step().filter(|_| is_driving);
        self.probes.update(step, view.event().time());
        self.frame_rate.count_frame();

        // Choose the camera.
        let is_chasing = options.uses_chase_camera && is_driving;
        let (camera, up) = view.with_world(|world| {
            let mut pose = view.manipulators.pose();
            if is_chasing {
                let eye_height = view.pilot().drive().height();
                pose = chase_pose(pose, eye_height, world).unwrap_or(pose);
            }
            let camera = view.lens.camera(pose, world);
            let up = world.up_at(camera.eye());
            (camera, up)
        });
        view.page_in(&camera);
        self.camera = Some(camera.clone());

        // Cull the scene, and then the markers that are drawn over it.
        let pilot = view.pilot();
        let probes = is_chasing.then_some(&self.probes);
        let pick = self.pick.as_ref().filter(|_| !options.hides_overlay);
        let markers = self
            .markers
            .build_scene(pilot, probes, pick, &camera, scale_factor);
        let scene_cull = cull_scene(view.scene(), Cull::new(&camera).with_mask(pilot.mask()))?;
        let scene_style = DrawStyle {
            is_wireframe: options.is_wireframe,
            highlights: view.highlights.find_draws(view.scene(), &scene_cull),
        };
        let marker_cull = cull_scene(&markers, Cull::new(&camera))?;

        // Add the HUD, which has a camera of its own.
        let mut status = Vec::new();
        let mut help = Vec::new();
        if !options.hides_overlay {
            status = status_lines(view, is_paused, probes, pick, &scene_cull);
            help = help_lines(view);
        }
        let frame_rate = options.shows_statistics.then_some(&self.frame_rate);
        status.extend(report_lines(view, frame_rate, &scene_cull));
        let (hud, hud_camera) = self
            .hud
            .build_scene(status, help, camera.viewport(), scale_factor);
        let hud_cull = cull_scene(&hud, Cull::new(&hud_camera))?;

        let draw_lists = vec![
            (scene_cull, scene_style),
            (marker_cull, DrawStyle::default()),
            (hud_cull, DrawStyle::default()),
        ];
        Ok(FrameContents {
            camera,
            up,
            draw_lists,
        })
    }
}

/// Returns the pose of the chase camera, which looks at the driver from behind and to the right.
///
/// The camera ignores the driver's pitch. It moves closer if an obstacle would hide the driver.
fn chase_pose(
    driver_pose: Isometry3<f64>,
    eye_height: f64,
    world: &dyn CollisionWorld,
) -> Option<Isometry3<f64>> {
    let driver = driver_pose * Point3::origin();
    let up = *world.up_at(driver);
    let heading = up.cross(&(driver_pose * Vector3::x()));
    let level_pose = Placement::new(driver, driver + heading * eye_height, up)
        .ok()?
        .pose();
    let to_eye = level_pose * (CHASE_EYE_OFFSET * eye_height);
    let to_target = level_pose * (CHASE_TARGET_OFFSET * eye_height);

    let obstacle = world.cast(LineSegment::new(driver, driver + to_eye));
    let fraction = obstacle.map_or(1.0, |hit| {
        (1.0 - CHASE_GAP_FRACTION) * (hit.point - driver).norm() / to_eye.norm()
    });
    let eye = driver + to_eye * fraction;
    let target = driver + to_target * fraction;
    Some(Placement::new(eye, target, up).ok()?.pose())
}
