//! Any bytes are rejected with a message, or parse to machine functions that are lowered or named as unsupported.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match tv_parser::parse_bytes("fuzz.mir", bytes) {
        Ok(module) => {
            for name in module.machine.iter().flat_map(|machine| machine.functions.keys()) {
                if let Ok([src, tgt]) = tv_parser::mir::lower_pair([(&module, name), (&module, name)]) {
                    assert_eq!(src.function(name).unwrap().ty(), tgt.function(name).unwrap().ty());
                }
            }
        }
        Err(error) => drop(error.to_string()),
    }
});
