//! Finding the JDK that runs the ranks, and its version.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::starter::Starter;

pub fn find_tool(name: &str) -> Result<PathBuf> {
    let remedy = "a JDK, version 17 or later";
    if let Some(starter) = Starter::get() {
        let (tool, home) = (starter.tool(name), starter.java_home.display());
        ensure!(
            tool.is_file(),
            "{home} has no bin/{name}; run the jar with {remedy}"
        );
        return Ok(tool);
    }
    let file = name.to_owned() + env::consts::EXE_SUFFIX;
    let tool = match env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Some(Path::new(&home).join("bin").join(&file))
            .filter(|tool| tool.is_file())
            .with_context(|| format!("JAVA_HOME {home:?} has no bin/{name}; set it to {remedy}")),
        None => env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(&file))
            .find(|tool| tool.is_file())
            .with_context(|| format!("there is no {name} on PATH; set JAVA_HOME to {remedy}")),
    }?;
    if let Some(version @ ..17) = feature_version(&tool) {
        let tool = tool.display();
        bail!("{tool} is Java {version}; set JAVA_HOME to {remedy}");
    }
    Ok(path::absolute(tool)?)
}

/// From the JDK's `release` file, since asking `java` would take as long as a small job.
pub fn feature_version(tool: &Path) -> Option<u32> {
    let tool = fs::canonicalize(tool).ok()?;
    let release = fs::read_to_string(tool.parent()?.with_file_name("release")).ok()?;
    let version = release.split_once("JAVA_VERSION=\"")?.1;
    let mut numbers = version.trim_start_matches("1.").split(['.', '"', '-']);
    numbers.next()?.parse().ok()
}
