//! The library as wasm, for the browser tests.

#![cfg(target_family = "wasm")]
