//! `sysvrun -p PATH -m MODULE`: what a JVM needs so that `sysvdev.launch.Modules` finds it.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::options::Options;

#[derive(Default)]
pub struct Launch {
    /// They go after the user's, since the last module path counts.
    pub flags: Vec<OsString>,
    pub class_path: OsString,
    /// The module that holds sysvdev's classes, if they are in one.
    pub library: Option<&'static str>,
}

/// `jars` are the bundled jar, or the device's jar followed by MPJ Express.
pub fn prepare(program: &OsStr, options: &Options, jars: &[PathBuf]) -> Result<Launch> {
    let mut path = module_path(options)?;
    let modules: Vec<_> = path.iter().flat_map(|entry| modules_in(entry)).collect();
    ensure!(
        !modules.is_empty(),
        "there is no module on the module path; give its jar or folder with -p"
    );
    if options.multicore {
        // Each rank makes modules of its own out of the class path.
        return Ok(Launch {
            flags: vec!["-p".into(), env::join_paths(path)?],
            class_path: env::join_paths(modules)?,
            library: None,
        });
    }

    let (ours, mpj_express) = (&jars[0], jars.get(1));
    let mut flags = Vec::new();
    let library = if mpj_express.is_some() || modules.iter().chain([ours]).any(|it| is_mpj(it)) {
        // The program requires mpj. Our classes go first in it, as they do on a class path.
        path.splice(
            ..0,
            mpj_express.or(Some(ours).filter(|it| is_mpj(it))).cloned(),
        );
        flags.push(OsString::from_iter([
            "--patch-module=mpj=".as_ref(),
            ours.as_os_str(),
        ]));
        "mpj"
    } else {
        path.insert(0, ours.clone());
        "sysvdev"
    };
    let program = program.to_string_lossy();
    let root = program.split('/').next().unwrap_or_default();
    flags.push(format!("--add-modules={library},{root}").into());
    flags.extend(["-p".into(), env::join_paths(path)?]);
    Ok(Launch {
        flags,
        library: Some(library),
        ..Launch::default()
    })
}

/// As on the class path, a relative entry is tried in the ranks' working folder first.
fn module_path(options: &Options) -> Result<Vec<PathBuf>> {
    let mut pairs = options.jvm_options.windows(2);
    let given = pairs.rfind(|pair| pair[0] == "-p" || pair[0] == "--module-path");
    let given = given.context("-m needs a module path; put -p PATH before it")?;
    let locate = |entry: PathBuf| {
        let there = options.working_folder.as_ref().map(|it| it.join(&entry));
        path::absolute(there.filter(|it| it.exists()).unwrap_or(entry))
    };
    let entries = env::split_paths(&given[1]).filter(|it| !it.as_os_str().is_empty());
    Ok(entries.map(locate).collect::<Result<_, _>>()?)
}

/// An entry of a module path is one module, or a folder of modules.
fn modules_in(entry: &Path) -> Vec<PathBuf> {
    let is_module = |it: &Path| {
        it.join("module-info.class").is_file()
            || it.is_file() && it.extension() == Some("jar".as_ref())
    };
    if is_module(entry) {
        return vec![entry.into()];
    }
    let children = fs::read_dir(entry).into_iter().flatten().flatten();
    children
        .map(|it| it.path())
        .filter(|it| is_module(it))
        .collect()
}

/// Whether the file's name makes it the automatic module `mpj`.
fn is_mpj(jar: &Path) -> bool {
    let name = jar.file_name().unwrap_or_default().as_encoded_bytes();
    matches!(
        name.strip_prefix(b"mpj"),
        Some(b".jar" | [b'-', b'0'..=b'9', ..])
    )
}
