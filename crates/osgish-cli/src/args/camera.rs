//! The flags that set a camera's pose and projection.

use clap::Args;
use osgish::render::Lens;
use osgish::{CollisionWorld, Placement, Point3, Unit, Vector3};
use osgish_render::internal::{check_memory, enu_frame};

use crate::args::memory;
use crate::args::values::{parse_point, parse_size};
use crate::error::Result;

#[derive(Args)]
pub(crate) struct CameraFlags {
    /// The position of the eye
    #[arg(
        long,
        value_name = "X,Y,Z",
        value_parser = parse_point::<3>,
        allow_hyphen_values = true,
        requires = "look",
    )]
    eye: Option<Point3<f64>>,

    /// The point that the eye looks at
    #[arg(
        long,
        value_name = "X,Y,Z",
        value_parser = parse_point::<3>,
        allow_hyphen_values = true,
        requires = "eye",
    )]
    look: Option<Point3<f64>>,

    /// The camera's up vector [default: the up direction at the eye]
    #[arg(
        long,
        value_name = "X,Y,Z",
        value_parser = parse_point::<3>,
        allow_hyphen_values = true,
        requires = "eye",
    )]
    up: Option<Point3<f64>>,

    /// The vertical field of view [default: 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    fov: Option<f64>,

    /// The picture's width and height in pixels [default: 1280x720, or 480x270 for a film]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
}

impl CameraFlags {
    /// Returns the pose given by `--eye`, `--look` and `--up`, or `None` if there is no `--eye`.
    ///
    /// Without `--up`, the up vector is `default_up(eye)`.
    pub(crate) fn placement(
        &self,
        default_up: impl Fn(Point3<f64>) -> Unit<Vector3<f64>>,
    ) -> Result<Option<Placement>> {
        let (Some(eye), Some(look)) = (self.eye, self.look) else {
            return Ok(None);
        };
        let up = self.up.map_or(*default_up(eye), |up| up.coords);
        Ok(Some(Placement::new(eye, look, up)?))
    }

    /// Returns the [`placement`](Self::placement) for a picture of `world`.
    ///
    /// The default up vector is the world's up direction at the eye. If the camera looks straight
    /// up or down, the default is north instead.
    pub(crate) fn viewpoint(&self, world: &dyn CollisionWorld) -> Result<Option<Placement>> {
        let north_at = |eye| Unit::new_unchecked(enu_frame(world.up_at(eye)).column(1).into());
        self.placement(|eye| world.up_at(eye))
            .or_else(|_| self.placement(north_at))
    }

    /// Returns `lens` with `--size` and `--fov` applied.
    pub(crate) fn lens(&self, mut lens: Lens) -> Result<Lens> {
        if let Some(size) = self.size {
            lens = lens.with_size(size)?;
            // Check now that the picture will fit in memory. Under a memory limit such as Docker's,
            // an allocation that is too large still succeeds, and the process is killed when it
            // uses the memory.
            check_memory(size, |bytes| {
                memory::total_bytes().is_none_or(|total| bytes < total)
            })?;
        }
        if let Some(degrees) = self.fov {
            lens = lens.with_fov_degrees(degrees)?;
        }
        Ok(lens)
    }
}
