//! How much memory the host and this process's control groups allow.

use std::fs;
use std::path::Path;

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub total: usize,
    /// What can be had without swapping, file caches included.
    pub available: usize,
}

/// The folder under `sys/fs/cgroup`, the files of the limit and the usage, and the key of the
/// file cache in `memory.stat`.
const CGROUP_V1: [&str; 4] = [
    "memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    "total_inactive_file",
];
const CGROUP_V2: [&str; 4] = ["", "memory.max", "memory.current", "inactive_file"];

impl Memory {
    pub fn read() -> Memory {
        Memory::read_under("/".as_ref())
    }

    fn read_under(root: &Path) -> Memory {
        let info = text(&root.join("proc/meminfo"));
        let bytes = |key| field(&info, key).map_or(usize::MAX, |kib| kib << 10);
        let mut memory = Memory {
            total: bytes("MemTotal:"),
            available: bytes("MemAvailable:"),
        };
        for line in text(&root.join("proc/self/cgroup")).lines() {
            let ([mount, limit, usage, cache], group) = match Vec::from_iter(line.splitn(3, ':'))[..]
            {
                [_, "", group] => (CGROUP_V2, group),
                [_, names, group] if names.split(',').any(|it| it == "memory") => {
                    (CGROUP_V1, group)
                }
                _ => continue,
            };
            // Any ancestor may set the limit, and a container sees only the last few of them.
            for group in Path::new(group.trim_start_matches('/')).ancestors() {
                let folder = root.join("sys/fs/cgroup").join(mount).join(group);
                let number = |file| text(&folder.join(file)).trim().parse::<usize>().ok();
                if let Some(limit) = number(limit).filter(|limit| *limit < bytes("MemTotal:")) {
                    let cached = field(&text(&folder.join("memory.stat")), cache).unwrap_or(0);
                    let used = number(usage).unwrap_or(0).saturating_sub(cached);
                    memory.total = memory.total.min(limit);
                    memory.available = memory.available.min(limit.saturating_sub(used));
                }
            }
        }
        memory
    }
}

fn text(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_default()
}

/// The number after the first word `key`.
fn field(text: &str, key: &str) -> Option<usize> {
    let mut words = text.split_whitespace().skip_while(|word| *word != key);
    words.nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(files: &[(&str, &str)]) -> (usize, usize) {
        let root = tempfile::tempdir().unwrap();
        let host = ("proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 500 kB\n");
        for (name, contents) in [host].iter().chain(files) {
            let file = root.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, contents).unwrap();
        }
        let memory = Memory::read_under(root.path());
        (memory.total, memory.available)
    }

    #[test]
    fn the_tightest_limit_counts() {
        assert_eq!(read(&[]), (1_024_000, 512_000));
        let nested = [
            ("proc/self/cgroup", "0::/job/task\n"),
            ("sys/fs/cgroup/job/task/memory.max", "max\n"),
            ("sys/fs/cgroup/job/memory.max", "9000\n"),
            ("sys/fs/cgroup/job/memory.current", "4000\n"),
            (
                "sys/fs/cgroup/job/memory.stat",
                "anon 3000\ninactive_file 700\n",
            ),
        ];
        assert_eq!(read(&nested), (9000, 5700));
        let container = [
            ("proc/self/cgroup", "5:cpu:/box\n4:memory:/box\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "9000\n"),
        ];
        assert_eq!(read(&container), (8000, 0));
    }

    #[test]
    fn this_host_has_some() {
        let Memory { total, available } = Memory::read();
        assert!(available <= total && total < usize::MAX);
    }
}
