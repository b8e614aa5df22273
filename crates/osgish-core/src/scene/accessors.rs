//! A node as one of its kinds, to read. `node_mut.rs` has the same for editing.

use super::NodeRef;
use crate::node::{
    Billboard, CameraNode, CoordinateSystem, External, Lod, NodeKind, Sequence, Switch, Transform,
};

macro_rules! readers {
    ($($(#[$attribute:meta])* $name:ident: $kind:ident,)*) => {
        impl<'a> NodeRef<'a> {$(
            #[doc = concat!("The node as the [`", stringify!($kind), "`] that it is, or else `None`.")]
            $(#[$attribute])*
            pub fn $name(self) -> Option<&'a $kind> {
                match self.kind() {
                    NodeKind::$kind(kind) => Some(kind),
                    _ => None,
                }
            }
        )*}
    };
}

readers! {
    #[doc(alias = "asTransform")]
    transform: Transform,
    #[doc(alias = "asSwitch")]
    switch: Switch,
    lod: Lod,
    sequence: Sequence,
    external: External,
    #[doc(alias = "asCamera")]
    camera_node: CameraNode,
    coordinate_system: CoordinateSystem,
    billboard: Billboard,
}
