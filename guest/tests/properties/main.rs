//! What holds for every input. The runs are seeded; `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make them longer or other.

mod injection;
mod mutation;
mod samples;
mod secrets;
mod stability;
mod traps;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

fn config(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases },
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed },
        failure_persistence: None,
        max_shrink_iters: 200,
        ..given
    }
}

fn call(request: &Json) -> fairlead::Response {
    fairlead::call(request.to_string().as_bytes())
}

/// A document or a side of a request, with more fields.
fn with(base: &Json, more: Json) -> Json {
    let mut request = base.clone();
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}
