//! Aligned storage for BVH nodes and leaves.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

/// A zero-initialised, fixed-length array. On Linux, a large array is mapped on huge pages.
///
/// With small pages, most traversal steps in a large BVH would miss the TLB as well as the cache.
/// Mapping the array has another benefit: dropping the array returns its memory to the operating
/// system, whereas freeing heap memory may not.
#[derive(Debug)]
pub(crate) struct AlignedBuffer<T> {
    storage: Storage,
    /// The offset of the first aligned byte. The buffer does its own alignment, because glibc's
    /// aligned allocator leaves holes that are never reused. When parts of a scene are repeatedly
    /// loaded and unloaded, those holes can triple the size of the heap.
    start: u8,
    /// The number of items. It is a `u32` so that multiplying it by the item size cannot overflow a
    /// 64-bit `usize`. The compiler can then prove that the length in bytes is a multiple of the
    /// item size, which `cast_slice` would otherwise check at run time.
    len: u32,
    items: PhantomData<T>,
}

#[derive(Debug)]
enum Storage {
    Heap(Box<[u8]>),
    #[cfg(target_os = "linux")]
    Pages(memmap2::MmapMut),
}

impl<T: Pod> AlignedBuffer<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        let storage = Storage::zeroed(len * size_of::<T>() + align_of::<T>());
        Self {
            start: (storage.bytes().as_ptr().addr().wrapping_neg() % align_of::<T>()) as u8,
            storage,
            len: len.try_into().expect("a BVH has fewer than 2^32 items"),
            items: PhantomData,
        }
    }

    pub(crate) fn from_slice(items: &[T]) -> Self {
        let mut buffer = Self::zeroed(items.len());
        buffer.copy_from_slice(items);
        buffer
    }

    #[inline(always)]
    fn byte_range(&self) -> Range<usize> {
        let start = usize::from(self.start);
        start..start + self.len as usize * size_of::<T>()
    }
}

impl Storage {
    fn zeroed(byte_count: usize) -> Self {
        #[cfg(target_os = "linux")]
        if let Some(pages) = map_huge_pages(byte_count) {
            return Self::Pages(pages);
        }
        Self::Heap(vec![0; byte_count].into())
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::Pages(pages) => pages,
        }
    }
}

/// Maps zeroed memory, or returns `None` if the size is less than one huge page or mapping fails.
#[cfg(target_os = "linux")]
fn map_huge_pages(byte_count: usize) -> Option<memmap2::MmapMut> {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    if byte_count < HUGE_PAGE_BYTES {
        return None;
    }
    let pages = memmap2::MmapMut::map_anon(byte_count).ok()?;
    // The advice is optional: if the kernel refuses it, the mapping uses small pages.
    _ = pages.advise(memmap2::Advice::HugePage);
    Some(pages)
}

impl<T: Pod> Deref for AlignedBuffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.storage.bytes()[self.byte_range()])
    }
}

impl<T: Pod> DerefMut for AlignedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let range = self.byte_range();
        bytemuck::cast_slice_mut(match &mut self.storage {
            Storage::Heap(bytes) => &mut bytes[range],
            #[cfg(target_os = "linux")]
            Storage::Pages(pages) => &mut pages[range],
        })
    }
}
