//! Items that the other osgish crates use. They are not public API, and may change in any release.

pub use crate::draw_list::{cull_scene, split_layers};
pub use crate::enu::enu_frame;
pub use crate::memory::check_memory;
pub use crate::number::format_number;
pub use crate::overview::{overview, paged_overview};
pub use crate::shading::{
    FILL_LIGHT, GAMMA, GROUND_AMBIENT, HEADLIGHT, HORIZON_COLOR, NADIR_COLOR, ResolvedMaterial,
    Rgb, SKY_AMBIENT, SUN_DIRECTION, SUNLIGHT, ZENITH_COLOR,
};
