//! Shared with the wasmtime harness, so that both time a call in the same way.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const ROUNDS: usize = 9;
const TURN: Duration = Duration::from_millis(200);

/// Prints the median time of `call` on each request file that the command line names.
pub fn time_requests(host: &str, mut call: impl FnMut(&str) -> String) {
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(PathBuf::from) {
        let request = fs::read_to_string(&path).expect("`make bench-hosts` writes the requests");
        assert!(call(&request).starts_with(r#"{"ok":true"#), "{} is refused", path.display());
        let mut times = [(); ROUNDS].map(|()| {
            let (start, mut runs) = (Instant::now(), 0);
            while start.elapsed() < TURN {
                std::hint::black_box(call(&request));
                runs += 1;
            }
            start.elapsed() / runs
        });
        times.sort();
        println!("{host}, {}: {:.3?}", path.file_stem().unwrap_or_default().display(), times[ROUNDS / 2]);
    }
}
