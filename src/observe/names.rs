//! Numbers for the texts that records repeat: calls, source lines, phases and communicators.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use super::batch::Name;
use crate::os::mutex::lock;

struct Names {
    texts: Vec<String>,
    by_text: HashMap<String, Name>,
}

static NAMES: LazyLock<Mutex<Names>> = LazyLock::new(|| {
    Mutex::new(Names {
        texts: vec![String::new()],
        by_text: HashMap::from([(String::new(), 0)]),
    })
});

/// The same for equal texts in one process.
pub fn name(text: &str) -> Name {
    let mut names = lock(&NAMES);
    if let Some(known) = names.by_text.get(text) {
        return *known;
    }
    let new = names.texts.len() as Name;
    names.texts.push(text.into());
    names.by_text.insert(text.into(), new);
    new
}

pub(super) fn text(name: Name) -> String {
    lock(&NAMES).texts[name as usize].clone()
}

/// The texts after the first `known`.
pub(super) fn texts_after(known: usize) -> Vec<String> {
    lock(&NAMES).texts[known..].to_vec()
}
