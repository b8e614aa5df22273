//! The accessors for the settings of each node kind, such as [`NodeRef::lod`] and
//! [`NodeMut::lod_mut`]. They are generated from the `node_kinds!` table in `node/mod.rs`.

use super::{NodeMut, NodeRef};
use crate::error::SceneError;
use crate::node::{KindVariant, node_kinds};

/// Declares the accessors that are listed in each row of the `node_kinds!` table.
macro_rules! declare_accessors {
    ($(
        $(#[$variant_doc:meta])*
        $kind:ident {
            $(get: $get:ident [$($get_alias:literal),*],)?
            $(get_mut: $get_mut:ident [$($get_mut_alias:literal),*],)?
        }
    )*) => {
        impl<'a> NodeRef<'a> {$($(
            #[doc = concat!(
                "Returns the node's [`", stringify!($kind), "`](crate::", stringify!($kind), "), ",
                "or `None` if the node is of another kind."
            )]
            $(#[doc(alias = $get_alias)])*
            #[inline]
            pub fn $get(self) -> Option<&'a crate::node::$kind> {
                KindVariant::from_kind(self.kind())
            }
        )?)*}

        impl<'a> NodeMut<'a> {$($(
            #[doc = concat!(
                "Returns the node's [`", stringify!($kind), "`](crate::", stringify!($kind), ") ",
                "for editing."
            )]
            #[doc = ""]
            #[doc = "# Errors"]
            #[doc = "Fails if the node is of another kind."]
            $(#[doc(alias = $get_mut_alias)])*
            #[inline]
            pub fn $get_mut(self) -> Result<&'a mut crate::node::$kind, SceneError> {
                self.downcast_mut()
            }
        )?)*}
    };
}

node_kinds!(declare_accessors);
