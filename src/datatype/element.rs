//! The primitive types of messages.

/// What a message is made of, in the order of Java's `sysvdev.engine.Element`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Element {
    #[default]
    Byte,
    Char,
    Short,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Object,
    Packed,
}

impl Element {
    #[inline(always)]
    pub fn from_code(code: u8) -> Option<Element> {
        use Element::*;
        const ALL: &[Element] = &[
            Byte, Char, Short, Boolean, Int, Long, Float, Double, Object, Packed,
        ];
        ALL.get(usize::from(code)).copied()
    }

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
