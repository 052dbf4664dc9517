//! The `frameloom` program.

fn main() -> std::process::ExitCode {
    frameloom::app::main()
}
