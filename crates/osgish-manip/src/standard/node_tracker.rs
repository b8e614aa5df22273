//! OSG's node tracker: an orbit in a frame that moves with a node.

use nalgebra::{Isometry3, Matrix4, Point3, UnitQuaternion, Vector3};
use osgish_core::{BoundingSphere, NodePath, Scene};
use osgish_intersect::LineSegment;

use super::orbit::{OrbitManipulator, OrbitStyle};
use crate::error::SettingError;
use crate::event::Event;
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::pose::{PARALLEL_EPSILON, is_finite};
use crate::world::{CollisionWorld, SurfacePoint};

/// The eye's default home position in the tracking frame, in radii of the node's bounding sphere.
const HOME_EYE_RADII: Vector3<f64> = Vector3::new(0.0, -4.0, 1.0);
/// The same for a node whose y axis is up and whose front is +z, as in glTF.
const Y_UP_HOME_EYE_RADII: Vector3<f64> = Vector3::new(0.0, 1.0, -4.0);
/// The radius that stands in for that of a node with no extent.
const EMPTY_NODE_RADIUS: f64 = 1.0;

/// A camera that follows a moving node, and that the user can orbit around it.
///
/// The camera is an [`OrbitManipulator`] in the *tracking frame*, and has the same controls. That
/// frame's origin is the centre of the node's bounding sphere, and the [`TrackerMode`] chooses its
/// axes. It is never scaled. The default home position is behind (−y) and above (+z) the node. If
/// the frame's y axis points up when the node is first found, as it does within a glTF model, the
/// home position is behind (−z) and above (+y) instead.
///
/// The node is read at each event, and in [`follow_scene`](Manipulator::follow_scene). While it is
/// not in the scene's graph, the tracking frame stays where it was.
///
/// ```
/// # use osgish_core::{Scene, Shape, Transform};
/// # use osgish_manip::*;
/// let mut scene = Scene::new();
/// let car = scene.add(scene.root(), Transform::default())?;
/// scene.add(car, Shape::cuboid([1.0, 2.0, 0.75]).build()?)?;
///
/// let behind = Placement::new([0.0, -12.0, 4.0], [0.0; 3], [0.0, 0.0, 1.0])?;
/// let mut chase = NodeTrackerManipulator::new(car)
///     .with_tracker_mode(TrackerMode::CenterAndAzimuth)
///     .with_home(behind);
///
/// *scene.node_mut(car)?.transform_mut()? = Transform::from_translation([0.0, 50.0, 0.0]);
/// chase.follow_scene(&scene);
/// assert!((chase.eye().y - 38.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct NodeTrackerManipulator {
    node: NodePath,
    tracker_mode: TrackerMode,
    /// The camera, in the tracking frame.
    orbit: OrbitManipulator,
    fixed_home: Option<Placement>,
    frame_to_world: Isometry3<f64>,
    /// The radius of the node's bounding sphere in world space; `None` until the node is found.
    node_radius: Option<f64>,
    /// Whether the tracking frame's y axis pointed up when the node was first found.
    is_y_up: bool,
}

/// The part of a node's motion that a [`NodeTrackerManipulator`] follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum TrackerMode {
    /// The position only. The tracking frame's axes point east, north and up.
    #[doc(alias = "NODE_CENTER")]
    Center,
    /// The position and the heading. The horizon stays level, which suits a chase camera.
    #[doc(alias = "NODE_CENTER_AND_AZIM")]
    CenterAndAzimuth,
    /// The position and the whole rotation, so the camera pitches and rolls with the node.
    #[default]
    #[doc(alias = "NODE_CENTER_AND_ROTATION")]
    CenterAndRotation,
}

/// The way in which a drag turns a [`NodeTrackerManipulator`] around its node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum RotationMode {
    /// Free rotation, as if the pointer were rolling a ball.
    #[default]
    Trackball,
    /// Rotation that keeps the tracking frame's z axis upright in the picture.
    #[doc(alias = "ELEVATION_AZIM")]
    ElevationAzimuth,
}

impl NodeTrackerManipulator {
    /// Creates a manipulator that follows a node, given by its id or by a path that ends at it.
    ///
    /// A shared node has several instances. The camera follows the first one whose path from the
    /// root ends with the given nodes. It goes to its home position when it first finds the node.
    pub fn new(node: impl Into<NodePath>) -> Self {
        Self {
            node: node.into(),
            tracker_mode: TrackerMode::default(),
            orbit: OrbitManipulator::default(),
            fixed_home: None,
            frame_to_world: Isometry3::identity(),
            node_radius: None,
            is_y_up: false,
        }
    }

