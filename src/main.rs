//! The `lanec` command, and how it uses the C library's heap.

use std::alloc::{GlobalAlloc, Layout, System};

fn main() -> std::process::ExitCode {
    keep_freed_memory();
    lanec::cli::main(std::env::args_os()).into()
}

/// glibc gives large blocks back to the kernel at once, and the next pass then pays for fresh pages, which is
/// a twelfth of all time. It takes for large whatever exceeds the largest block that was freed so far.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}

/// The system's allocator, but for the `realloc` of small blocks. glibc's bypasses the thread's cache and
/// locks the arena that the block came from, so threads that grow vectors would wait for each other.
struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

/// The largest block that glibc caches for each thread.
const CACHED_BYTES: usize = 1024;

#[expect(unsafe_code, reason = "the heap is the C library's")]
// SAFETY: every block comes from `System` and goes back to it with its own layout.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `size` makes a valid layout, and that it owns `block`.
        unsafe {
            if layout.size() > CACHED_BYTES {
                return System.realloc(block, layout, size);
            }
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
