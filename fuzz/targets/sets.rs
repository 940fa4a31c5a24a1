//! Fuzzes Go templates and the expansion of ApplicationSets.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| synclint::fuzzing::sets(bytes));