    /// Returns the node that the camera follows, as it was given.
    #[doc(alias = "getTrackNode", alias = "getTrackNodePath")]
    pub fn node(&self) -> &NodePath {
        &self.node
    }

    /// Follows another node. The camera keeps its place in the tracking frame.
    #[doc(alias = "setTrackNode", alias = "setTrackNodePath")]
    pub fn set_node(&mut self, node: impl Into<NodePath>) {
        self.node = node.into();
    }

    /// Returns the part of the node's motion that the camera follows.
    #[doc(alias = "getTrackerMode")]
    pub fn tracker_mode(&self) -> TrackerMode {
        self.tracker_mode
    }

    /// Sets the part of the node's motion that the camera follows.
    #[doc(alias = "setTrackerMode")]
    pub fn set_tracker_mode(&mut self, mode: TrackerMode) {
        self.tracker_mode = mode;
    }

    /// Returns the manipulator with this [tracker mode](Self::set_tracker_mode).
    #[must_use]
    pub fn with_tracker_mode(mut self, mode: TrackerMode) -> Self {
        self.set_tracker_mode(mode);
        self
    }

    /// Returns the way in which a drag turns the camera.
    #[doc(alias = "getRotationMode")]
    pub fn rotation_mode(&self) -> RotationMode {
        match self.orbit.style {
            OrbitStyle::Trackball => RotationMode::Trackball,
            _ => RotationMode::ElevationAzimuth,
        }
    }

    /// Sets the way in which a drag turns the camera.
    #[doc(alias = "setRotationMode")]
    pub fn set_rotation_mode(&mut self, mode: RotationMode) {
        self.orbit.style = match mode {
            RotationMode::Trackball => OrbitStyle::Trackball,
            RotationMode::ElevationAzimuth => OrbitStyle::Level,
        };
    }

    /// Returns the manipulator with this [rotation mode](Self::set_rotation_mode).
    #[must_use]
    pub fn with_rotation_mode(mut self, mode: RotationMode) -> Self {
        self.set_rotation_mode(mode);
        self
    }

    /// Returns the manipulator with a fixed home position, which is in the tracking frame.
    #[must_use]
    pub fn with_home(mut self, home: Placement) -> Self {
        self.set_home(Some(home));
        self
    }

    /// Returns the node's tracking frame and its radius, or `None` if the node is not in the world.
    fn measure_node(&self, world: &dyn CollisionWorld) -> Option<(Isometry3<f64>, f64)> {
        let scene = world.scene_graph()?;
        let node = scene.node(self.node.last()?).ok()?;
        let path = path_from_root(&self.node, scene)?;
        let matrix = path.matrix(scene).ok()?;

        // A node's bounding sphere is in its parent's frame. OSG treats it as in the node's own
        // frame, and so misses a transform that is tracked directly.
        let parent_path: NodePath = path.nodes().take(path.len() - 1).collect();
        let parent_matrix = parent_path.matrix(scene).ok()?;
        let sphere = node
            .inlier_sphere()
            .and_then(|sphere| sphere.transformed(&parent_matrix));
        let origin = matrix.transform_point(&Point3::origin());
        let center = sphere.map_or(origin, |sphere| sphere.center);
        let radius = sphere
            .map(|sphere| sphere.radius)
            .filter(|radius| radius.is_normal());

        let rotation = self.frame_rotation(&matrix, *world.up_at(center));
        let rotation = rotation.unwrap_or(self.frame_to_world.rotation);
        let frame = Isometry3::from_parts(center.into(), rotation);
        is_finite(&frame).then_some((frame, radius.unwrap_or(EMPTY_NODE_RADIUS)))
    }

    /// Returns the tracking frame's axes, or `None` if the node's matrix does not define them.
    fn frame_rotation(
        &self,
        node_to_world: &Matrix4<f64>,
        up: Vector3<f64>,
    ) -> Option<UnitQuaternion<f64>> {
        // The node's x axis is derived from the other two, so that a mirrored vehicle still faces
        // along its y axis.
        let node_y = node_to_world.transform_vector(&Vector3::y());
        let node_z = node_to_world.transform_vector(&Vector3::z());
        let node_x = node_y.cross(&node_z);
        match self.tracker_mode {
            TrackerMode::Center => rotation_with_axes(Vector3::z().cross(&up), up)
                .or_else(|| rotation_with_axes(Vector3::x(), up)),
            TrackerMode::CenterAndAzimuth => rotation_with_axes(node_x, up),
            TrackerMode::CenterAndRotation => rotation_with_axes(node_x, node_z),
        }
    }

