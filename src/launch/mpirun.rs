//! `sysvrun -machinesfile`: becoming the `mpirun` that starts one `sysvrun` for each rank.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::jvm::Jvm;
use super::options::Options;
use super::rank::find_shim;
use crate::transport::host_name;

/// After this word, each word has a mark in front. `mpirun` would otherwise act on a `:` or an
/// `--mca` among the program's arguments.
const MARKED: &str = "--marked-words";
const MARK: &str = "+";

/// Open MPI passes on no variables by itself, and refuses its `-x` where the site has a list.
const PASSED_ON: [&str; 6] = [
    "JAVA_HOME",
    "CLASSPATH",
    "PATH",
    "LD_LIBRARY_PATH",
    "LANG",
    "LC_ALL",
];

/// The words of a command line as its user typed them.
pub fn unmark(words: Vec<OsString>) -> Vec<OsString> {
    let unmarked = |word: &OsString| {
        let bytes = word.as_bytes();
        OsStr::from_bytes(bytes.strip_prefix(MARK.as_bytes()).unwrap_or(bytes)).to_owned()
    };
    match words.split_first() {
        Some((first, rest)) if first == MARKED => rest.iter().map(unmarked).collect(),
        _ => words,
    }
}

pub fn is_this_host(name: &str) -> bool {
    let names = ["localhost", "127.0.0.1", &host_name()];
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Runs `words` again on each host, as many times as its share. It returns only if it cannot.
pub fn exec(options: &Options, words: &[OsString], shares: &[(&str, usize)]) -> Result<i32> {
    // What is wrong here is wrong for every rank, and is best said once.
    find_shim(options)?;
    drop(Jvm::prepare(options)?);
    let mut rank = vec![env::current_exe()?.into_os_string(), MARKED.into()];
    rank.extend((words.iter()).map(|word| OsString::from_iter([MARK.as_ref(), &**word])));

    let name = options.mpirun.as_deref().unwrap_or("mpirun".as_ref());
    let missing = || {
        let name = name.display();
        format!("cannot run {name}; load your MPI module, or name it with --mpirun COMMAND")
    };
    let mut mpirun = Command::new(name);
    let version = (Command::new(name).arg("--version").stdin(Stdio::null())).output();
    let version = String::from_utf8_lossy(&version.with_context(missing)?.stdout).into_owned();
    let slots = |(host, count): &(&str, usize)| format!("{host}:{count}");
    if version.contains("open-mpi") || version.contains("Open MPI") {
        mpirun.args(["--bind-to", "none"]);
        let setting = |name| {
            Some(OsString::from_iter([
                format!("{name}=").into(),
                env::var_os(name)?,
            ]))
        };
        // From one list of hosts, it would give rank 0 to this host wherever that stands.
        for (index, share) in shares.iter().enumerate() {
            mpirun.args((index > 0).then_some(":"));
            mpirun.args(["--host", &slots(share), "-np", &share.1.to_string()]);
            mpirun
                .arg("/usr/bin/env")
                .args(PASSED_ON.iter().filter_map(setting));
            mpirun.args(&rank);
        }
    } else if version.contains("HYDRA") {
        let hosts: Vec<_> = shares.iter().map(slots).collect();
        let ranks: usize = shares.iter().map(|share| share.1).sum();
        mpirun.args(["-hosts", &hosts.join(","), "-np", &ranks.to_string()]);
        mpirun.args(&rank);
    } else {
        bail!(
            "{} is neither Open MPI's nor MPICH's; run it yourself, as in mpirun -np 8 sysvrun Main",
            name.display()
        );
    }
    Err(mpirun.exec()).with_context(missing)
}
