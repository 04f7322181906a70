//! Any bytes are rejected with a message, or parse to IR that survives printing.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match tv_parser::parse_bytes("fuzz.ll", bytes) {
        Ok(module) if module.machine.is_none() => {
            let printed = module.to_string();
            let again = tv_parser::parse_module("printed.ll", &printed).unwrap_or_else(|e| panic!("{e}\n{printed}"));
            // The first printing may renumber values.
            assert_eq!(again.to_string(), printed);
            for function in &module.functions {
                tv_parser::verify(&module.extract(&function.name)).unwrap();
            }
        }
        Ok(_) => {}
        Err(error) => drop(error.to_string()),
    }
});