    /// Returns the world as the orbit sees it, and gives the orbit the home position for it.
    fn prepare_orbit(&mut self) -> NodeSphere {
        let radius = self.node_radius.unwrap_or(EMPTY_NODE_RADIUS);
        let (eye, up) = match self.tracker_mode {
            TrackerMode::CenterAndRotation if self.is_y_up => (Y_UP_HOME_EYE_RADII, Vector3::y()),
            _ => (HOME_EYE_RADII, Vector3::z()),
        };
        let default_home = || Placement::new(eye * radius, [0.0; 3], up).ok();
        self.orbit
            .set_home(self.fixed_home.clone().or_else(default_home));
        NodeSphere { radius }
    }
}

impl Manipulator for NodeTrackerManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        let frame_before = self.frame_to_world;
        self.follow_scene(world);
        let sphere = self.prepare_orbit();
        let mut response = self.orbit.handle(event, &sphere);
        response.redraw |= self.frame_to_world != frame_before;
        response
    }

    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        self.follow_scene(world);
        let sphere = self.prepare_orbit();
        self.orbit.home(&sphere)
    }

    /// Sets a fixed home position, which is in the tracking frame and so moves with the node.
    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn pose(&self) -> Isometry3<f64> {
        self.frame_to_world * self.orbit.pose()
    }

    /// Takes the pose's rotation. As in OSG, the camera keeps its distance from the node, and the
    /// node stays in view. Use [`place`](Self::place) to set the position too.
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        self.follow_scene(world);
        let rotation = self.frame_to_world.rotation.inverse() * pose.rotation;
        self.orbit.set_rotation(rotation);
    }

    /// Moves the camera to a placement in world space. It follows the node from there.
    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.follow_scene(world);
        let to_frame = self.frame_to_world.inverse();
        let at = Placement::new(
            to_frame * at.eye(),
            to_frame * at.center(),
            to_frame * at.up(),
        )?;
        let sphere = self.prepare_orbit();
        self.orbit.place(&at, &sphere)
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        self.follow_scene(world);
        let sphere = self.prepare_orbit();
        self.orbit.attach(&sphere);
    }

    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        self.orbit.init(world)
    }

    fn follow_scene(&mut self, world: &dyn CollisionWorld) {
        let Some((frame, radius)) = self.measure_node(world) else {
            return;
        };
        self.frame_to_world = frame;
        if self.node_radius.replace(radius).is_none() {
            let up = frame.rotation.inverse() * world.up_at(frame.translation.vector.into());
            self.is_y_up = up.y > up.z.abs();
            let sphere = self.prepare_orbit();
            self.orbit.home(&sphere);
        }
    }
}

/// The world in the tracking frame: the node's bounding sphere, which scales the orbit's zoom.
struct NodeSphere {
    radius: f64,
}

impl CollisionWorld for NodeSphere {
    fn cast(&self, _: LineSegment) -> Option<SurfacePoint> {
        None
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        Some(BoundingSphere {
            center: Point3::origin(),
            radius: self.radius,
        })
    }
}

/// Returns the first path from the root that ends with `tail`.
fn path_from_root(tail: &NodePath, scene: &Scene) -> Option<NodePath> {
    for (parent, child) in tail.nodes().zip(tail.nodes().skip(1)) {
        let mut parents = scene.node(child).ok()?.parents();
        parents.find(|candidate| candidate.id() == parent)?;
    }
    let head = scene.node(tail.first()?).ok()?.paths().next()?;
    Some(head.nodes().chain(tail.nodes().skip(1)).collect())
}

/// Returns the rotation whose z axis is along `z`, and whose x axis is as close to `x` as possible.
fn rotation_with_axes(x: Vector3<f64>, z: Vector3<f64>) -> Option<UnitQuaternion<f64>> {
    let z = z.try_normalize(0.0)?;
    let y = z
        .cross(&x.try_normalize(0.0)?)
        .try_normalize(PARALLEL_EPSILON)?;
    Some(UnitQuaternion::from_basis_unchecked(&[y.cross(&z), y, z]))
}
