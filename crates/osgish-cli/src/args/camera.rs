//! The flags that place a camera and give it a lens.

use clap::Args;
use osgish::render::Lens;
use osgish::{CollisionWorld, Placement, Point3, Unit, Vector3};
use osgish_render::internal::{check_memory, enu_frame};

use crate::args::memory;
use crate::args::values::{parse_point, parse_size};
use crate::error::Result;

#[derive(Args)]
pub(crate) struct CameraFlags {
    /// Put the eye here
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point::<3>, allow_hyphen_values = true, requires = "look")]
    eye: Option<Point3<f64>>,

    /// The point that the eye looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point::<3>, allow_hyphen_values = true, requires = "eye")]
    look: Option<Point3<f64>>,

    /// The eye's up vector [default: the local up]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point::<3>, allow_hyphen_values = true, requires = "eye")]
    up: Option<Point3<f64>>,

    /// The angle from the picture's bottom to its top [default: 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    fov: Option<f64>,

    /// The picture's width and height in pixels [default: 1280x720, and 480x270 for a film]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
}

impl CameraFlags {
    pub(crate) fn placement(
        &self,
        up_at: impl Fn(Point3<f64>) -> Unit<Vector3<f64>>,
    ) -> Result<Option<Placement>> {
        let place =
            |(eye, look)| Placement::new(eye, look, self.up.map_or(*up_at(eye), |up| up.coords));
        Ok(self.eye.zip(self.look).map(place).transpose()?)
    }

    /// The same, but a picture from straight above has north at its top.
    pub(crate) fn viewpoint(&self, world: &dyn CollisionWorld) -> Result<Option<Placement>> {
        self.placement(|eye| world.up_at(eye)).or_else(|_| {
            self.placement(|eye| Unit::new_unchecked(enu_frame(world.up_at(eye)).column(1).into()))
        })
    }

    pub(crate) fn lens(&self, mut lens: Lens) -> Result<Lens> {
        if let Some(size) = self.size {
            lens = lens.with_size(size)?;
            // A container grants any allocation, and kills the process when it is used.
            check_memory(size, |bytes| {
                memory::total().is_none_or(|total| bytes < total)
            })?;
        }
        if let Some(degrees) = self.fov {
            lens = lens.with_fov_degrees(degrees)?;
        }
        Ok(lens)
    }
}
