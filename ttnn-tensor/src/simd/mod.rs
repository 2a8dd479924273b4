//! Vector instructions, chosen at run time.
//!
//! A loop is written once, in plain Rust, and [`vectorized`] compiles it for each instruction set. All of them do the
//! same operations in the same order, so they give the same bits.

mod fold;
pub(crate) mod math;
mod transpose;

use std::sync::LazyLock;

pub(crate) use self::fold::{fold_lanes, max, sum};
pub use self::transpose::transpose;

/// An instruction set. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// What the compilation target guarantees.
    Plain,
    /// AVX2, FMA and F16C.
    Avx2,
    /// AVX-512 F, BW, DQ and VL.
    Avx512,
    /// AVX-512 BF16 on an AMD processor. In LLVM's model of Sapphire Rapids its product is no quicker than `f32`.
    Avx512Bf16,
}

impl Level {
    /// The best level of this processor. `TTNN_SIMD=plain`, `avx2` or `avx512` lowers it.
    #[inline]
    pub(crate) fn best() -> Self {
        static BEST: LazyLock<Level> = LazyLock::new(|| {
            Level::detect().min(match std::env::var("TTNN_SIMD").as_deref() {
                Ok("plain") => Level::Plain,
                Ok("avx2") => Level::Avx2,
                Ok("avx512") => Level::Avx512,
                _ => Level::Avx512Bf16,
            })
        });
        *BEST
    }

    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("f16c") {
                let avx512 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
                let is_amd = std::arch::x86_64::__cpuid(0).ebx == u32::from_le_bytes(*b"Auth");
                return match (avx512, has!("avx512bf16") && is_amd) {
                    (true, true) => Self::Avx512Bf16,
                    (true, false) => Self::Avx512,
                    (false, _) => Self::Avx2,
                };
            }
        }
        Self::Plain
    }

    /// Every level that this processor can run.
    #[cfg(test)]
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        [Self::Plain, Self::Avx2, Self::Avx512, Self::Avx512Bf16].into_iter().filter(|&level| level <= Self::best())
    }

    /// Runs `work` compiled for this level, or for the processor's best if that is lower.
    #[inline(always)]
    #[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "calls code for detected instruction sets"))]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self.min(Self::best()) {
            // SAFETY: `best` is at least this level only if all the features of `avx512` were detected.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Bf16 | Self::Avx512 => unsafe { avx512(work) },
            // SAFETY: `best` is at least this level only if all the features of `avx2` were detected.
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => unsafe { avx2(work) },
            _ => work(),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl")]
fn avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,f16c")]
fn avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Runs `work` compiled for the best instruction set.
///
/// Only inlined code is compiled again: mark the closure, and the functions that its loops call, `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    Level::Avx512.run(work)
}

/// Whether `items` has `rows` rows of `width`, which begin `stride` apart. Sizes that overflow do not fit.
///
/// Every bound that `unsafe` code relies on is checked with this.
#[inline(always)]
pub(crate) fn holds_rows<T>(items: &[T], rows: usize, stride: usize, width: usize) -> bool {
    let last = rows.saturating_sub(1).checked_mul(stride);
    last.and_then(|last| last.checked_add(width)).is_some_and(|end| end <= items.len())
}

/// The elements that a streaming loop handles between two prefetches.
const STRETCH: usize = 128;

/// Asks for the memory that a loop will reach a little after `stretch`. The processor's own prefetcher runs only a few
/// lines ahead and stops at every page.
#[inline(always)]
fn prefetch_after<T>(stretch: &[T]) {
    const AHEAD: usize = 2048;
    if stretch.len() < STRETCH {
        return;
    }
    for offset in (0..STRETCH * size_of::<T>()).step_by(64) {
        prefetch(stretch.as_ptr().wrapping_byte_add(AHEAD + offset));
    }
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "a prefetch instruction"))]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

/// Sets `out[i] = f(input[i])` with vector code.
#[inline]
pub(crate) fn map_into<A: Copy, B>(input: &[A], out: &mut [B], f: impl Fn(A) -> B) {
    debug_assert_eq!(input.len(), out.len());
    vectorized(
        #[inline(always)]
        move || {
            for (out, input) in out.chunks_mut(STRETCH).zip(input.chunks(STRETCH)) {
                prefetch_after(input);
                prefetch_after(out);
                for (out, &x) in out.iter_mut().zip(input) {
                    *out = f(x);
                }
            }
        },
    );
}

/// Sets `values[i] = f(values[i])` with vector code.
#[inline]
pub(crate) fn map_in_place<A: Copy>(values: &mut [A], f: impl Fn(A) -> A) {
    vectorized(
        #[inline(always)]
        move || {
            for x in values {
                *x = f(*x);
            }
        },
    );
}

/// Sets `values[i] = f(values[i], other[i])` with vector code.
#[inline]
pub(crate) fn zip_in_place<A: Copy, B: Copy>(values: &mut [A], other: &[B], f: impl Fn(A, B) -> A) {
    debug_assert_eq!(values.len(), other.len());
    vectorized(
        #[inline(always)]
        move || {
            for (x, &y) in values.iter_mut().zip(other) {
                *x = f(*x, y);
            }
        },
    );
}

/// Sets every element of `out` to `value` with vector code.
#[inline]
pub(crate) fn fill<A: Copy>(out: &mut [A], value: A) {
    map_in_place(out, move |_| value);
}

/// Sets `out[i] = f(a[i], b[i])` with vector code.
#[inline]
pub(crate) fn zip_into<A: Copy, B>([a, b]: [&[A]; 2], out: &mut [B], f: impl Fn(A, A) -> B) {
    debug_assert!(a.len() == out.len() && b.len() == out.len());
    vectorized(
        #[inline(always)]
        move || {
            for (out, (a, b)) in out.chunks_mut(STRETCH).zip(a.chunks(STRETCH).zip(b.chunks(STRETCH))) {
                prefetch_after(a);
                prefetch_after(b);
                prefetch_after(out);
                for (out, (&a, &b)) in out.iter_mut().zip(a.iter().zip(b)) {
                    *out = f(a, b);
                }
            }
        },
    );
}
