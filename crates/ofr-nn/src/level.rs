//! The instruction set that the kernels run on.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best that the CPU has, or AVX2 if `OFR_SIMD=avx2` asks for it to compare speed and bits.
pub fn level() -> Level {
    static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) =
            Level::new().as_avx2().filter(|_| std::env::var("OFR_SIMD").is_ok_and(|name| name == "avx2"))
        {
            return Level::Avx2(avx2);
        }
        Level::new()
    });
    *CHOSEN
}
