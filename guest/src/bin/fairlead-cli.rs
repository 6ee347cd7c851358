//! A request on stdin, its response on stdout: the `wasi:cli` command, and a native program for development.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() -> std::io::Result<std::process::ExitCode> {
    Ok(u8::from(!fairlead::answer(std::io::stdin(), std::io::stdout())?).into())
}

#[cfg(target_family = "wasm")]
mod command {
    use wasip2::cli::{stdin::get_stdin, stdout::get_stdout};

    struct Command;
    wasip2::cli::command::export!(Command);

    impl wasip2::exports::cli::run::Guest for Command {
        fn run() -> Result<(), ()> {
            fairlead::answer(get_stdin(), get_stdout()).unwrap_or(false).then_some(()).ok_or(())
        }
    }
}
