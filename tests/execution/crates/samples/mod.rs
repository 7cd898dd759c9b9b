//! Shaders that use published crates.

pub mod bytemuck_array;
pub mod bytemuck_scalar;
pub mod bytemuck_slice;
pub mod chacha_seed;
pub mod crc16_no_table;
pub mod crc32_local_table;
pub mod crc32_table;
pub mod crc64_no_table;
pub mod heapless_deque;
pub mod heapless_push_pop;
pub mod heapless_vec;
pub mod libm_common;
pub mod libm_fmod;
pub mod libm_frexp;
pub mod libm_hypot;
pub mod libm_negative;
pub mod libm_special;
pub mod sha2_compress;
pub mod sha2_digest;
pub mod siphash_bytes;
pub mod siphash_words;
