//! The `java` command line of a rank.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::installation::{api, bundled_jar, library_class_path, library_folder, library_jars};
use super::jdk::{feature_version, find_tool};
use super::options::{Options, Program};
use super::starter::Starter;
use super::{modules, source};
use crate::os::text::{PATH_SEPARATOR, strip_prefix};
use crate::os::{HAS_PROCESSES, locale};

pub struct Jvm<'a> {
    options: &'a Options,
    java: PathBuf,
    flags: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    /// A class's name, the absolute path of a jar, or `--module=MODULE[/CLASS]`.
    program: OsString,
    _compiled: Option<TempDir>,
}

impl<'a> Jvm<'a> {
    /// Finds everything that the ranks need, and compiles the program if it is a source file.
    pub fn prepare(options: &'a Options) -> Result<Jvm<'a>> {
        let program = options.program.as_ref();
        let program = program.context("no program was named; see sysvrun --help")?;
        if let Some(folder) = &options.working_folder {
            ensure!(
                folder.is_dir(),
                "-wdir {}: no such folder",
                folder.display()
            );
        }
        let java = find_tool("java")?;
        let version = feature_version(&java);
        let mut environment = Vec::from_iter(unicode_locale());
        if let Some(home) = &options.mpj_home {
            environment.push(("MPJ_HOME", path::absolute(home)?.into()));
        }

        let (ours, users) = (library_class_path(options)?, user_class_path(options)?);
        let mut flags = version_flags(version);
        if options.debug_port.is_some() {
            // A breakpoint can stop the thread that answers other hosts.
            flags.push("-Dsysvdev.hostTimeout=0".into());
        }
        flags.extend(options.jvm_options.iter().cloned());
        let (program, first, compiled) = match program {
            Program::Class(name) => (name.clone(), OsString::new(), None),
            Program::Module(name) => {
                let launch = modules::prepare(name, options, &library_jars(options)?)?;
                flags.extend(launch.flags);
                if let Some(library) = launch.library.filter(|_| warns_of_jni(version)) {
                    flags.push(format!("--enable-native-access={library}").into());
                }
                let word = OsString::from_iter(["--module=".as_ref(), &**name]);
                (word, launch.class_path, None)
            }
            Program::Jar(jar) => {
                let jar = find_file(jar, options)?.into_os_string();
                (jar.clone(), jar, None)
            }
            Program::Source(file) => {
                let (tool, file) = (find_tool("javac")?, find_file(file, options)?);
                let javac = |library: &OsStr| {
                    let mut javac = Command::new(&tool);
                    javac.envs(environment.clone());
                    javac.current_dir(options.working_folder.as_deref().unwrap_or(".".as_ref()));
                    javac.arg("-cp").arg(join([library, &users]));
                    javac.args(source::shared_options(&options.jvm_options, version));
                    javac
                };
                let other = api(options).other();
                let on_other = bundled_jar(other)
                    .ok()
                    .map(|it| (other, javac(it.as_ref())));
                let (classes, name) = source::compile(javac(&ours), on_other, &file)?;
                (name, classes.path().into(), Some(classes))
            }
        };

        add_library_folder(&mut flags, &mut environment)?;
        flags.extend(["-cp".into(), join([&ours, &first, &users])]);
        Ok(Jvm {
            options,
            java,
            flags,
            environment,
            program,
            _compiled: compiled,
        })
    }

    /// The command of the `index`th JVM, up to the end of its options.
    pub fn command(&self, index: usize) -> Command {
        let mut command = Command::new(&self.java);
        command.args(&self.flags).envs(self.environment.clone());
        if let Some(folder) = &self.options.working_folder {
            command.current_dir(folder);
        }
        if let Some(first_port) = self.options.debug_port {
            let port = usize::from(first_port) + index;
            let settings = "transport=dt_socket,server=y,suspend=y";
            command.arg(format!("-agentlib:jdwp={settings},address={port}"));
        }
        command
    }

    /// Ends a command with the class that will run the program, the program and its arguments.
    pub fn add_program(&self, command: &mut Command, entry_class: &str) {
        command.arg(entry_class).arg(&self.program);
        command.args(&self.options.arguments);
    }
}

/// As under `mpjrun`, it always includes the working folder.
fn user_class_path(options: &Options) -> Result<OsString> {
    let given = options.class_path.clone();
    let given = given
        .or_else(|| env::var_os("CLASSPATH"))
        .unwrap_or_default();
    let entries = env::split_paths(&given).filter(|entry| !entry.as_os_str().is_empty());
    let mut entries: Vec<_> = entries.collect();
    if options.working_folder.is_some() {
        // A relative entry may be meant from here or from there, and java skips a missing one.
        let relative = entries.iter().filter(|entry| entry.is_relative());
        let from_here = relative.map(path::absolute);
        entries.extend(from_here.collect::<Result<Vec<_>, _>>()?);
    }
    entries.push(".".into());
    Ok(env::join_paths(entries)?)
}

fn find_file(file: &Path, options: &Options) -> Result<PathBuf> {
    let there = options.working_folder.iter().map(|it| it.join(file));
    let found = there.chain([file.into()]).find(|it| it.is_file());
    let found = found.with_context(|| format!("there is no file {}", file.display()))?;
    Ok(path::absolute(found)?)
}

/// Older JDKs are not given `--enable-native-access`. There it turns the warning for every module
/// that it does not name into an error, and on 17 it slows each JVM's start by about 20 ms.
fn warns_of_jni(version: Option<u32>) -> bool {
    version.is_none_or(|version| version >= 24)
}

/// None of these may change a limit of the JVM or what a program means.
fn version_flags(version: Option<u32>) -> Vec<OsString> {
    let mut flags = Vec::new();
    if warns_of_jni(version) {
        flags.push("--enable-native-access=ALL-UNNAMED".into());
    }
    if version.is_some_and(|version| version < 25) {
        // At its default of 50 ms, sampling for jstat is half of what an idle rank costs.
        flags.push("-XX:PerfDataSamplingInterval=1000".into());
    }
    // Optimising these classes takes a tenth of a second from the ranks' cores, and saves a
    // microsecond a step. At the usual 5,000 calls that is too early to pay.
    // A pattern for all of package `mpi` would take in users' own packages, such as `mpi.demo`.
    let classes = [
        "mpi.Calls",
        "mpi.Comm",
        "mpi.CommOnBuffers",
        "mpi.Intracomm",
        "mpi.NonblockingCollectiveCalls",
        "mpi.Prequest",
        "mpi.Request",
        "mpi.Statuses",
        "mpi.ValueCollectiveCalls",
        "mpi.Wildcards",
        "sysvdev.comm.*",
        "sysvdev.engine.*",
    ];
    let later = classes.map(|it| format!("CompileThresholdScaling,{it}::*,4.0"));
    // Compiled into its caller, a receive needs no heap for a Status that the caller does not keep.
    let inlined = [
        "quiet",
        "inline,mpi.Comm::Recv",
        "inline,mpi.Comm::Sendrecv*",
        "inline,mpi.Comm::sendrecv",
        "inline,mpi.Comm::recv",
        "inline,mpi.Comm::sendRecv*",
        "inline,mpi.Comm::exchange",
        "inline,sysvdev.comm.Channel::recv",
        "inline,sysvdev.comm.Channel::sendrecv",
    ];
    for command in inlined.into_iter().chain(later.iter().map(String::as_str)) {
        flags.push(format!("-XX:CompileCommand={command}").into());
    }
    flags
}

/// Setting `java.library.path` would replace the JVM's default, which `LD_LIBRARY_PATH` extends.
fn add_library_folder(
    flags: &mut [OsString],
    environment: &mut Vec<(&'static str, OsString)>,
) -> Result<()> {
    const PROPERTY: &str = "-Djava.library.path=";
    if Starter::standalone().is_some() || !HAS_PROCESSES {
        return Ok(());
    }
    let ours = library_folder()?.into_os_string();
    for flag in flags {
        if let Some(users) = strip_prefix(flag, PROPERTY) {
            let folders = join([&ours, users]);
            *flag = [PROPERTY.as_ref(), &*folders].into_iter().collect();
        }
    }
    let users = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    environment.push(("LD_LIBRARY_PATH", join([&ours, &users])));
    Ok(())
}

/// In the C locale a JVM replaces every byte of an argument that is not ASCII.
fn unicode_locale() -> Option<(&'static str, OsString)> {
    locale::is_ascii().then(|| ("LC_ALL", "C.UTF-8".into()))
}

/// Joins search paths, leaving out empty ones, which would mean the working folder.
fn join<const N: usize>(paths: [&OsStr; N]) -> OsString {
    let paths: Vec<_> = paths.into_iter().filter(|it| !it.is_empty()).collect();
    paths.join(OsStr::new(PATH_SEPARATOR))
}
