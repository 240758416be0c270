//! The `pilotfish` command.

fn main() -> std::process::ExitCode {
    pilotfish::run_cli()
}
