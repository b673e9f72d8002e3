//! Leaving debuggers and IDE agents out of the JVMs that repeat rank 0's command line.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;

use super::options::{JAVA_OPTIONS_WITH_VALUE, OPTION_VARIABLES, has_prefix};

/// Parts of the names of the agents that IntelliJ IDEA, Eclipse and NetBeans add to a run.
const IDE_AGENTS: [&str; 8] = [
    "idea_rt",
    "debugger-agent",
    "captureAgent",
    "intellij",
    "javaagent-shaded",
    "org.eclipse.osgi",
    "org.eclipse.jdt",
    "netbeans",
];

/// A debugger's port, or an IDE's connection, serves one JVM only.
fn is_for_one_jvm(option: &OsStr) -> bool {
    let prefixes = [
        "-agentlib:jdwp",
        "-Xrunjdwp",
        "-Dcom.sun.management.jmxremote",
    ];
    let is_agent = has_prefix(option, "-javaagent:") || has_prefix(option, "-agentpath:");
    let text = option.to_string_lossy();
    prefixes.iter().any(|prefix| has_prefix(option, prefix))
        || is_agent && IDE_AGENTS.iter().any(|name| text.contains(name))
}

/// Filters the options of a `java` command line, and leaves the program and its arguments alone.
pub fn without_debuggers(mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let is_option =
            has_prefix(&word, "-") && !has_prefix(&word, "--module=") || has_prefix(&word, "@");
        let has_value = JAVA_OPTIONS_WITH_VALUE.iter().any(|name| word == *name);
        if !is_option {
            kept.push(word);
            kept.extend(&mut words);
        } else if has_value {
            kept.push(word);
            kept.extend(words.next());
        } else if !is_for_one_jvm(&word) {
            kept.push(word);
        }
    }
    kept
}

pub fn remove_debuggers_from_environment(command: &mut Command) {
    for name in OPTION_VARIABLES {
        if let Ok(options) = env::var(name) {
            let words = options.split(' ');
            let kept: Vec<_> = words.filter(|it| !is_for_one_jvm(it.as_ref())).collect();
            match kept.join(" ").as_str() {
                "" => command.env_remove(name),
                kept => command.env(name, kept),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_debuggers_and_ide_agents_among_the_options_are_dropped() {
        let line = "-agentlib:jdwp=x -cp lib -javaagent:/ide/idea_rt.jar=5:/ide \
                    -javaagent:weaver.jar -Xmx1g Main -agentlib:jdwp=y";
        assert_eq!(
            without_debuggers(line.split(' ').map(OsString::from)).join(OsStr::new(" ")),
            "-cp lib -javaagent:weaver.jar -Xmx1g Main -agentlib:jdwp=y"
        );
    }
}
