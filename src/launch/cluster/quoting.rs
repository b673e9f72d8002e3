//! Passing a command line through `mpirun`, which would act on a `:` or an `--mca` among the
//! program's arguments. A quoted line starts with a flag, and each word after it has a prefix.

use std::ffi::{OsStr, OsString};
use std::iter;
use std::os::unix::ffi::OsStrExt;

const FLAG: &str = "--marked-words";
const PREFIX: &str = "+";

pub fn quote(words: &[OsString]) -> impl Iterator<Item = OsString> {
    let prefixed = |word: &OsString| OsString::from_iter([PREFIX.as_ref(), &**word]);
    iter::once(FLAG.into()).chain(words.iter().map(prefixed))
}

pub fn is_quoted(words: &[OsString]) -> bool {
    words.first().is_some_and(|first| first == FLAG)
}

/// The words of a command line as its user typed them.
pub fn unquote(words: Vec<OsString>) -> Vec<OsString> {
    let bare = |word: &OsString| {
        let bytes = word.as_bytes();
        OsStr::from_bytes(bytes.strip_prefix(PREFIX.as_bytes()).unwrap_or(bytes)).to_owned()
    };
    match is_quoted(&words) {
        true => words[1..].iter().map(bare).collect(),
        false => words,
    }
}
