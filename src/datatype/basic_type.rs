//! What a built-in operation takes untyped bytes for.

use crate::protocol::{basictype, coded_enum};

coded_enum! {
    /// A pair is a value and then an `i32`, with no gap.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum BasicType {
        UnsignedByte = basictype::UNSIGNED_BYTE,
        Char = basictype::CHAR,
        Short = basictype::SHORT,
        Boolean = basictype::BOOLEAN,
        Int = basictype::INT,
        Long = basictype::LONG,
        Float = basictype::FLOAT,
        Double = basictype::DOUBLE,
        FloatComplex = basictype::FLOAT_COMPLEX,
        DoubleComplex = basictype::DOUBLE_COMPLEX,
        Int2 = basictype::INT2,
        ShortInt = basictype::SHORT_INT,
        LongInt = basictype::LONG_INT,
        FloatInt = basictype::FLOAT_INT,
        DoubleInt = basictype::DOUBLE_INT,
    }
}

impl BasicType {
    /// The length of one value in a message.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        use BasicType::*;
        match self {
            UnsignedByte | Boolean => 1,
            Char | Short => 2,
            Int | Float => 4,
            ShortInt => 6,
            Long | Double | FloatComplex | Int2 | FloatInt => 8,
            LongInt | DoubleInt => 12,
            DoubleComplex => 16,
        }
    }
}
