//! An allocator for programs that read large files.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// A smaller block may hold no whole huge page, and would waste much of one that it did.
const HUGE_FROM: usize = 4 << 20;

/// The system's allocator, which on Linux also asks for huge pages behind each large block.
///
/// Many systems give those only on request. Without them, page faults take a fifth of the time to read a large program.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: ttnn_tensor::HugePages = ttnn_tensor::HugePages;
/// # fn main() {
/// let mut bytes = vec![7u8; 5 << 20];
/// bytes.resize(20 << 20, 1);
/// assert_eq!(bytes[(5 << 20) - 1..][..2], [7, 1]);
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct HugePages;

// SAFETY: every block comes from the system's allocator and goes back to it, and the advice changes no contents.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller vouches.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // Zeros that are never written take no memory in small pages.
        // SAFETY: as the caller vouches.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as the caller vouches.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller vouches.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_FROM && !block.is_null() {
        advise(block, size);
    }
    block
}

/// Covers every page that the block touches. A mapping that is advised in part is split, and can no longer be moved
/// when the block grows.
#[cfg(target_os = "linux")]
#[cold]
fn advise(block: *mut u8, size: usize) {
    let before = block.addr() % rustix::param::page_size();
    let advice = rustix::mm::Advice::LinuxHugepage;
    // SAFETY: the pages are mapped, and this advice changes neither their contents nor their protection.
    _ = unsafe { rustix::mm::madvise(block.wrapping_sub(before).cast(), before + size, advice) };
}

#[cfg(not(target_os = "linux"))]
fn advise(_: *mut u8, _: usize) {}
