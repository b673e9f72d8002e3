//! The library's own messages to the user.

use std::io::{self, Write};

/// Writes to standard error in one piece. A closed pipe is no reason to fail a call.
pub fn print(text: &str) {
    let _ = io::stderr().write_all(format!("{}\n", text.trim_end()).as_bytes());
}
