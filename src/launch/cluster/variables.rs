//! Reading the environment variables that launchers set.

use std::env;

pub fn text(variable: &str) -> String {
    env::var(variable).unwrap_or_default()
}

pub fn number(variable: &str) -> Option<u32> {
    text(variable).parse().ok()
}

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
