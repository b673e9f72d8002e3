//! The numbers that the Java side and this library agree on. `build.rs` derives them from
//! `Protocol.java`, which explains each. One that Rust does not use shows up as dead code.

#[cfg(test)]
mod derive;

include!(concat!(env!("OUT_DIR"), "/protocol.rs"));

/// Covers these numbers and the signatures of all native methods and upcalls.
pub const HASH: &str = env!("SYSVDEV_PROTOCOL");

/// The code of an element, a collective or a reduction in the low bits of `word`.
#[inline(always)]
pub const fn code_in(word: i32) -> u8 {
    word as u8 & ((1 << CODE_BITS) - 1)
}

/// Defines an enum whose discriminants are the protocol's codes, and its `from_code`.
macro_rules! coded_enum {
    ($(#[$about:meta])* pub enum $name:ident {
        $($(#[$note:meta])* $variant:ident = $code:expr,)*
    }) => {
        $(#[$about])*
        #[repr(u8)]
        pub enum $name {
            $($(#[$note])* $variant = $code,)*
        }

        impl $name {
            #[inline(always)]
            pub fn from_code(code: u8) -> Option<$name> {
                match code {
                    $(_ if code == $code => Some($name::$variant),)*
                    _ => None,
                }
            }
        }

        const _: () = { $(assert!($crate::protocol::code_in($code as i32) == $code);)* };
    };
}

pub(crate) use coded_enum;
