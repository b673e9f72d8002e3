//! `sysvrun Hello.java`: compiling once for all ranks.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{self, Path};
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::api::Api;

/// Returns the folder of classes, which is removed on drop, and the name of the main class.
/// `on_other` compiles against the other API, to tell whether the program is written for that.
pub fn compile(
    javac: Command,
    on_other: Option<(Api, Command)>,
    file: &Path,
) -> Result<(TempDir, OsString)> {
    let classes = TempDir::with_prefix("sysvrun-").context("cannot make a folder for classes")?;
    let output = run(javac, file, classes.path())?;
    if let Some((api, javac)) = on_other.filter(|_| !output.status.success())
        && run(javac, file, classes.path())?.status.success()
    {
        bail!("{} {}", file.display(), api.advice());
    }
    let _ = io::stderr().write_all(&[output.stdout, output.stderr].concat());
    ensure!(
        output.status.success(),
        "{} does not compile{}",
        file.display(),
        advice(file)
    );
    let simple_name = file.file_stem().unwrap_or_default().to_string_lossy();
    let name = qualify(classes.path(), &simple_name).with_context(|| {
        let file = file.display();
        format!("{file} has no class {simple_name}; name the file after the class with main")
    })?;
    Ok((classes, name.into()))
}

fn run(mut javac: Command, file: &Path, classes: &Path) -> Result<Output> {
    javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-proc:none"]);
    javac.args(["-encoding", "UTF-8", "-d"]).arg(classes);
    javac.arg("-sourcepath").arg(source_path(file)?).arg(file);
    javac.output().context("cannot start javac")
}

/// Most of MPJ Express's classes outside package `mpi` are not bundled.
fn advice(file: &Path) -> &'static str {
    const INTERNAL: [&str; 4] = ["mpjdev.", "mpjbuf.", "xdev.", "runtime."];
    let text = fs::read_to_string(file).unwrap_or_default();
    let mut imports = text
        .lines()
        .filter_map(|it| it.trim().strip_prefix("import "));
    match imports.any(|name| INTERNAL.iter().any(|it| name.starts_with(it))) {
        true => "; a program that uses MPJ Express's internal classes needs --mpj-home DIR",
        false => "",
    }
}

/// Those of the JVM's options that the compiler needs too. `version` is the JDK's.
pub fn shared_options(jvm_options: &[OsString], version: Option<u32>) -> Vec<OsString> {
    const WITH_VALUE: [&str; 4] = ["-p", "--module-path", "--add-modules", "--add-exports"];
    let is_shared = |pair: &&[OsString]| WITH_VALUE.iter().any(|name| pair[0] == *name);
    let mut shared = Vec::from_iter(jvm_options.windows(2).filter(is_shared).flatten().cloned());
    if let Some(version) = version
        && jvm_options.iter().any(|it| it == "--enable-preview")
    {
        shared.extend(["--enable-preview", "-source", &version.to_string()].map(OsString::from));
    }
    shared
}

/// Where the file's other classes may be: beside it, and under the root of its package.
fn source_path(file: &Path) -> Result<OsString> {
    let name = file.display();
    let bytes = fs::read(file).with_context(|| format!("cannot read {name}"))?;
    let text = str::from_utf8(&bytes)
        .ok()
        .filter(|it| !it.starts_with('\u{feff}'));
    let text = text.with_context(|| {
        format!("javac cannot read {name}; save it as UTF-8 without a byte-order mark")
    })?;
    let package = text
        .lines()
        .find_map(|line| line.trim().strip_prefix("package ")?.split(';').next());
    let depth = package.map_or(0, |package| package.split('.').count());
    let file = path::absolute(file)?;
    let folders = [1, 1 + depth].map(|up| file.ancestors().nth(up));
    Ok(env::join_paths(folders.into_iter().flatten())?)
}

/// The class's full name, from the package folder that javac chose for it.
fn qualify(folder: &Path, simple_name: &str) -> Option<String> {
    if folder.join(format!("{simple_name}.class")).is_file() {
        return Some(simple_name.to_owned());
    }
    fs::read_dir(folder).ok()?.flatten().find_map(|package| {
        let rest = qualify(&package.path(), simple_name)?;
        Some(format!("{}.{rest}", package.file_name().display()))
    })
}
