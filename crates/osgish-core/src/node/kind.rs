//! The [`NodeKind`] enum and its static dispatch, both generated from the `node_kinds!` table.

use nalgebra::Matrix4;

use super::{Aabbs, NodeBehavior, SceneNode, node_kinds};
use crate::math::{BoundingBox, BoundingSphere};
use crate::traversal::Traversal;

/// A struct that a variant of [`NodeKind`] holds.
pub(crate) trait KindVariant: NodeBehavior {
    /// The name of the variant.
    const LABEL: &'static str;

    /// Returns the struct inside `kind`, or `None` if `kind` is another variant.
    fn from_kind(kind: &NodeKind) -> Option<&Self>;

    /// Returns the struct inside `kind` for editing, or `None` if `kind` is another variant.
    fn from_kind_mut(kind: &mut NodeKind) -> Option<&mut Self>;
}

/// Declares [`NodeKind`], its conversions and the `dispatch!` macro from the rows of `node_kinds!`.
macro_rules! declare_node_kind {
    ($($(#[$doc:meta])* $kind:ident { $($accessors:tt)* })*) => {
        /// The kind of a node, together with the settings that only this kind has.
        ///
        /// Each variant holds one opaque struct, so that new settings can be added without breaking
        /// the API.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum NodeKind {
            $($(#[$doc])* $kind(super::$kind),)*
        }

        impl NodeKind {
            /// The [label](Self::label) of every kind. A test uses this list to check that no kind
            /// is left untested.
            #[doc(hidden)]
            pub const LABELS: &[&str] = &[$(super::$kind::LABEL,)*];

            /// Returns the name of the variant, for use in messages.
            #[doc(alias = "className")]
            pub fn label(&self) -> &'static str {
                match self {
                    $(Self::$kind(_) => super::$kind::LABEL,)*
                }
            }
        }

        $(
            impl From<super::$kind> for NodeKind {
                fn from(kind: super::$kind) -> Self {
                    Self::$kind(kind)
                }
            }

            impl KindVariant for super::$kind {
                const LABEL: &'static str = stringify!($kind);

                #[inline]
                fn from_kind(kind: &NodeKind) -> Option<&Self> {
                    if let NodeKind::$kind(inner) = kind { Some(inner) } else { None }
                }

                #[inline]
                fn from_kind_mut(kind: &mut NodeKind) -> Option<&mut Self> {
                    if let NodeKind::$kind(inner) = kind { Some(inner) } else { None }
                }
            }
        )*

        /// Evaluates an expression on the struct inside a [`NodeKind`], with one arm for each kind.
        ///
        /// The form with `if` and `else` is for hot paths. The guard's value must depend only on
        /// the kind, so that it is a compile-time constant in each arm. All the kinds that fail the
        /// guard then share the `else` arm, and the match compiles to a few comparisons.
        macro_rules! dispatch {
            ($value:expr, $inner:ident => $call:expr) => {
                match $value {
                    $(NodeKind::$kind($inner) => $call,)*
                }
            };
            ($value:expr, $inner:ident if $guard:expr => $call:expr, else $default:expr) => {
                match $value {
                    $(NodeKind::$kind($inner) if $guard => $call,)*
                    $(NodeKind::$kind(_))|* => $default,
                }
            };
        }
    };
}

node_kinds!(declare_node_kind);

// Without this lint, a forgotten method would silently use its default, which treats every kind as
// a group.
#[deny(clippy::missing_trait_methods)]
impl NodeBehavior for NodeKind {
    #[inline(always)]
    fn has_matrix(&self) -> bool {
        dispatch!(self, kind => kind.has_matrix())
    }

    #[inline(always)]
    fn world_matrix(&self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        dispatch!(self, kind if kind.has_matrix() => kind.world_matrix(inherited), else *inherited)
    }

    #[inline]
    fn is_absolute(&self) -> bool {
        dispatch!(self, kind => kind.is_absolute())
    }

    #[inline(always)]
    fn has_child_matrices(&self) -> bool {
        dispatch!(self, kind => kind.has_child_matrices())
    }

    #[inline]
    fn child_matrix(
        &self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        dispatch!(
            self,
            kind if kind.has_child_matrices() => kind.child_matrix(child, world, traversal),
            else *world
        )
    }

    #[inline(always)]
    fn selects_children(&self) -> bool {
        dispatch!(self, kind => kind.selects_children())
    }

    #[inline]
    fn is_child_active(
        &self,
        node: impl SceneNode,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> bool {
        dispatch!(
            self,
            kind if kind.selects_children() => kind.is_child_active(node, child, world, traversal),
            else true
        )
    }

    fn aabbs(&self, node: impl SceneNode, content: Aabbs) -> Aabbs {
        dispatch!(self, kind => kind.aabbs(node, content))
    }

    #[inline]
    fn swept_child_box(&self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        dispatch!(self, kind => kind.swept_child_box(child, child_box))
    }

    fn is_unbounded(&self, node: impl SceneNode) -> bool {
        dispatch!(self, kind => kind.is_unbounded(node))
    }

    #[inline]
    fn may_be_unbounded(&self, node: impl SceneNode) -> bool {
        dispatch!(self, kind => kind.may_be_unbounded(node))
    }

    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        dispatch!(self, kind => kind.bounding_sphere(node))
    }

    fn counts_in_parent_sphere(&self) -> bool {
        dispatch!(self, kind => kind.counts_in_parent_sphere())
    }

    fn settings_affect_bounds(&self) -> bool {
        dispatch!(self, kind => kind.settings_affect_bounds())
    }

    fn allows_child(&self, child_kind: &NodeKind) -> bool {
        dispatch!(self, kind => kind.allows_child(child_kind))
    }

    fn has_per_child_values(&self) -> bool {
        dispatch!(self, kind => kind.has_per_child_values())
    }

    fn child_inserted(&mut self, child: usize) {
        dispatch!(self, kind => kind.child_inserted(child));
    }

    fn child_removed(&mut self, child: usize) {
        dispatch!(self, kind => kind.child_removed(child));
    }
}
