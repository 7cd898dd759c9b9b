//! Enough of `std` for `core`'s tests to compile, and a `#[test]` that makes an entry point.
//!
//! What a GPU lacks calls a function that nobody defines, so a test that reaches it fails to link and says why.
#![no_std]
#![feature(core_float_math, core_intrinsics, macro_attr, hashmap_internals)]
#![allow(deprecated, internal_features)]

extern crate alloc as heap;

mod floats;

pub use core::*;
pub use heap::{alloc, borrow, boxed, fmt, format, rc, slice, str, string, vec};

pub mod prelude {
    pub use crate::borrow::ToOwned;
    pub use crate::boxed::Box;
    pub use crate::string::{String, ToString};
    pub use crate::vec::Vec;
    pub use crate::{floats::Float as _, format, println, println as eprintln, shader_test as test, vec};
    pub use core::prelude::rust_2024::*;
}

/// The shader first writes 2 if it should panic and 1 if not, and then 1 if it reaches its end. `run.rs` reads both.
#[macro_export]
macro_rules! shader_test {
    attr() ($(#[$attribute:meta])* $(pub)? const fn $name:ident() $($rest:tt)*) => {
        $crate::shader_test!($name [$($attribute)*] $(#[$attribute])* const fn test() $($rest)*);
    };
    attr() ($(#[$attribute:meta])* $(pub)? fn $name:ident() $($rest:tt)*) => {
        $crate::shader_test!($name [$($attribute)*] $(#[$attribute])* fn test() $($rest)*);
    };
    ($name:ident $attributes:tt $($test:tt)*) => {
        #[rust_gpu::spirv(compute(threads(1)))]
        pub fn $name(#[rust_gpu::spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32; 2]) {
            $($test)*
            out[0] = const { 1 + $crate::should_panic(stringify!($attributes)) as u32 };
            out[1] = $crate::Termination::is_success(test()) as u32;
        }
    };
}

pub const fn should_panic(attributes: &str) -> bool {
    let mut rest = attributes.as_bytes();
    while let [_, tail @ ..] = rest {
        if let [b's', b'h', b'o', b'u', b'l', b'd', b'_', b'p', b'a', b'n', b'i', b'c', ..] = rest {
            return true;
        }
        rest = tail;
    }
    false
}

pub trait Termination {
    fn is_success(self) -> bool;
}

impl Termination for () {
    fn is_success(self) -> bool {
        true
    }
}

impl<E> Termination for Result<(), E> {
    fn is_success(self) -> bool {
        self.is_ok()
    }
}

#[macro_export]
macro_rules! println {
    ($($message:tt)*) => {
        if false {
            let _ = format_args!($($message)*);
        }
    };
}

unsafe extern "Rust" {
    safe fn needs_unwinding() -> !;
    safe fn needs_threads() -> !;
}

pub mod panic {
    use crate::prelude::Box;
    pub use core::panic::*;

    type Hook = Box<dyn Fn(&PanicInfo)>;

    pub fn catch_unwind<R>(_: impl FnOnce() -> R) -> crate::thread::Result<R> {
        crate::needs_unwinding()
    }

    pub fn resume_unwind(_: Box<dyn core::any::Any + Send>) -> ! {
        crate::needs_unwinding()
    }

    pub fn take_hook() -> Hook {
        crate::needs_unwinding()
    }

    pub fn set_hook(_: Hook) {
        crate::needs_unwinding()
    }
}

pub mod thread {
    pub type Result<T> = core::result::Result<T, crate::boxed::Box<dyn core::any::Any + Send>>;

    pub struct JoinHandle<T>(T);

    impl<T> JoinHandle<T> {
        pub fn join(self) -> Result<T> {
            Ok(self.0)
        }
    }

    pub struct Thread;

    impl Thread {
        pub fn unpark(&self) {}
    }

    pub fn current() -> Thread {
        crate::needs_threads()
    }

    pub fn park() {
        crate::needs_threads()
    }

    pub fn spawn<T>(_: impl FnOnce() -> T) -> JoinHandle<T> {
        crate::needs_threads()
    }
}

pub mod sync {
    pub use core::sync::*;
    pub use heap::sync::*;
}

pub mod task {
    pub use core::task::*;
    pub use heap::task::*;
}

pub mod collections {
    pub use heap::collections::{BTreeSet as HashSet, *};
}

pub mod hash {
    pub use core::hash::{SipHasher13 as DefaultHasher, *};

    pub type RandomState = BuildHasherDefault<DefaultHasher>;
}
