//! By default Open MPI binds a rank to one core, which the JVM's compiler and collector would have
//! to share. That binding is undone, unless the user may have asked for it.

use std::os::unix::process::parent_id;
use std::{env, fs};

use super::variables::is_set;
use crate::os::cpu::Cpus;
use crate::os::process::command_line;

const THREADS_OF_A_CORE: usize = 2;

/// Parts of the names of the options and MCA parameters that choose CPUs, less `-` and `_`.
const BINDING_NAMES: [&str; 8] = [
    "bindto",
    "bindingpolicy",
    "cpuset",
    "cpulist",
    "slotlist",
    "cpusper",
    "rankfile",
    "bycore",
];
const MAPPING_NAMES: [&str; 2] = ["mapby", "mappingpolicy"];
/// `-rf` names a rankfile. The others name files of further options.
const FILE_OPTIONS: [&str; 4] = ["rf", "app", "tune", "am"];
const BINDING_COMMANDS: [&str; 3] = ["taskset", "numactl", "hwloc-bind"];
const PARAMETER_FILES: [&str; 2] = [".openmpi/mca-params.conf", ".prte/mca-params.conf"];

pub fn undo_default_binding() {
    if is_set("OMPI_COMM_WORLD_RANK") && Cpus::own().count() <= THREADS_OF_A_CORE && !is_asked_for()
    {
        Cpus::of(parent_id()).adopt();
    }
}

fn is_asked_for() -> bool {
    let command = env::var("OMPI_COMMAND").unwrap_or_default();
    BINDING_COMMANDS.iter().any(|it| command.ends_with(it))
        || is_in_environment()
        || is_in_parameter_files()
        || is_version_5() && may_be_on_command_line()
}

fn is_version_5() -> bool {
    is_set("PRTE_LAUNCHED")
}

/// Open MPI 4 also turns its options into such variables.
fn is_in_environment() -> bool {
    env::vars_os().any(|(name, value)| {
        let name = name.to_string_lossy();
        let is_read =
            name.starts_with("OMPI_MCA_") || name.starts_with("PRTE_MCA_") && is_version_5();
        is_read && chooses_cpus(&name, &value.to_string_lossy())
    })
}

fn is_in_parameter_files() -> bool {
    let read = |name| fs::read_to_string(env::home_dir()?.join(name)).ok();
    PARAMETER_FILES.into_iter().filter_map(read).any(|text| {
        let mut settings = (text.lines()).filter_map(|it| it.split('#').next()?.split_once('='));
        settings.any(|(name, value)| chooses_cpus(name.trim(), value.trim()))
    })
}

/// Open MPI 5 tells a rank nothing of its options, and only `mpirun`'s own host can see them.
fn may_be_on_command_line() -> bool {
    let words = command_line(parent_id());
    let is_mpirun = |name: &String| name.ends_with("prterun") || name.ends_with("mpirun");
    !words.first().is_some_and(is_mpirun)
        || words.windows(2).any(|pair| {
            let (name, value) = pair[0].split_once('=').unwrap_or((&pair[0], &pair[1]));
            let option = name.strip_prefix('-').map(|it| it.trim_start_matches('-'));
            option.is_some_and(|it| FILE_OPTIONS.contains(&it)) || chooses_cpus(name, value)
        })
}

fn chooses_cpus(name: &str, value: &str) -> bool {
    let name = name.replace(['-', '_'], "");
    let is_among = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    is_among(&BINDING_NAMES) || is_among(&MAPPING_NAMES) && !only_chooses_hosts(value)
}

/// Such as `node` and `ppr:2:node:OVERSUBSCRIBE`, and unlike `core` and `node:PE=2`.
fn only_chooses_hosts(mapping: &str) -> bool {
    const WORDS: [&str; 7] = [
        "",
        "node",
        "slot",
        "ppr",
        "span",
        "nolocal",
        "oversubscribe",
    ];
    let is_plain = |word: &str| WORDS.contains(&word) || word.parse::<u32>().is_ok();
    mapping.to_lowercase().split([':', ',']).all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_of_hosts_is_no_choice_of_cpus() {
        assert!(chooses_cpus("--map-by", "slot:PE=1"));
        assert!(chooses_cpus(
            "PRTE_MCA_rmaps_default_mapping_policy",
            "core"
        ));
        assert!(chooses_cpus("--mapby", "rankfile:file=ranks"));
        assert!(chooses_cpus("--cpu-set", "1"));
        assert!(!chooses_cpus("--map-by", "ppr:2:node:OVERSUBSCRIBE"));
        assert!(!chooses_cpus("--report-bindings", "-np"));
        assert!(!chooses_cpus("OMPI_MCA_orte_bound_at_launch", "1"));
    }
}
