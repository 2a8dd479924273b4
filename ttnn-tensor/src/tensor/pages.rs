//! Large blocks of host memory, counted against what the host has, and pooled.
//!
//! Fresh pages cost a fault each, which is more than an elementwise op spends on them. So a freed block goes to a pool,
//! and the next result of about that size takes it. The pool never holds more than was once in use at the same time.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;

use crate::error::{Result, bail};

/// The pool holds at most this many bytes.
const POOL_BYTES: usize = 1 << 30;
/// The pool holds at most this many blocks, which keeps the search short.
const POOL_BLOCKS: usize = 256;
/// Any host has this much, so a small run need not ask.
const SURELY_AVAILABLE: usize = 128 << 20;

static POOL: Mutex<Pool> = Mutex::new(Pool { free: Vec::new(), free_bytes: 0, used_bytes: 0, peak_bytes: 0 });

struct Pool {
    /// Oldest first.
    free: Vec<MmapMut>,
    free_bytes: usize,
    used_bytes: usize,
    peak_bytes: usize,
}

impl Pool {
    fn lock() -> MutexGuard<'static, Self> {
        POOL.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.free.len() > POOL_BLOCKS || self.free_bytes > bytes {
            self.free_bytes -= self.free.remove(0).len();
        }
    }

    fn hand_out(&mut self, block: MmapMut) -> Pages {
        self.used_bytes += block.len();
        self.peak_bytes = self.peak_bytes.max(self.used_bytes);
        Pages(Some(block))
    }
}

/// The bytes of memory and swap that this process can get, if the system says.
///
/// A system grants more than that, and then kills the process when it uses it.
pub fn host_capacity() -> usize {
    static CAPACITY: LazyLock<u64> = LazyLock::new(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let memory = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
        (memory + system.total_swap()).min(address_space())
    });
    usize::try_from(*CAPACITY).ok().filter(|&bytes| bytes > 0).unwrap_or(usize::MAX)
}

/// What `ulimit -v` allows.
fn address_space() -> u64 {
    #[cfg(target_os = "linux")]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return limit;
    }
    u64::MAX
}

/// A block of whole pages. It is `None` only while being dropped.
pub(super) struct Pages(Option<MmapMut>);

impl Pages {
    /// The most recently freed block that is at most half too large, since it is the likeliest to be in cache.
    pub(super) fn reused(len: usize) -> Option<Self> {
        let mut pool = Pool::lock();
        let index = pool.free.iter().rposition(|block| block.len() >= len && block.len() - len <= len / 2)?;
        let block = pool.free.remove(index);
        pool.free_bytes -= block.len();
        Some(pool.hand_out(block))
    }

    /// A block of zeros.
    pub(super) fn fresh(len: usize) -> Result<Self> {
        let mut pool = Pool::lock();
        let used = pool.used_bytes;
        let needed = pool.used_bytes.saturating_add(len);
        if needed > SURELY_AVAILABLE {
            let capacity = host_capacity();
            let Some(spare) = capacity.checked_sub(needed) else {
                bail!(OutOfHostMemory: "the host is out of memory for {len} more bytes: tensors take {used} of its {capacity}");
            };
            pool.shrink_to(spare / 2);
        }
        let retry = |_| {
            pool.shrink_to(0);
            MmapMut::map_anon(len)
        };
        let Ok(block) = MmapMut::map_anon(len).or_else(retry) else {
            bail!(OutOfHostMemory: "the host is out of memory for {len} more bytes: tensors take {used}");
        };
        // Only a hint: the memory works as well without huge pages.
        #[cfg(target_os = "linux")]
        block.advise(memmap2::Advice::HugePage).ok();
        Ok(pool.hand_out(block))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.0.as_deref_mut().unwrap_or_default()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let Some(block) = self.0.take() else { return };
        let mut pool = Pool::lock();
        pool.used_bytes -= block.len();
        if block.len() <= POOL_BYTES {
            pool.free_bytes += block.len();
            pool.free.push(block);
            let limit = POOL_BYTES.min(pool.peak_bytes);
            pool.shrink_to(limit);
        }
    }
}
