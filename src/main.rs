//! `sysvrun`, the launcher.

fn main() {
    std::process::exit(sysvdev::launch::sysvrun(std::env::args_os().skip(1)));
}
