//! The software renderer's entry point, which prepares a scene and hands it to the ray caster.

use std::borrow::Cow;

use osgish_core::{Camera, Cull, NodeId, NodeMask, Playback, Scene, Update};
use osgish_intersect::Query;
use osgish_intersect::terrain::Terrain;
use osgish_io::internal::can_allocate;
use osgish_io::{Pager, ReadError};
use osgish_manip::Placement;

use crate::draw_list::cull_scene;
use crate::error::RenderError;
use crate::image::Image;
use crate::lens::{Lens, checked_size};
use crate::memory::check_memory;
use crate::overview::{overview, paged_overview};
use crate::raycast::{self, RenderSettings, TextureCache};

/// A multithreaded ray caster that renders a scene with textures, sun shadows and antialiasing.
///
/// Like the viewer, it draws the instances that a [`Cull`] lists. If a
/// [`Sequence`](osgish_core::Sequence) node is set to play but has never been updated, its first
/// frame is drawn.
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_render::{Lens, Renderer};
/// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
/// let lens = Lens::default().with_size([64, 48])?;
/// let mut renderer = Renderer::new(&scene);
/// let camera = lens.camera(renderer.overview(&lens).pose(), &scene);
/// let image = renderer.render(&camera)?;
/// assert_eq!(image.size(), [64, 48]); // `image.save("ball.png")?` would write it to a file.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Renderer<'a> {
    /// The caller's scene. It is cloned the first time that paging or motion must change it.
    scene: Cow<'a, Scene>,
    pager: Option<&'a Pager>,
    mask: NodeMask,
    /// The scene's time when a film's camera path is at time 0, or `None` for a still scene.
    time_offset: Option<f64>,
    textures: TextureCache,
}

impl<'a> Renderer<'a> {
    /// Creates a renderer for the parts of a scene that are already loaded.
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene: Cow::Borrowed(scene),
            pager: None,
            mask: NodeMask::ALL,
            time_offset: None,
            textures: TextureCache::default(),
        }
    }

    /// Creates a renderer for a pager's scene. The renderer loads the files that each camera needs.
    ///
    /// The renderer's [cull mask](Self::with_mask) is initially the same as the pager's mask.
    pub fn paged(pager: &'a Pager) -> Self {
        Self {
            pager: Some(pager),
            mask: pager.mask(),
            ..Self::new(pager.scene())
        }
    }

    /// Sets the cull mask. A node whose mask shares no bit with it is skipped, with its subgraph.
    ///
    /// This does not change a pager's mask. The pager's mask decides which files are loaded, and
    /// which surfaces appear in the side view of a [`DrivePlot`](crate::DrivePlot).
    #[doc(alias = "setCullMask")]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.mask = mask.into();
        self
    }

    /// Lets time pass in a [film](Self::film). Each frame shows a copy of the scene that is
    /// [updated](Update::at) to the camera path's time plus `time_offset`, in seconds.
    pub fn with_animation(mut self, time_offset: f64) -> Self {
        self.time_offset = Some(time_offset);
        self
    }

    /// Returns a camera placement from which the whole scene fills the image.
    ///
    /// The camera looks down at the scene from the south-south-east.
    #[doc(alias = "computeHomePosition")]
    pub fn overview(&mut self, lens: &Lens) -> Placement {
        start_sequences(&mut self.scene);
        match self.pager {
            Some(pager) => paged_overview(lens, self.scene.to_mut(), self.mask, pager),
            None => overview(lens, &self.query()),
        }
    }

    /// Renders the scene from a camera. The image has the size of the camera's viewport.
    ///
    /// # Errors
    /// Fails if the viewport's width or height is not from 1 to 16,384 pixels, if the image does
    /// not fit in memory, or if there are more than two million instances to draw.
    pub fn render(&mut self, camera: &Camera) -> Result<Image, RenderError> {
        self.render_with(&RenderSettings::DEFAULT, camera)
    }

    /// Returns an error for each texture that has failed to load since the last call.
    ///
    /// Surfaces are drawn without these textures. Each texture is reported only once.
    pub fn take_texture_errors(&mut self) -> Vec<ReadError> {
        self.textures.take_errors()
    }

    /// Renders like [`render`](Self::render), but with the given sun direction and sample counts.
    pub(crate) fn render_with(
        &mut self,
        settings: &RenderSettings,
        camera: &Camera,
    ) -> Result<Image, RenderError> {
        let size = checked_size(camera.viewport().size)?;

        start_sequences(&mut self.scene);
        if let Some(pager) = self.pager {
            while pager.follow(self.scene.to_mut(), camera) {
                start_sequences(&mut self.scene);
            }
        }

        // There is no frustum culling, because objects outside the view can cast shadows into it.
        let cull = Cull::new(camera).with_mask(self.mask).without_frustum();
        let cull = cull_scene(&self.scene, cull)?;
        let draws = cull.draws();
        let up = self.query().up_at(camera.eye());
        self.textures.update(draws);

        check_memory(size, can_allocate)?;
        let image = raycast::render(draws, camera, size, up, settings, &self.textures);
        Ok(image)
    }

    /// Poses the scene for a time on a film's camera path, if time passes in films.
    pub(crate) fn pose_scene(&mut self, path_time: f64) -> Result<(), RenderError> {
        if let Some(offset) = self.time_offset {
            self.scene
                .to_mut()
                .accept_mut(&mut Update::at(offset + path_time))?;
        }
        Ok(())
    }

    /// Returns a query on the loaded parts of the scene, with the renderer's mask.
    pub(crate) fn query(&self) -> Query<'_> {
        Query::new(&self.scene).with_mask(self.mask)
    }

    /// Returns the terrain at its finest level of detail, which is the level that a driving camera
    /// collides with.
    pub(crate) fn terrain(&self) -> Terrain<'_> {
        match self.pager {
            Some(pager) => pager.terrain(),
            None => self.query().terrain(),
        }
    }
}

/// Selects the first frame of each sequence node that is set to play but has never been updated.
fn start_sequences(scene: &mut Cow<'_, Scene>) {
    let unstarted: Vec<(NodeId, usize)> = scene
        .root_node()
        .descendants()
        .filter(|node| {
            node.sequence().is_some_and(|sequence| {
                sequence.playback() == Playback::Playing && sequence.current().is_none()
            })
        })
        .map(|node| (node.id(), node.children().len()))
        .collect();
    for (id, child_count) in unstarted {
        scene
            .to_mut()
            .node_mut(id)
            .and_then(|node| node.sequence_mut())
            .expect("only sequence nodes were collected")
            .advance(0.0, child_count);
    }
}
