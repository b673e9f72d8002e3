//! Cutting the platform's strings, which need not be Unicode.

use std::ffi::OsStr;

/// Between the entries of a search path.
pub const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// What lies before and after the first `separator`, which is not empty.
pub fn split_once<'a>(text: &'a OsStr, separator: &str) -> Option<(&'a OsStr, &'a OsStr)> {
    let bytes = text.as_encoded_bytes();
    let at = (bytes.windows(separator.len())).position(|it| it == separator.as_bytes())?;
    let [before, after] = [&bytes[..at], &bytes[at + separator.len()..]]
        // SAFETY: an `OsStr` may be cut on either side of valid UTF-8 that is not empty.
        .map(|part| unsafe { OsStr::from_encoded_bytes_unchecked(part) });
    Some((before, after))
}

pub fn strip_prefix<'a>(text: &'a OsStr, prefix: &str) -> Option<&'a OsStr> {
    let (before, after) = split_once(text, prefix)?;
    before.is_empty().then_some(after)
}
