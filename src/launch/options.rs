//! The command line, which extends that of MPJ Express's `mpjrun`.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;
use std::{mem, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::api::Api;
use crate::job::MAX_RANKS;
use crate::os::text::split_once;

/// The options of `java` whose value may be the next word.
pub const JAVA_OPTIONS_WITH_VALUE: &[&str] = &[
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--add-reads",
    "--add-exports",
    "--add-opens",
    "--patch-module",
    "--enable-native-access",
    "--source",
];

/// Where a JVM finds further options.
pub const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// How its other options begin. Anything else would fail once in every rank.
const JAVA_OPTION_PREFIXES: &str = "@ -D -X -ea: -da: -enable -disable -agentlib: \
    -agentpath: -javaagent: -verbose -server -client -splash: -showversion -noverify -ms -mx -ss \
    --enable- --illegal- --sun-misc- --finalization= --show-";

const UNSUPPORTED_MPJRUN_FLAGS: &str = "-dport -mpjport -headnodeip -mxboardnum -src -profile \
    -yarn -debugYarn -amMem -amCores -amPriority -containerMem -containerCores \
    -mpjContainerPriority -yarnQueue -appName -hdfsFolder";

#[derive(Debug)]
pub enum Request {
    Help,
    Version,
    ClassPath(Options),
    Run(Options),
}

#[derive(Debug, PartialEq)]
pub enum Program {
    Class(OsString),
    Jar(PathBuf),
    Source(PathBuf),
    /// `MODULE` or `MODULE/CLASS`.
    Module(OsString),
}

#[derive(Debug, Default)]
pub struct Options {
    pub ranks: usize,
    /// Whether `-np` gave them.
    pub has_ranks: bool,
    pub program: Option<Program>,
    pub arguments: Vec<OsString>,
    pub class_path: Option<OsString>,
    pub jvm_options: Vec<OsString>,
    pub working_folder: Option<PathBuf>,
    pub api: Option<Api>,
    pub mpj_home: Option<PathBuf>,
    pub multicore: bool,
    /// Whether `-dev` was given.
    pub has_device: bool,
    pub machines: Option<PathBuf>,
    pub mpirun: Option<OsString>,
    pub shim: Option<PathBuf>,
    pub debug_port: Option<u16>,
    pub timeout: Option<Duration>,
    pub tag_output: bool,
    pub stats: bool,
    pub trace: Option<PathBuf>,
}

/// `is_counted` if the `-np` of `mpirun`, or its like, came before these words.
pub fn parse(words: impl IntoIterator<Item = OsString>, is_counted: bool) -> Result<Request> {
    let mut words = words.into_iter();
    let mut options = Options::default();
    let mut wants_class_path = false;
    while options.program.is_none()
        && let Some(word) = words.next()
    {
        match word.as_encoded_bytes() {
            b"-h" | b"-help" | b"--help" => return Ok(Request::Help),
            b"-version" | b"--version" => return Ok(Request::Version),
            b"--print-classpath" => wants_class_path = true,
            b"--tag-output" => options.tag_output = true,
            b"--stats" => options.stats = true,
            [b'-' | b'@', ..] => options.take_flag(&word, &mut words)?,
            name if name.ends_with(b".java") => {
                options.program = Some(Program::Source(word.into()))
            }
            name if name.ends_with(b".jar") => options.program = Some(Program::Jar(word.into())),
            _ => options.program = Some(Program::Class(word)),
        }
    }
    options.arguments = words.collect();
    ensure!(
        options.mpj_home.is_none() || options.api != Some(Api::OpenMpi),
        "--mpj-home runs MPJ Express's API; leave out either it or --api openmpi"
    );
    if wants_class_path {
        return Ok(Request::ClassPath(options));
    }
    if options.ranks == 0 && !is_counted {
        let remedy = "to pass -np or -dev to the program, put a -np before it";
        (options.take_late_flags()).map_err(|error| anyhow!("{error}; {remedy}"))?;
    }
    options.has_ranks = options.ranks > 0;
    if !options.has_ranks {
        options.ranks = thread::available_parallelism().map_or(1, |it| it.get().min(MAX_RANKS));
    }
    if let Some(port) = options.debug_port {
        let fits = usize::from(port) + options.ranks - 1 <= u16::MAX.into();
        ensure!(fits, "-debug {port} leaves no port for the last rank");
    }
    Ok(Request::Run(options))
}

impl Options {
    /// `mpjrun` finds its flags anywhere, and `Main -np 4` is a common way to write them.
    fn take_late_flags(&mut self) -> Result<()> {
        let mut words = mem::take(&mut self.arguments).into_iter();
        while let Some(word) = words.next() {
            match word.as_encoded_bytes() {
                b"-np" | b"-dev" => self.take_flag(&word, &mut words)?,
                _ => self.arguments.push(word),
            }
        }
        Ok(())
    }

    fn take_flag(&mut self, word: &OsStr, rest: &mut impl Iterator<Item = OsString>) -> Result<()> {
        let halves = split_once(word, "=");
        let flag = &*halves.map_or(word, |it| it.0).to_string_lossy();
        let mut value = || {
            let attached = halves.map(|it| it.1.to_owned());
            let found = attached.or_else(|| rest.next());
            found.with_context(|| format!("{flag} needs a value; see sysvrun --help"))
        };
        match flag {
            "-np" | "-n" => {
                let wanted = format!("a number of ranks from 1 to {MAX_RANKS}");
                let fits = |ranks| (1..=MAX_RANKS).contains(&ranks).then_some(ranks);
                self.ranks = convert(flag, &value()?, &wanted, fits)?;
            }
            "-cp" | "-classpath" | "--class-path" | "-Djava.class.path" => {
                self.class_path = Some(value()?)
            }
            "-ea" | "-da" | "-esa" | "-dsa" => self.jvm_options.push(word.to_owned()),
            "--stats" | "--tag-output" | "--print-classpath" => bail!("{flag} takes no value"),
            "-jar" => self.program = Some(Program::Jar(value()?.into())),
            "-m" | "--module" => self.program = Some(Program::Module(value()?)),
            "-wdir" => self.working_folder = Some(value()?.into()),
            "--api" => self.api = Some(Api::named(&value()?.to_string_lossy())?),
            "--mpj-home" => self.mpj_home = Some(value()?.into()),
            "--trace" => self.trace = Some(value()?.into()),
            "-dev" => self.set_device(&value()?.to_string_lossy())?,
            "-psl" => self.set_size("eagerLimit", flag, &value()?)?,
            "--buffer-cap" => self.set_size("bufferCap", flag, &value()?)?,
            "-debug" => {
                let port = |port: u16| (port > 0).then_some(port);
                self.debug_port = Some(convert(flag, &value()?, "a port", port)?);
            }
            "--timeout" => {
                let span = |it| Duration::try_from_secs_f64(it).ok().filter(|_| it > 0.0);
                self.timeout = Some(convert(flag, &value()?, "seconds, above 0", span)?);
            }
            "-machinesfile" => self.machines = Some(value()?.into()),
            "--mpirun" => self.mpirun = Some(value()?),
            "--shim" => self.shim = Some(value()?.into()),
            _ if UNSUPPORTED_MPJRUN_FLAGS.split(' ').any(|it| it == flag) => {
                bail!("mpjrun's flag {flag} is not supported; see sysvrun --help")
            }
            _ if flag != "--source" && JAVA_OPTIONS_WITH_VALUE.contains(&flag) => {
                self.jvm_options.extend([flag.into(), value()?]);
            }
            _ if (JAVA_OPTION_PREFIXES.split(' ')).any(|it| has_prefix(word, it)) => {
                self.jvm_options.push(word.to_owned());
            }
            _ => bail!("the flag {flag} is not supported; see sysvrun --help"),
        }
        Ok(())
    }

    fn set_device(&mut self, device: &str) -> Result<()> {
        self.has_device = true;
        self.multicore = matches!(device, "multicore" | "smpdev");
        match device {
            "sysvdev" | "multicore" | "smpdev" => {}
            "niodev" | "hybdev" => drop(self.machines.get_or_insert("machines".into())),
            _ => bail!(
                "-dev {device} is not supported; the devices are sysvdev, multicore, niodev and hybdev"
            ),
        }
        Ok(())
    }

    /// The ranks parse the size; it is checked here so that a mistake is reported once.
    fn set_size(&mut self, property: &str, flag: &str, value: &OsStr) -> Result<()> {
        let checked = |size: String| {
            let digits = size.strip_suffix(['k', 'm', 'g', 'K', 'M', 'G']);
            let unit = size[digits.unwrap_or(&size).len()..].to_ascii_lowercase();
            let power = ["", "k", "m", "g"].iter().position(|it| *it == unit)?;
            let number = digits.unwrap_or(&size).parse::<i64>().ok();
            number
                .filter(|it| *it >= 0)?
                .checked_mul(1 << (10 * power))?;
            Some(format!("-Dsysvdev.{property}={size}"))
        };
        let wanted = "a number of bytes such as 65536, 512k, 64m or 2g";
        let option = convert(flag, value, wanted, checked)?;
        self.jvm_options.push(option.into());
        Ok(())
    }
}

pub fn has_prefix(word: &OsStr, prefix: &str) -> bool {
    word.as_encoded_bytes().starts_with(prefix.as_bytes())
}

fn convert<Raw: FromStr, T>(
    flag: &str,
    value: &OsStr,
    wanted: &str,
    check: impl FnOnce(Raw) -> Option<T>,
) -> Result<T> {
    let raw = value.to_str().and_then(|text| text.trim().parse().ok());
    (raw.and_then(check)).with_context(|| format!("{flag} takes {wanted}, not {value:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_line(line: &str) -> Result<Request> {
        parse(line.split(' ').map(OsString::from), false)
    }

    fn options(line: &str) -> Options {
        match parse_line(line).unwrap() {
            Request::Run(options) => options,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn words_after_the_program_belong_to_it() {
        let options = options("-np 3 -Dx=a=b --add-opens m/p=q --timeout=1.5 Main -np 9 --help");
        assert_eq!(options.ranks, 3);
        assert_eq!(options.timeout, Some(Duration::from_millis(1500)));
        assert_eq!(options.jvm_options, ["-Dx=a=b", "--add-opens", "m/p=q"]);
        assert_eq!(options.program, Some(Program::Class("Main".into())));
        assert_eq!(options.arguments, ["-np", "9", "--help"]);
    }

    #[test]
    fn np_and_dev_follow_the_program_unless_the_ranks_are_counted() {
        let line = "Main a -np 3 -n 5 -dev multicore -cp b";
        let late = options(line);
        assert!(late.ranks == 3 && late.has_ranks && late.multicore);
        assert_eq!(late.arguments, ["a", "-n", "5", "-cp", "b"]);
        assert!(!options("-np 2 Main -dev multicore").multicore);
        let Ok(Request::Run(task)) = parse(line.split(' ').map(OsString::from), true) else {
            panic!("a task's words were refused");
        };
        assert!(!task.has_ranks && !task.multicore);
        assert_eq!(task.arguments.len(), 9);
    }

    #[test]
    fn a_jar_or_a_source_file_is_a_program() {
        let jar = options("-psl 64k -jar app x");
        assert_eq!(jar.program, Some(Program::Jar("app".into())));
        assert_eq!(jar.arguments, ["x"]);
        assert_eq!(jar.jvm_options, ["-Dsysvdev.eagerLimit=64k"]);
        let source = Program::Source("a/Hello.java".into());
        assert_eq!(options("a/Hello.java").program, Some(source));
    }

    #[test]
    fn a_mistake_is_refused_by_name() {
        for (line, expected) in [
            ("-np 0 Main", "from 1 to 1024, not \"0\""),
            ("-np 1025 Main", "from 1 to 1024"),
            ("-np", "-np needs a value"),
            ("Main -dev eth0", "put a -np before it"),
            ("-dport 5 Main", "-dport is not supported"),
            ("-mxboardnum 1 Main", "-mxboardnum is not supported"),
            ("--oversubscribe Main", "--oversubscribe is not supported"),
            ("-dev mxdev Main", "-dev mxdev is not supported"),
            ("--buffer-cap lots Main", "--buffer-cap takes"),
            ("--buffer-cap 99999999999g Main", "--buffer-cap takes"),
            ("--api mpich Main", "--api takes mpj or openmpi"),
            ("--api openmpi --mpj-home x Main", "leave out either"),
            ("-eager Main", "-eager is not supported"),
            ("--stats=1 Main", "--stats takes no value"),
            ("--timeout -1 Main", "--timeout takes"),
            ("-np 2 -debug 65535 Main", "no port for the last rank"),
        ] {
            let refusal = parse_line(line).unwrap_err().to_string();
            assert!(refusal.contains(expected), "{line}: {refusal}");
        }
    }
}
