//! The `unfray` binary.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    unfray_cli::run(std::env::args_os()).into()
}
