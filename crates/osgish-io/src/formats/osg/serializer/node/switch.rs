//! The fields of `osg::Switch` and `osgSim::MultiSwitch`, as `.osgt` and `.osgb` files store them.

use crate::error::Result;
use crate::formats::osg::serializer::field::{Field, FieldList, field, optional, store};
use crate::formats::osg::serializer::{ObjectBuilder, Reader};
use crate::formats::osg::stream::Bracket::{Block, Braces};

const NEW_CHILD_DEFAULT_VALUE: Field = field(
    "NewChildDefaultValue",
    store!(node.switch.new_child_default_value, Reader::read_bool),
);

pub(crate) const SWITCH: FieldList = &[
    NEW_CHILD_DEFAULT_VALUE,
    field("ValueList", |reader, builder| {
        builder.node.switch.sets = vec![reader.read_list(Braces, Reader::read_bool)?];
        Ok(())
    }),
];

#[rustfmt::skip]
pub(crate) const MULTI_SWITCH: FieldList = &[
    NEW_CHILD_DEFAULT_VALUE,
    field("ActiveSwitchSet", store!(node.switch.active_set, Reader::read_u32)),
    optional("Values", store!(node.switch.sets, read_switch_sets)),
    optional("ValueNames", skip_set_names).since(200),
];

fn read_switch_sets(reader: &mut Reader<'_>) -> Result<Vec<Vec<bool>>> {
    reader.read_list(Block, |reader| {
        reader.stream.expect_keyword("SwitchSet")?;
        reader.read_list(Block, Reader::read_bool)
    })
}

fn skip_set_names(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    reader.warn("the names of a multi-switch's sets are skipped");
    reader.read_strings()?;
    Ok(())
}
