//! Loads `libz3` on first need.
//!
//! Loading it with the program would cost every run more time than most checks take. So the `z3` crate is linked
//! against the functions here, each of which passes its call on to the library. A use of the crate that needs another
//! function fails to link until that function is listed below.

use std::ffi::{c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use libloading::Library;

/// Names the library file, overriding the search.
const LIBRARY_VARIABLE: &str = "TV_Z3";

type Handle = *mut c_void;

macro_rules! forward {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $($name: unsafe extern "C" fn($($ty),*) $(-> $result)?,)*
            _library: Library,
        }

        fn open(path: &Path) -> Result<Api, libloading::Error> {
            // SAFETY: the signatures are those of Z3's C API, and the library stays open for as long as they are kept.
            unsafe {
                let library = Library::new(path)?;
                Ok(Api { $($name: *library.get(stringify!($name).as_bytes())?,)* _library: library })
            }
        }

        $(#[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $ty),*) $(-> $result)? {
            // SAFETY: the caller keeps Z3's rules.
            unsafe { (load().expect("Z3 is loaded before it is used").$name)($($arg),*) }
        })*
    };
}

forward! {
    fn Z3_mk_config() -> Handle;
    fn Z3_del_config(config: Handle);
    fn Z3_mk_context_rc(config: Handle) -> Handle;
    fn Z3_del_context(context: Handle);
    fn Z3_set_error_handler(context: Handle, handler: Handle);
    fn Z3_eval_smtlib2_string(context: Handle, commands: *const c_char) -> *const c_char;
    fn Z3_interrupt(context: Handle);
    fn Z3_get_full_version() -> *const c_char;
}

/// The library, or why there is none.
pub fn load() -> Result<&'static Api, &'static str> {
    static API: OnceLock<Result<Api, String>> = OnceLock::new();
    let load = || match env::var_os(LIBRARY_VARIABLE) {
        Some(path) => open(Path::new(&path)).map_err(|error| format!("Z3 not loaded: {error}")),
        None => candidates().iter().find_map(|path| open(path).ok()).ok_or_else(|| {
            format!("Z3 not found: install libz3, or set {LIBRARY_VARIABLE} to the path of the library")
        }),
    };
    API.get_or_init(load).as_ref().map_err(String::as_str)
}

/// Where the library may be, best first: with the executable, in its Python environment, then the system's.
fn candidates() -> Vec<PathBuf> {
    let file = PathBuf::from(libloading::library_filename("z3"));
    let mut folders = Vec::new();
    if let Some(bin) = env::current_exe().ok().as_deref().and_then(Path::parent) {
        folders.extend([bin.to_owned(), bin.join("../z3/lib"), bin.join("../lib/tv")]);
        let pythons = fs::read_dir(bin.join("../lib")).into_iter().flatten().flatten();
        let pythons = pythons.filter(|entry| entry.file_name().to_string_lossy().starts_with("python"));
        folders.extend(pythons.map(|entry| entry.path().join("site-packages/z3/lib")));
    }
    folders.iter().map(|folder| folder.join(&file)).chain([file.clone(), "libz3.so.4".into()]).collect()
}
