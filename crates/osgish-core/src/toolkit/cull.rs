//! Frustum culling: the [`Cull`] visitor lists the drawable instances that a camera can see.

use std::sync::Arc;

use nalgebra::Matrix4;

use crate::camera::Camera;
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::{Culling, Material};
use crate::math::Polytope;
use crate::node::{CameraNode, Drawable, External};
use crate::scene::NodeRef;
use crate::traversal::Traversal;
use crate::visit::{Flow, Visit, Visitor};

/// A frustum-culling visitor that produces a draw list for your own renderer.
///
/// It lists the drawables whose AABBs may intersect the camera's frustum. It obeys switches, and
/// uses the camera to select LOD levels and rotate billboards. In the list, the main scene comes
/// first, in traversal order, followed by the *layers*. A layer is content, such as a head-up
/// display, that a [`CameraNode`] shows through its own camera. Each traversal replaces the
/// previous results.
///
/// ```
/// # use osgish_core::{Camera, Cull, Scene, Shape, Viewport};
/// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
/// let camera = Camera::perspective(Viewport::new(800.0, 600.0), 1.0, 0.1..500.0)
///     .looking_at([0.0, -10.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
///
/// let mut cull = Cull::new(&camera);
/// scene.accept(&mut cull);
/// for draw in cull.draws() {
///     let to_clip = draw.camera().projection() * (draw.camera().view() * draw.matrix());
///     println!("{:?} in {:?} by {to_clip}", draw.geometry(), draw.material());
/// }
/// assert_eq!(cull.draws().len(), 1);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "CullVisitor")]
pub struct Cull {
    world: CullPass,
}

/// One visible instance of a drawable, with everything needed to draw it.
#[derive(Clone, Debug)]
#[doc(alias = "RenderLeaf")]
pub struct Draw {
    drawable: NodeId,
    geometry: Geometry,
    matrix: Matrix4<f64>,
    material: Material,
    camera: Arc<Camera>,
    layer: Option<NodeId>,
}

impl Cull {
    /// Creates a visitor that culls for `camera`. Its cull mask (see `with_mask`) has every bit
    /// set.
    pub fn new(camera: &Camera) -> Self {
        let world = CullPass::new(camera.clone(), NodeMask::ALL, Material::new());
        Self { world }
    }

    /// Sets the cull mask. A node whose mask shares no bit with `mask` is skipped, along with its
    /// subgraph.
    #[doc(alias = "setCullMask")]
    #[must_use]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.world.mask = mask.into();
        self
    }

    /// Turns off frustum culling of the main scene. Use this to include objects out of view, such
    /// as shadow casters.
    #[doc(alias = "NO_CULLING")]
    #[must_use]
    pub fn without_frustum(mut self) -> Self {
        self.world.frustum = Some(Polytope::default());
        self
    }

    /// Returns the camera that was passed to [`new`](Self::new).
    pub fn camera(&self) -> &Camera {
        &self.world.camera
    }

    /// Returns the cull mask. A node is entered only if its own mask shares a bit with this mask.
    #[doc(alias = "getCullMask")]
    pub fn mask(&self) -> NodeMask {
        self.world.mask
    }

    /// Returns `true` unless [`without_frustum`](Self::without_frustum) has been called.
    pub fn uses_frustum(&self) -> bool {
        self.world.frustum != Some(Polytope::default())
    }

    /// Returns the draw list from the latest traversal.
    pub fn draws(&self) -> &[Draw] {
        &self.world.draws
    }

    /// Returns the [`External`] nodes (links to other files) that would be drawn if they were
    /// loaded. A shared node is listed once for each instance.
    #[doc(alias = "requestNodeFile")]
    pub fn unloaded(&self) -> &[NodeId] {
        &self.world.unloaded
    }

    fn clear(&mut self) {
        self.world.draws.clear();
        self.world.unloaded.clear();
    }

    /// Culls the layers that the main pass found, and appends their results.
    ///
    /// Layers can be nested to any depth, so this uses an explicit stack instead of recursion.
    fn add_layers(&mut self, top: NodeRef<'_>) {
        let mut stack: Vec<(NodeId, CullPass)> = self.world.layers.drain(..).rev().collect();
        while let Some((camera_id, mut pass)) = stack.pop() {
            if let Ok(camera_node) = top.scene().node(camera_id) {
                for child in camera_node.children() {
                    child.accept(&mut pass);
                }
            }

            let layer = Some(camera_id);
            let draws = pass.draws.into_iter().map(|draw| Draw { layer, ..draw });
            self.world.draws.extend(draws);
            self.world.unloaded.append(&mut pass.unloaded);
            stack.extend(pass.layers.into_iter().rev());
        }
    }
}

