use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

/// An array, at first all zeros, that has huge pages of its own if it is large.
///
/// With small pages, most steps through a large tree would wait for the page table too.
/// And when it is dropped the system has the memory back, which a heap does not promise.
#[derive(Debug)]
pub(crate) enum Block<T> {
    Small(Vec<T>),
    /// With a narrow length, the compiler can see that the bytes make whole items.
    #[cfg(target_os = "linux")]
    Large(memmap2::MmapMut, u32),
}

impl<T: Pod> Block<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        #[cfg(target_os = "linux")]
        if let Some((pages, len)) = huge_pages(len * size_of::<T>()).zip(len.try_into().ok()) {
            return Self::Large(pages, len);
        }
        Self::Small(vec![T::zeroed(); len])
    }
}

#[cfg(target_os = "linux")]
fn huge_pages(bytes: usize) -> Option<memmap2::MmapMut> {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    if bytes < HUGE_PAGE_BYTES {
        return None;
    }
    let pages = memmap2::MmapMut::map_anon(bytes).ok()?;
    // If the system declines, small pages work as well.
    _ = pages.advise(memmap2::Advice::HugePage);
    Some(pages)
}

impl<T: Pod> Deref for Block<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Small(items) => items,
            #[cfg(target_os = "linux")]
            Self::Large(pages, len) => {
                bytemuck::cast_slice(&pages[..*len as usize * size_of::<T>()])
            }
        }
    }
}

impl<T: Pod> DerefMut for Block<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small(items) => items,
            #[cfg(target_os = "linux")]
            Self::Large(pages, _) => bytemuck::cast_slice_mut(pages),
        }
    }
}
