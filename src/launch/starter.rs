//! `java -jar sysvdev.jar`: the launcher runs inside a JVM, and may have no installation.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::api::Api;
#[cfg(not(portable))]
use crate::os::signal::{self, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2};

/// The JVM's handlers would run beside the launcher's, and end it before its ranks.
#[cfg(not(portable))]
const JVM_SIGNALS: [i32; 5] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2];

static STARTER: OnceLock<Starter> = OnceLock::new();

pub struct Starter {
    /// The jar that holds the launcher and package `mpi`.
    pub jar: PathBuf,
    pub java_home: PathBuf,
}

impl Starter {
    /// Makes this JVM the launcher, for the rest of its life.
    pub fn take_over(self) {
        #[cfg(not(portable))]
        JVM_SIGNALS.into_iter().for_each(signal::restore_default);
        let _ = STARTER.set(self);
    }

    /// None in `sysvrun`.
    pub fn get() -> Option<&'static Starter> {
        STARTER.get()
    }

    /// None if the launcher is part of an installation.
    pub fn standalone() -> Option<&'static Starter> {
        Starter::get().filter(|it| it.installed_folder().is_none())
    }

    /// That of its jar, whose name may also have a version.
    pub fn api(&self) -> Api {
        let name = self.jar.file_name().unwrap_or_default().to_string_lossy();
        match name.contains("openmpi") {
            true => Api::OpenMpi,
            false => Api::Mpj,
        }
    }

    /// Where the device's jar and the shim are looked for.
    pub fn library_folder(&self) -> &Path {
        (self.installed_folder().or(self.jar.parent())).unwrap_or(&self.jar)
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.java_home
            .join("bin")
            .join(name.to_owned() + EXE_SUFFIX)
    }

    /// The words that start this launcher again.
    pub fn command(&self) -> Vec<OsString> {
        vec![
            self.tool("java").into(),
            "--enable-native-access=ALL-UNNAMED".into(),
            "-cp".into(),
            self.jar.clone().into(),
            "sysvdev.launch.Starter".into(),
        ]
    }

    fn installed_folder(&self) -> Option<&Path> {
        let holds_jar = |it: &Path| {
            ([self.api().jar(), "mpj/lib/mpj.jar"].iter()).any(|name| it.join(name) == self.jar)
        };
        let mut folders = self.jar.ancestors();
        folders.find(|it| it.ends_with("lib/sysvdev") && holds_jar(it))
    }
}

/// The bytes that were typed for the arguments of `main`, which a JVM in the C locale garbles.
pub fn typed_words(decoded: Vec<String>) -> Vec<OsString> {
    restore(decoded, env::args_os().collect())
}

/// The arguments end the command line, unless they came from an argument file.
fn restore(decoded: Vec<String>, mut command_line: Vec<OsString>) -> Vec<OsString> {
    let ascii = |word: &[u8]| Vec::from_iter(word.iter().copied().filter(u8::is_ascii));
    let typed = |word: String| match command_line.pop() {
        Some(raw)
            if !word.is_ascii() && ascii(raw.as_encoded_bytes()) == ascii(word.as_bytes()) =>
        {
            raw
        }
        _ => word.into(),
    };
    let mut words: Vec<_> = decoded.into_iter().rev().map(typed).collect();
    words.reverse();
    words
}

/// The arguments of `main`, given as the JVM shows them: each after a space.
pub fn main_arguments(shown: &str) -> Vec<String> {
    let words = env::args_os().map(|it| it.to_string_lossy().into_owned());
    split(shown, words.collect())
}

/// Only the command line tells which spaces lie within an argument.
fn split(shown: &str, mut command_line: Vec<String>) -> Vec<String> {
    let (mut rest, mut first) = (shown, command_line.len());
    while first > 0
        && let Some(before) = rest.strip_suffix(&format!(" {}", command_line[first - 1]))
    {
        (rest, first) = (before, first - 1);
    }
    let from_file = rest.split(' ').skip(1).map(String::from);
    from_file.chain(command_line.drain(first..)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_split_as_on_the_command_line() {
        let split = |shown, line: &[&str]| split(shown, line.iter().map(|&it| it.into()).collect());
        assert_eq!(
            split(" a b  c", &["java", "M", "a b", "", "c"]),
            ["a b", "", "c"]
        );
        assert_eq!(
            split(" a b c d", &["java", "@file", "c d"]),
            ["a", "b", "c d"]
        );
        assert!(split("", &["java", "M"]).is_empty());
    }

    #[test]
    fn only_words_of_the_command_line_are_restored() {
        let decoded = ["é", "Main", "a\u{fffd}\u{fffd}"].map(String::from);
        let command_line = ["java", "@file", "aü"].map(OsString::from);
        assert_eq!(
            restore(decoded.into(), command_line.into()),
            ["é", "Main", "aü"]
        );
    }
}