impl Visitor for Cull {
    fn traversal(&self) -> Traversal {
        self.world.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        if visit.depth() == 0 {
            self.clear();
        }
        visit.dispatch(&mut self.world)
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        self.world.leave_node(visit);
        if visit.depth() == 0 {
            self.add_layers(visit.node());
        }
    }

    // If the start node is masked off, `enter_node` is never called, so the old results would
    // remain. This override clears them in every case. `enter_node` must still clear the results,
    // and `leave_node` must still add the layers, because a visitor that wraps this one calls those
    // two methods directly instead of `traverse`.
    fn traverse(&mut self, start: NodeRef<'_>) {
        self.clear();
        start.accept(&mut self.world);
        self.add_layers(start);
    }
}

impl Draw {
    /// Returns the id of the drawable node.
    pub fn drawable(&self) -> NodeId {
        self.drawable
    }

    /// Returns the drawable's geometry.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Returns the model matrix, from the geometry's frame to world space. A layer has its own
    /// world space, so use this matrix with [the draw's camera](Self::camera).
    pub fn matrix(&self) -> Matrix4<f64> {
        self.matrix
    }

    /// Returns the material, including all inherited settings.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Returns which faces are culled. The result allows for any mirroring in the draw's matrix.
    pub fn culling(&self) -> Culling {
        let determinant = self.matrix.fixed_view::<3, 3>(0, 0).determinant();
        self.material
            .state()
            .culling(determinant)
            .unwrap_or_default()
    }

    /// Returns the camera to draw with: the layer's camera if the instance is in a layer, and
    /// otherwise the camera passed to [`Cull::new`].
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Returns the camera node whose layer contains the instance, or `None` for the main scene.
    ///
    /// A renderer should clear its depth buffer whenever this value changes between draws.
    pub fn layer(&self) -> Option<NodeId> {
        self.layer
    }
}

/// The state and results of culling the main scene or one layer.
#[derive(Clone, Debug)]
struct CullPass {
    camera: Arc<Camera>,
    /// `None` if the camera sees nothing.
    frustum: Option<Polytope>,
    mask: NodeMask,
    /// A stack of inherited materials, each with the depth of the node that pushed it. The first
    /// entry is the material that the start node inherits, so its depth is `None`.
    materials: Vec<(Option<usize>, Material)>,
    draws: Vec<Draw>,
    unloaded: Vec<NodeId>,
    /// The camera nodes found so far that start layers, each with a pass that has yet to run.
    layers: Vec<(NodeId, CullPass)>,
}

impl CullPass {
    fn new(camera: Camera, mask: NodeMask, material: Material) -> Self {
        Self {
            frustum: camera.frustum(),
            camera: Arc::new(camera),
            mask,
            materials: vec![(None, material)],
            draws: Vec::new(),
            unloaded: Vec::new(),
            layers: Vec::new(),
        }
    }

    /// Returns the material that applies at the current node.
    fn material(&self) -> &Material {
        let (_, material) = self
            .materials
            .last()
            .expect("the first material is never popped");
        material
    }
}

impl Visitor for CullPass {
    fn traversal(&self) -> Traversal {
        Traversal::default()
            .with_mask(self.mask)
            .with_camera(&self.camera)
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        if let Some(own) = visit.node().material() {
            let material = own.inheriting(self.material());
            self.materials.push((Some(visit.depth()), material));
        }

        let is_visible = |frustum: &Polytope| {
            visit
                .world_box()
                .is_some_and(|bounds| frustum.may_touch(&bounds))
        };
        if self.frustum.as_ref().is_some_and(is_visible) || visit.node().holds_unbounded() {
            Flow::Continue
        } else {
            Flow::Prune
        }
    }

    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        if self.enter_node(visit) == Flow::Continue {
            self.draws.push(Draw {
                drawable: visit.node().id(),
                geometry: drawable.geometry().clone(),
                matrix: visit.matrix(),
                material: self.material().clone(),
                camera: self.camera.clone(),
                layer: None,
            });
        }
        Flow::Continue
    }

    fn enter_external(&mut self, visit: &Visit<'_>, _: &External) -> Flow {
        let flow = self.enter_node(visit);
        if flow == Flow::Continue && visit.node().is_unloaded() {
            self.unloaded.push(visit.node().id());
        }
        flow
    }

    fn enter_camera_node(&mut self, visit: &Visit<'_>, node: &CameraNode) -> Flow {
        let flow = self.enter_node(visit);
        if let Some(camera) = node.layer_camera(&self.camera, &visit.inherited_matrix()) {
            let pass = Self::new(camera, self.mask, self.material().clone());
            self.layers.push((visit.node().id(), pass));
        }
        flow
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        self.materials
            .pop_if(|(depth, _)| *depth == Some(visit.depth()));
    }
}
