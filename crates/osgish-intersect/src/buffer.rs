use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

/// An array, at first all zeros, that has huge pages of its own if it is large.
///
/// With small pages, most steps through a large tree would wait for the page table too.
/// And when it is dropped the system has the memory back, which a heap does not promise.
#[derive(Debug)]
pub(crate) struct AlignedBuffer<T> {
    storage: Storage,
    /// The first byte that is aligned. Asked to align it, glibc leaves holes that it never uses
    /// again, and a pager's heap grows to three times its tiles.
    start: u8,
    /// With a narrow length, the compiler can see that the bytes make whole items.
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
            len: len.try_into().expect("a tree numbers its items in 32 bits"),
            items: PhantomData,
        }
    }

    #[inline(always)]
    fn range(&self) -> Range<usize> {
        let start = usize::from(self.start);
        start..start + self.len as usize * size_of::<T>()
    }
}

impl Storage {
    fn zeroed(bytes: usize) -> Self {
        #[cfg(target_os = "linux")]
        if let Some(pages) = huge_pages(bytes) {
            return Self::Pages(pages);
        }
        Self::Heap(vec![0; bytes].into())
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

impl<T: Pod> Deref for AlignedBuffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.storage.bytes()[self.range()])
    }
}

impl<T: Pod> DerefMut for AlignedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let range = self.range();
        bytemuck::cast_slice_mut(match &mut self.storage {
            Storage::Heap(bytes) => &mut bytes[range],
            #[cfg(target_os = "linux")]
            Storage::Pages(pages) => &mut pages[range],
        })
    }
}
