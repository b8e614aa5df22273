//! osgish
