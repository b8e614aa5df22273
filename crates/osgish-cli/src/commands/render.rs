use clap::Args;
use osgish::LocalUp;
use osgish::render::Lens;

use crate::args::camera::CameraFlags;
use crate::args::values::ending_in;
use crate::args::{Common, Work};
use crate::error::Result;
use crate::scene::files::Files;
use crate::terminal;
use crate::timing::{Timing, timed};

#[derive(Args)]
#[command(
    mut_arg("output", |it| it.value_parser(ending_in(&["png"])).required(true).help("The picture, as .png")),
    mut_arg("eye", |it| it.help("Put the eye here [default: where the whole scene fills the picture]")),
    mut_arg("timing", |it| it.help("Print the times for loading and drawing on standard error")),
)]
pub(crate) struct Render {
    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    camera: CameraFlags,

    #[command(flatten)]
    work: Work,
}

impl Render {
    pub(crate) fn run(self) -> Result<()> {
        let files = Files::check(&self.common, None, &[])?;
        let lens = self.camera.lens(Lens::default())?;
        self.work.start_threads()?;
        let mut timing = Timing::default();
        let world = timed(&mut timing.load, || files.open_to_draw(LocalUp::Scene))?;
        let placement = world.lend(|world| self.camera.viewpoint(world))?;
        let (mut renderer, progress) = (world.renderer(), terminal::progress("drawing", None));
        let pose = placement.unwrap_or_else(|| renderer.overview(&lens)).pose();
        let camera = world.lend(|world| lens.camera(pose, world));
        let image = timed(&mut timing.query, || renderer.render(&camera))?;
        drop(progress);
        terminal::warn_of_textures(renderer.take_texture_errors());
        if image.is_blank() {
            terminal::say(
                "warning: nothing is in view; the scene may be empty, elsewhere, or out of its levels' ranges",
            );
        }
        image.save(self.common.output())?;
        if self.work.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }
}
