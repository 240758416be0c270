//! Property tests of the pure code. Those that need a browser are in tests/properties.test.mjs.

mod arguments;
mod journal;
mod paging;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::Value;

/// The same cases in every run, unless `PROPTEST_RNG_SEED` asks for others.
fn seeded() -> Config {
    let usual = Config { failure_persistence: None, ..Config::default() };
    match usual.rng_seed {
        RngSeed::Random => Config { rng_seed: RngSeed::Fixed(23151), ..usual },
        RngSeed::Fixed(_) => usual,
    }
}

/// Mostly words, with what quoting, counting and cutting tend to get wrong.
fn text(longest: usize) -> impl Strategy<Value = String> {
    let letter = prop_oneof![
        6 => prop::char::range('a', 'z'),
        3 => prop::sample::select(&[' ', ' ', '\n', '\r', '"', '\\', ',', '😀', '한', '\u{2028}']),
        1 => any::<char>(),
    ];
    prop::collection::vec(letter, 0..=longest).prop_map(String::from_iter)
}

fn json() -> impl Strategy<Value = Value> {
    let plain = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-5..300).prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text(12).prop_map(Value::from),
    ];
    plain.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text(4), inner.clone()), 0..3).prop_map(Value::from_iter),
            inner.prop_map(|value| value.to_string().into()),
        ]
    })
}
