//! Settings of the system's allocator.

/// glibc gives each busy thread a heap of its own, and they do not share their free space. With the
/// hub's many short-lived threads, its memory would grow though it holds nothing more.
pub fn keep_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a number, and is called before other threads allocate.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
