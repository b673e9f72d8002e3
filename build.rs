//! Picks the back end, compiles the C part of `src/sysv`, and derives `src/protocol` from the Java
//! sources.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[path = "src/protocol/derive.rs"]
mod derive;

const C_SOURCE: &str = "src/sysv/linux/limits.c";
const JAVA_SOURCES: &str = "java/core/src/main/java";

fn main() -> io::Result<()> {
    let is_linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|it| it == "linux");
    if is_linux && env::var_os("CARGO_FEATURE_PORTABLE").is_none() {
        println!("cargo::rerun-if-changed={C_SOURCE}");
        cc::Build::new().file(C_SOURCE).compile("limits");
    } else {
        println!("cargo::rustc-cfg=portable");
    }

    // Only the classes that are part of the protocol are watched, so that other edits to Java do
    // not rebuild the library. A class that gains its first native method brings a new export.
    println!("cargo::rerun-if-changed=src/jni");
    let mut protocol = derive::Protocol::default();
    for file in java_files(Path::new(JAVA_SOURCES))? {
        let class = file.file_stem().unwrap_or_default().to_string_lossy();
        if protocol.add(&class, &fs::read_to_string(&file)?) {
            println!("cargo::rerun-if-changed={}", file.display());
        }
    }
    // Gradle finds this in cargo's messages, and compiles it into the jar.
    println!("cargo::rustc-env=SYSVDEV_PROTOCOL={}", protocol.hash());
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("protocol.rs"), protocol.rust)
}

/// In sorted order, since the hash depends on it.
fn java_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(java_files(&path)?);
        } else if path.extension().is_some_and(|it| it == "java") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
