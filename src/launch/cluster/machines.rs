//! The machines file, and how ranks are assigned to its hosts.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::job::MAX_RANKS;

const FORMS: &str = "write one host on a line, as NAME, NAME:4 or NAME slots=4";
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Debug, PartialEq)]
struct Host {
    name: String,
    slots: Option<usize>,
}

#[derive(Debug)]
pub struct Machines(Vec<Host>);

impl Machines {
    pub fn read(path: &Path) -> Result<Machines> {
        let read = || {
            ensure!(fs::metadata(path)?.len() <= MAX_FILE_BYTES, "over 16 MiB");
            Machines::parse(&String::from_utf8_lossy(&fs::read(path)?))
        };
        read().with_context(|| format!("the machines file {}", path.display()))
    }

    fn parse(text: &str) -> Result<Machines> {
        ensure!(
            !text.contains('\0'),
            "it is UTF-16 or binary; save it as UTF-8"
        );
        let mut hosts = Vec::<Host>::new();
        // Joining two files leaves a byte-order mark in the middle.
        let text = text.replace("\r\n", "\n").replace('\u{feff}', "");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let line = line.split('#').next().unwrap_or_default().trim();
            if line.is_empty() {
                continue;
            }
            let host = parse_line(line).with_context(|| format!("line {number}, {line:?}"))?;
            let has_room = hosts.len() < MAX_RANKS;
            match (hosts.iter_mut()).find(|it| it.name.eq_ignore_ascii_case(&host.name)) {
                Some(same) if same.slots.or(host.slots).is_some() => {
                    same.slots = Some(add(same.slots.unwrap_or(1), host.slots.unwrap_or(1)))
                }
                Some(_) => {}
                None if has_room => hosts.push(host),
                None => {}
            }
        }
        ensure!(!hosts.is_empty(), "it names no host; {FORMS}");
        Ok(Machines(hosts))
    }

    /// The number of ranks that the file asks for, if it gives any counts.
    pub fn slots(&self) -> Option<usize> {
        let has_counts = self.0.iter().any(|host| host.slots.is_some());
        let counts = self.0.iter().map(|host| host.slots.unwrap_or(1));
        counts.reduce(add).filter(|_| has_counts)
    }

    /// Each host that gets ranks, with how many. Slots are filled in order, a host without a count
    /// having one. Further ranks are shared evenly, and the first hosts take the remainder.
    pub fn assign(&self, ranks: usize) -> Vec<(&str, usize)> {
        let mut left = ranks;
        let fill = |host: &Host| {
            let taken = host.slots.unwrap_or(1).min(left);
            left -= taken;
            taken
        };
        let filled: Vec<usize> = self.0.iter().map(fill).collect();
        let extra = |index| left / self.0.len() + usize::from(index < left % self.0.len());
        (self.0.iter().enumerate())
            .map(|(index, host)| (host.name.as_str(), filled[index] + extra(index)))
            .filter(|(_, count)| *count > 0)
            .collect()
    }
}

fn add(some: usize, more: usize) -> usize {
    (some + more).min(MAX_RANKS)
}

fn parse_line(line: &str) -> Result<Host> {
    let end = line.find(|it: char| it == ':' || it.is_whitespace());
    let (name, rest) = line.split_at(end.unwrap_or(line.len()));
    // mpirun hands the name to ssh, and on to a shell.
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
    ensure!(
        name.starts_with(|it: char| it.is_ascii_alphanumeric()) && name.chars().all(is_plain),
        "a host's name starts with a letter or digit, and has only those and . _ -"
    );
    let rest = rest.trim_start().to_ascii_lowercase();
    let named = (rest.strip_prefix("slots")).and_then(|it| it.trim_start().strip_prefix('='));
    let slots = match rest.strip_prefix(':').or(named).map(|it| it.trim().parse()) {
        None if rest.is_empty() => None,
        None => bail!("{FORMS}"),
        Some(Ok(slots @ 1..=MAX_RANKS)) => Some(slots),
        Some(Err(_)) if rest.split_whitespace().count() > 1 => bail!("{FORMS}"),
        Some(_) => bail!("the count must be from 1 to {MAX_RANKS}; {FORMS}"),
    };
    let name = name.to_owned();
    Ok(Host { name, slots })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assign(text: &str, ranks: usize) -> String {
        let machines = Machines::parse(text).unwrap();
        let counts = machines.assign(ranks).into_iter();
        let counts: Vec<_> = counts.map(|(host, n)| format!("{host}:{n}")).collect();
        counts.join(" ")
    }

    #[test]
    fn ranks_go_out_in_blocks_and_the_first_hosts_take_the_remainder() {
        assert_eq!(assign("a\nb\nc\n", 8), "a:3 b:3 c:2");
        assert_eq!(assign("a\nb\nc\n", 2), "a:1 b:1");
        assert_eq!(assign("a\nA\nb\na\n", 4), "a:2 b:2");
    }

    #[test]
    fn counts_are_filled_in_order() {
        assert_eq!(assign("a:4\nb slots=4\n", 6), "a:4 b:2");
        assert_eq!(assign("a:1\nb\na:2\n", 4), "a:3 b:1");
        assert_eq!(assign("a\na:2\nb\n", 4), "a:3 b:1");
        assert_eq!(assign("a:3\nb:1\n", 7), "a:5 b:2");
        assert_eq!(Machines::parse("a:3\nb\n").unwrap().slots(), Some(4));
        assert_eq!(Machines::parse("a\nb\n").unwrap().slots(), None);
    }

    #[test]
    fn a_file_reads_as_people_type_it() {
        let typed = "\u{feff}# lab\r\n\r\n  a.lab : 2 # fast\r\n\t10.0.0.2\u{a0}Slots = 3\rc_1 ";
        assert_eq!(assign(typed, 6), "a.lab:2 10.0.0.2:3 c_1:1");
    }

    #[test]
    fn a_bad_line_is_named_by_its_number() {
        for (line, expected) in [
            ("-oProxyCommand=x", "starts with a letter or digit"),
            ("a;reboot", "starts with a letter or digit"),
            ("$(id)", "starts with a letter or digit"),
            ("a,b", "starts with a letter or digit"),
            ("a b", "one host on a line"),
            ("a slots=2 max_slots=4", "one host on a line"),
            ("a:0", "from 1 to 1024"),
            ("a slots=many", "from 1 to 1024"),
        ] {
            let refusal = Machines::parse(&format!("good\r\n\r\n{line}\r\n")).unwrap_err();
            let refusal = format!("{refusal:#}");
            assert!(refusal.starts_with("line 3, "), "{refusal}");
            assert!(refusal.contains(expected), "{refusal}");
        }
        for (text, expected) in [("# none\n", "no host"), ("a\0\n\0", "UTF-16")] {
            let refusal = Machines::parse(text).unwrap_err().to_string();
            assert!(refusal.contains(expected), "{refusal}");
        }
    }
}
