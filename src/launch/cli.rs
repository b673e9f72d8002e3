//! The command `sysvrun`: it answers a question, starts a job, or runs one rank of a cluster job.

use std::ffi::OsString;

use anyhow::Result;

use super::cluster::machines::Machines;
use super::cluster::task::Task;
use super::cluster::{launcher, mpirun, quoting, rank};
use super::options::Options;
use super::outcome::{REFUSED, rank_on_this_host};
use super::{local, request};
use crate::os::child;
use crate::os::stderr::print;

/// Carries out a command line, given without the command's name, and returns the exit status.
pub fn sysvrun(words: impl IntoIterator<Item = OsString>) -> i32 {
    let words: Vec<_> = words.into_iter().collect();
    child::keep_statuses();
    let is_quoted = quoting::is_quoted(&words);
    let words = quoting::unquote(words);
    let task = match Task::find() {
        Ok(task) => task,
        Err(error) => {
            print(&format!("sysvrun: {error:#}"));
            return REFUSED;
        }
    };
    let cluster_task = task.filter(|task| task.size > 1);
    // Quoted words must mean what they meant to the `sysvrun` that quoted them.
    let is_counted = cluster_task.is_some() && !is_quoted;
    let status = request::carry_out(words.clone(), is_counted, |options| match cluster_task {
        Some(task) => rank::run(task, &options),
        None => start(options, &words, task.is_some()),
    });
    status.unwrap_or_else(|error| {
        let who = cluster_task.map_or(String::new(), |task| rank_on_this_host(task.rank) + ": ");
        print(&format!("sysvrun: {who}{error:#}"));
        if cluster_task.is_some() {
            launcher::abort_job(REFUSED);
        }
        REFUSED
    })
}

/// Starts a whole job. A launcher's only task is one rank, unless `-np` asks for more.
fn start(mut options: Options, words: &[OsString], is_only_task: bool) -> Result<i32> {
    if is_only_task && !options.has_ranks {
        options.ranks = 1;
    }
    let is_single = is_only_task && options.ranks == 1;
    let Some(path) = (options.machines.as_ref()).filter(|_| !options.multicore && !is_single)
    else {
        return local::run(&options);
    };
    let machines = Machines::read(path)?;
    if !options.has_ranks {
        options.ranks = machines.slots().unwrap_or(options.ranks);
    }
    let counts = machines.assign(options.ranks);
    match counts.iter().all(|(host, _)| mpirun::is_this_host(host)) {
        true => local::run(&options),
        false => mpirun::run(&options, words, &counts),
    }
}
