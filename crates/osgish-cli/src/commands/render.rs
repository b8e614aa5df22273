//! `osgish render`: renders a picture of a scene by ray casting on the CPU.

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
    mut_arg("output", |arg| {
        arg.value_parser(path_with_extension(&["png"]))
            .required(true)
            .help("The .png file to write")
    }),
    mut_arg("eye", |arg| {
        arg.help("The position of the eye [default: far enough away to show the whole scene]")
    }),
    mut_arg("timing", |arg| {
        arg.help("Print the times for loading and rendering on standard error")
    }),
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
        let world = timed(&mut timing.load, || files.open_for_drawing(LocalUp::Scene))?;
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
                "warning: nothing is in view; the scene may be empty, outside the view, or outside \
                 the ranges of its levels of detail",
            );
        }
        image.save(self.common.output())?;
        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }
}
