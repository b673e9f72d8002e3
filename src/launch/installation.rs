//! Where the launcher finds itself, its jars and an MPJ Express.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::api::Api;
use super::options::Options;
use super::starter::Starter;

/// Marks the folder of an installation that serves as `MPJ_HOME`.
const OWN_MPJ_HOME: &str = "README.sysvdev";

pub fn library_class_path(options: &Options) -> Result<OsString> {
    let jars = library_jars(options)?;
    env::join_paths(jars).context("a class path cannot name a folder with a colon in its name")
}

/// The bundled jar, or the device's jar followed by MPJ Express and log4j.
pub fn library_jars(options: &Options) -> Result<Vec<PathBuf>> {
    let mpj_express = (options.mpj_home.as_ref()).filter(|it| !it.join(OWN_MPJ_HOME).exists());
    Ok(match mpj_express {
        Some(home) => [vec![installed("sysvdev-xdev.jar")?], mpj_jars(home)?].concat(),
        None => vec![bundled_jar(api(options))?],
    })
}

/// Without `--api`, it is that of the jar that `java -jar` has started.
pub fn api(options: &Options) -> Api {
    (options.api.or(Starter::get().map(Starter::api))).unwrap_or_default()
}

pub fn bundled_jar(api: Api) -> Result<PathBuf> {
    match Starter::standalone().filter(|it| it.api() == api) {
        Some(starter) => Ok(starter.jar.clone()),
        None => installed(api.jar()),
    }
}

fn installed(name: &str) -> Result<PathBuf> {
    let jar = library_folder()?.join(name);
    let remedy = "sysvrun needs the folder lib/sysvdev that `make install` makes";
    ensure!(jar.is_file(), "{} is missing; {remedy}", jar.display());
    Ok(jar)
}

fn mpj_jars(home: &Path) -> Result<Vec<PathBuf>> {
    let lib = path::absolute(home)?.join("lib");
    let mpj = lib.join("mpj.jar");
    ensure!(mpj.is_file(), "--mpj-home: there is no {}", mpj.display());
    // Upstream ships log4j in lib; Debian has it in a package of its own.
    let is_log4j = |it: &PathBuf| {
        let name = it.file_name().unwrap_or_default().as_encoded_bytes();
        name.starts_with(b"log4j") && name.ends_with(b".jar") && it.is_file()
    };
    let shipped = fs::read_dir(&lib)?.flatten().map(|entry| entry.path());
    let debian = PathBuf::from("/usr/share/java/log4j-1.2.jar");
    let Some(log4j) = shipped.chain([debian]).find(is_log4j) else {
        bail!(
            "MPJ Express needs log4j 1.2; put its jar in {}",
            lib.display()
        );
    };
    Ok(vec![mpj, log4j])
}

/// The words that start this launcher again.
pub fn launcher_command() -> Result<Vec<OsString>> {
    match Starter::get() {
        Some(starter) => Ok(starter.command()),
        None => Ok(vec![env::current_exe()?.into()]),
    }
}

pub fn library_folder() -> Result<PathBuf> {
    if let Some(starter) = Starter::get() {
        return Ok(starter.library_folder().into());
    }
    let launcher = env::current_exe().context("cannot tell where sysvrun is installed")?;
    let prefix = launcher.ancestors().nth(2).unwrap_or("/".as_ref());
    Ok(prefix.join("lib/sysvdev"))
}
