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

/// A visitor that lists what a camera sees, for a renderer of your own: the active drawables whose
/// boxes reach into its frustum, with levels of detail chosen and billboards turned.
///
/// The world comes first, in the order of traversal, and then each [camera's](CameraNode) layer.
/// Each visit starts the lists afresh.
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

/// One instance of a drawable, ready to draw.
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
    /// A visitor for a camera, under every mask bit.
    pub fn new(camera: &Camera) -> Self {
        let world = CullPass::new(camera.clone(), NodeMask::ALL, Material::new());
        Self { world }
    }

    /// Skips, with all below it, a node whose mask shares no bit with this one.
    #[doc(alias = "setCullMask")]
    #[must_use]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.world.mask = mask.into();
        self
    }

    /// Lists what is out of the camera's sight too, such as what throws a shadow into it.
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

    /// Returns the cull mask. A node is entered only if its mask shares a bit with it.
    #[doc(alias = "getCullMask")]
    pub fn mask(&self) -> NodeMask {
        self.world.mask
    }

    /// Returns `true` unless [`without_frustum`](Self::without_frustum) has been called.
    pub fn uses_frustum(&self) -> bool {
        self.world.frustum != Some(Polytope::default())
    }

    /// What to draw.
    pub fn draws(&self) -> &[Draw] {
        &self.world.draws
    }

    /// The externals that would be drawn if they were loaded, once for each instance.
    #[doc(alias = "requestNodeFile")]
    pub fn unloaded(&self) -> &[NodeId] {
        &self.world.unloaded
    }

    fn clear(&mut self) {
        self.world.draws.clear();
        self.world.unloaded.clear();
    }

    /// In a loop, since layers may lie within layers to any depth.
    fn add_layers(&mut self, top: NodeRef<'_>) {
        let mut pending = Vec::from_iter(self.world.layers.drain(..).rev());
        while let Some((camera, mut pass)) = pending.pop() {
            let children = top
                .scene()
                .node(camera)
                .into_iter()
                .flat_map(NodeRef::children);
            children.for_each(|child| child.accept(&mut pass));
            let layer = Some(camera);
            self.world
                .draws
                .extend(pass.draws.into_iter().map(|draw| Draw { layer, ..draw }));
            self.world.unloaded.append(&mut pass.unloaded);
            pending.extend(pass.layers.into_iter().rev());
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

    /// A start that is masked off is never entered, so the hooks alone would leave the last lists.
    fn traverse(&mut self, start: NodeRef<'_>) {
        self.clear();
        start.accept(&mut self.world);
        self.add_layers(start);
    }
}

impl Draw {
    /// The node.
    pub fn drawable(&self) -> NodeId {
        self.drawable
    }

    /// Its geometry.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// From the geometry's frame to the world that [its camera](Self::camera) looks at.
    pub fn matrix(&self) -> Matrix4<f64> {
        self.matrix
    }

    /// Its material, with all that it inherits.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Returns the faces that are not drawn, given its material and its matrix.
    pub fn culling(&self) -> Culling {
        let determinant = self.matrix.fixed_view::<3, 3>(0, 0).determinant();
        self.material
            .state()
            .culling(determinant)
            .unwrap_or_default()
    }

    /// The camera that was given, or that of the layer that it is in.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The camera node whose layer it is in. Where this changes, a renderer clears its depths.
    pub fn layer(&self) -> Option<NodeId> {
        self.layer
    }
}

/// The cull of the world, or of one layer.
#[derive(Clone, Debug)]
struct CullPass {
    camera: Arc<Camera>,
    frustum: Option<Polytope>,
    mask: NodeMask,
    /// What is in force above the start, and at each node on the path that has a material.
    materials: Vec<(Option<usize>, Material)>,
    draws: Vec<Draw>,
    unloaded: Vec<NodeId>,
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

    fn material(&self) -> &Material {
        &self.materials.last().expect("the first one stays").1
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
        let is_seen = |frustum: &Polytope| visit.world_box().is_some_and(|b| frustum.may_touch(&b));
        if self.frustum.as_ref().is_some_and(is_seen) || visit.node().holds_unbounded() {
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
