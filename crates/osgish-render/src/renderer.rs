use std::borrow::Cow;

use osgish_core::{Camera, Cull, NodeId, NodeMask, Playback, Scene};
use osgish_intersect::Query;
use osgish_intersect::terrain::Terrain;
use osgish_io::internal::can_allocate;
use osgish_io::{Pager, ReadError};
use osgish_manip::Placement;

use crate::lens::checked_size;
use crate::overview::{overview, paged_overview};
use crate::raycast::{self, Style, Textures};
use crate::shading::{check_memory, cull_scene};
use crate::{Image, Lens, RenderError};

/// Draws a scene by casting rays at it, on every core: with textures, a sun that throws shadows,
/// and smooth edges. It shows what a [`Cull`] lists, as the viewer does. A playing sequence that no
/// update has reached yet shows its first frame.
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_render::{Lens, Renderer};
/// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
/// let lens = Lens::default().with_size([64, 48])?;
/// let mut renderer = Renderer::new(&scene);
/// let camera = lens.camera(renderer.overview(&lens).pose(), &scene);
/// let image = renderer.render(&camera)?;
/// assert_eq!(image.size(), [64, 48]); // and then image.save("ball.png")?
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Renderer<'a> {
    scene: Cow<'a, Scene>,
    pager: Option<&'a Pager>,
    mask: NodeMask,
    textures: Textures,
}

impl<'a> Renderer<'a> {
    /// One for what is loaded of a scene.
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene: Cow::Borrowed(scene),
            pager: None,
            mask: NodeMask::ALL,
            textures: Textures::default(),
        }
    }

    /// One that first loads the files that each camera wants. It starts with the pager's mask.
    pub fn paged(pager: &'a Pager) -> Self {
        Self {
            pager: Some(pager),
            mask: pager.mask(),
            ..Self::new(pager.scene())
        }
    }

    /// Skips, with all below it, a node whose mask shares no bit with this one.
    /// A pager still loads files, and cuts a plot's side view, by its own.
    #[doc(alias = "setCullMask")]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        let mask = mask.into();
        Self { mask, ..self }
    }

    /// From where the whole scene fills a picture: from above, and a little east of south.
    #[doc(alias = "computeHomePosition")]
    pub fn overview(&mut self, lens: &Lens) -> Placement {
        start_sequences(&mut self.scene);
        match self.pager {
            Some(pager) => paged_overview(lens, self.scene.to_mut(), self.mask, pager),
            None => overview(lens, &self.query()),
        }
    }

    /// What a camera sees, at the size of its viewport.
    ///
    /// # Errors
    /// If the viewport is no [`Lens`]'s size or is too large for memory, or there are over two
    /// million instances.
    pub fn render(&mut self, camera: &Camera) -> Result<Image, RenderError> {
        self.render_in(&Style::DEFAULT, camera)
    }

    /// Why textures were left out since the last call. Each is told of once.
    pub fn take_texture_errors(&mut self) -> Vec<ReadError> {
        std::mem::take(&mut self.textures.failures)
    }

    pub(crate) fn render_in(
        &mut self,
        style: &Style,
        camera: &Camera,
    ) -> Result<Image, RenderError> {
        let size = checked_size(camera.viewport().size)?;
        start_sequences(&mut self.scene);
        if let Some(pager) = self.pager {
            while pager.follow(self.scene.to_mut(), camera) {
                start_sequences(&mut self.scene);
            }
        }
        let cull = Cull::new(camera).with_mask(self.mask).without_frustum();
        let cull = cull_scene(&self.scene, cull)?;
        let up = self.query().up_at(camera.eye());
        self.textures.decode(cull.draws());
        check_memory(size, can_allocate)?;
        Ok(raycast::picture(
            cull.draws(),
            camera,
            size,
            up,
            style,
            &self.textures,
        ))
    }

    pub(crate) fn query(&self) -> Query<'_> {
        Query::new(&self.scene).with_mask(self.mask)
    }

    /// At the finest level, as a driver meets it.
    pub(crate) fn terrain(&self) -> Terrain<'_> {
        (self.pager).map_or_else(|| self.query().terrain(), Pager::terrain)
    }
}

/// Gives each playing sequence that has no current child its first, as a viewer's first update would.
fn start_sequences(scene: &mut Cow<'_, Scene>) {
    let nodes = scene.root_node().descendants();
    let unstarted: Vec<(NodeId, usize)> = nodes
        .filter(|node| {
            node.sequence().is_some_and(|sequence| {
                sequence.playback() == Playback::Playing && sequence.current().is_none()
            })
        })
        .map(|node| (node.id(), node.children().len()))
        .collect();
    for (id, children) in unstarted {
        let sequence = scene
            .to_mut()
            .node_mut(id)
            .and_then(|node| node.sequence_mut());
        sequence
            .expect("the node was found as a sequence")
            .advance(0.0, children);
    }
}
