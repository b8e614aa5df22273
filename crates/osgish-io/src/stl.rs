use osgish_core::NodeId;

use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::source::Source;

pub(crate) fn read<'a>(_: &'a mut Source<'a>, _: &mut Import) -> Result<NodeId> {
    Err(Place::File.unsupported("this format is not read"))
}
