use clap::Args;
use osgish::LocalUp;
use osgish::render::Lens;

use crate::args::camera::CameraFlags;
use crate::args::values::path_with_extension;
use crate::args::{CommonFlags, RunFlags};
use crate::error::Result;
use crate::scene::files::CheckedFiles;
use crate::terminal;
use crate::timing::{Timing, timed};

#[derive(Args)]
#[command(
    mut_arg("output", |it| it.value_parser(path_with_extension(&["png"])).required(true).help("The picture, as .png")),
    mut_arg("eye", |it| it.help("Put the eye here [default: where the whole scene fills the picture]")),
    mut_arg("timing", |it| it.help("Print the times for loading and drawing on standard error")),
)]
pub(crate) struct Render {
    #[command(flatten)]
    common: CommonFlags,

    #[command(flatten)]
    camera: CameraFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Render {
    pub(crate) fn run(self) -> Result<()> {
        let files = CheckedFiles::check(&self.common, None, &[])?;
        let lens = self.camera.lens(Lens::default())?;
        self.run.start_threads()?;
        let mut timing = Timing::default();
        let world = timed(&mut timing.load, || files.open_to_draw(LocalUp::Scene))?;
        let placement = world.with_collision_world(|world| self.camera.viewpoint(world))?;
        let mut renderer = world.renderer();
        let progress = terminal::progress("drawing", None);
        let pose = placement.unwrap_or_else(|| renderer.overview(&lens)).pose();
        let camera = world.with_collision_world(|world| lens.camera(pose, world));
        let image = timed(&mut timing.query, || renderer.render(&camera))?;
        drop(progress);
        terminal::print_texture_warnings(renderer.take_texture_errors());
        if image.is_blank() {
            terminal::print_message(
                "warning: nothing is in view; the scene may be empty, elsewhere, or out of its levels' ranges",
            );
        }
        image.save(self.common.output())?;
        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }
}
