//! The `unfray` binary.

fn main() -> std::process::ExitCode {
    unfray_cli::run(std::env::args_os()).into()
}
