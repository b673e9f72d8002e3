//! The primitive types of messages.

use crate::protocol::{coded_enum, element};

coded_enum! {
    /// What a message is made of.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Element {
        #[default]
        Byte = element::BYTE,
        Char = element::CHAR,
        Short = element::SHORT,
        Boolean = element::BOOLEAN,
        Int = element::INT,
        Long = element::LONG,
        Float = element::FLOAT,
        Double = element::DOUBLE,
        Object = element::OBJECT,
        Packed = element::PACKED,
    }
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Element::Char | Element::Short => 2,
            Element::Int | Element::Float => 4,
            Element::Long | Element::Double => 8,
            _ => 1,
        }
    }

    /// Whether the bytes are a front's encoding, whose length a receiver cannot know.
    pub fn is_encoded(self) -> bool {
        matches!(self, Element::Object | Element::Packed)
    }
}
