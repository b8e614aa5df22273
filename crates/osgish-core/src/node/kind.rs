use super::{Billboard, CameraNode, CoordinateSystem, External, Lod, Sequence, Switch, Transform};
use crate::geometry::Geometry;

/// Declares [`NodeKind`], whose every variant is named after the one struct that it holds.
macro_rules! node_kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// What a node does. Each variant holds one opaque struct, so that both can grow.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum NodeKind {
            $($(#[$doc])* $kind($kind),)*
        }

        impl NodeKind {
            /// The variant's name, for people to read.
            #[doc(alias = "className")]
            pub fn label(&self) -> &'static str {
                match self {
                    $(Self::$kind(_) => stringify!($kind),)*
                }
            }
        }

        $(impl From<$kind> for NodeKind {
            fn from(kind: $kind) -> Self {
                Self::$kind(kind)
            }
        })*
    };
}

node_kinds! {
    /// Holds children.
    Group,
    /// Moves its children.
    Transform,
    /// Turns each child on or off.
    Switch,
    /// Picks children by level of detail.
    Lod,
    /// Shows one child at a time.
    Sequence,
    /// Stands for a file.
    External,
    /// Shows its children through a camera of its own.
    CameraNode,
    /// Says what its children's coordinates mean.
    CoordinateSystem,
    /// Holds drawables.
    Geode,
    /// Holds drawables and turns them to the eye.
    Billboard,
    /// A leaf with geometry.
    Drawable,
}

impl NodeKind {
    pub(crate) fn can_hold(&self, child: &Self) -> bool {
        match self {
            Self::Drawable(_) => false,
            Self::Geode(_) | Self::Billboard(_) => matches!(child, Self::Drawable(_)),
            _ => true,
        }
    }

    /// Drops what was kept for a child that has gone, so that later children keep theirs.
    /// Returns whether this kind goes by its children's indices at all.
    pub(crate) fn forget_child(&mut self, index: usize) -> bool {
        fn remove<T>(list: &mut Vec<T>, index: usize) {
            if index < list.len() {
                list.remove(index);
            }
        }
        match self {
            Self::Switch(switch) => switch.sets.iter_mut().for_each(|set| remove(set, index)),
            Self::Sequence(sequence) => {
                remove(&mut sequence.durations, index);
                sequence.current = sequence
                    .current
                    .map(|current| current - usize::from(index < current));
            }
            Self::Lod(lod) => remove(&mut lod.ranges, index),
            Self::Billboard(billboard) => remove(&mut billboard.positions, index),
            _ => return false,
        }
        true
    }
}

impl From<Geometry> for NodeKind {
    fn from(geometry: Geometry) -> Self {
        Drawable::new(geometry).into()
    }
}

/// A node that only holds children, all of them active.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Group;

impl Group {
    /// A group.
    pub fn new() -> Self {
        Self
    }
}

/// A group of drawables, and of nothing else.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geode;

impl Geode {
    /// A geode.
    pub fn new() -> Self {
        Self
    }
}

/// A leaf that shows a [`Geometry`]. As in OSG 3.6 it is a node, and may sit under any group.
#[derive(Clone, Debug)]
pub struct Drawable {
    pub(crate) geometry: Geometry,
}

impl Drawable {
    /// A drawable that shows `geometry`.
    pub fn new(geometry: Geometry) -> Self {
        Self { geometry }
    }

    /// What it shows.
    #[doc(alias = "asGeometry")]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }
}
