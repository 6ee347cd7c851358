//! A request on stdin, its response on stdout: the `wasi:cli` command, and a native program for development.
#![cfg_attr(target_family = "wasm", no_main)]

use std::io::{self, Read, Write};

/// Tells whether the response is `ok`.
fn answer(input: impl Read, mut output: impl Write) -> io::Result<bool> {
    let mut request = Vec::new();
    // One byte over the limit is enough for the engine to refuse it.
    input.take(fairlead::INPUT_BYTES as u64 + 1).read_to_end(&mut request)?;
    let response = fairlead::call(&request);
    output.write_all(response.to_json().as_bytes())?;
    output.flush()?;
    Ok(response.ok)
}

#[cfg(not(target_family = "wasm"))]
fn main() -> io::Result<std::process::ExitCode> {
    Ok(u8::from(!answer(io::stdin(), io::stdout())?).into())
}

#[cfg(target_family = "wasm")]
mod command {
    use wasip2::cli::{stdin::get_stdin, stdout::get_stdout};

    struct Command;
    wasip2::cli::command::export!(Command);

    impl wasip2::exports::cli::run::Guest for Command {
        fn run() -> Result<(), ()> {
            super::answer(get_stdin(), get_stdout()).unwrap_or(false).then_some(()).ok_or(())
        }
    }
}
