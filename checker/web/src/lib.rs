//! `tv` as WebAssembly: JSON in, JSON out. `page/worker.ts` is the other side.
//!
//! A panic or a lack of memory tells the host, and ends the instance. The page then starts another.

mod memory;

use std::cell::RefCell;

use tv::page::Event;

mod host {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Hands over an event as JSON.
        pub fn emit(text: *const u8, length: usize);
        pub fn panicked(text: *const u8, length: usize);
        pub safe fn out_of_memory() -> !;
    }
}

thread_local! {
    static JOB: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Where the host is to write a job of `length` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    memory::limit(None);
    JOB.with_borrow_mut(|job| {
        *job = vec![0; length];
        job.as_mut_ptr()
    })
}

/// Does the job that the host has written.
#[unsafe(no_mangle)]
pub extern "C" fn run() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        // SAFETY: the host only reads these bytes, before it returns.
        unsafe { host::panicked(text.as_ptr(), text.len()) }
    }));
    tv::page::serve(&String::from_utf8_lossy(&JOB.take()), &mut |event| {
        memory::limit(None);
        let text = serde_json::to_string(&event).expect("an event is plain data");
        // SAFETY: as above.
        unsafe { host::emit(text.as_ptr(), text.len()) };
        if let Event::Checking { bytes, .. } = event {
            memory::limit(bytes);
        }
    });
}
