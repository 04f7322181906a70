//! An empty folder to run `tv` in, and the IR that several tests share.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

pub const RIGHT: &str = "\
define i8 @src(i8 %x) {\n  %r = mul i8 %x, 4\n  ret i8 %r\n}
define i8 @tgt(i8 %x) {\n  %r = shl i8 %x, 2\n  ret i8 %r\n}\n";

/// Wrong for `%x` = 77 alone.
pub const WRONG: &str = "\
define i1 @src(i8 noundef %x) {\n  %r = icmp ult i8 %x, 77\n  ret i1 %r\n}
define i1 @tgt(i8 noundef %x) {\n  %r = icmp ule i8 %x, 77\n  ret i1 %r\n}\n";

pub const UNSUPPORTED: &str = "\
define void @src(ptr %p) {\n  %d = call i32 @llvm.eh.sjlj.setjmp(ptr %p)\n  ret void\n}
define void @tgt(ptr %p) {\n  %d = call i32 @llvm.eh.sjlj.setjmp(ptr %p)\n  unreachable\n}\ndeclare i32 @llvm.eh.sjlj.setjmp(ptr)\n";

/// Right, because the constant is the prime 2^255 - 19, which no solver shows in a moment.
pub const HARD: &str = "\
define i1 @src(i128 noundef %x, i128 noundef %y) {
  %a = zext i128 %x to i256
  %b = zext i128 %y to i256
  %p = mul i256 %a, %b
  %r = icmp eq i256 %p, 57896044618658097711785492504343953926634992332820282019728792003956564819949
  ret i1 %r
}
define i1 @tgt(i128 noundef %x, i128 noundef %y) {\n  ret i1 false\n}\n";

/// The pair with `@src_NAME` and `@tgt_NAME` for its names.
pub fn named(pair: &str, name: &str) -> String {
    pair.replace("@src", &format!("@src_{name}")).replace("@tgt", &format!("@tgt_{name}"))
}

/// The two halves of a pair, each function named `@NAME`.
pub fn halves(pair: &str, name: &str) -> (String, String) {
    let (src, tgt) = pair.split_at(pair.rfind("define").unwrap());
    (src.replace("@src", &format!("@{name}")), tgt.replace("@tgt", &format!("@{name}")))
}

pub fn have(program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        eprintln!("skipped: {program} is not installed");
    }
    found
}

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Writes a shell script that stands in for a program.
    pub fn script(&self, name: &str, body: &str) {
        // A child writes it: a file that this process has had open for writing may still be busy when it is run.
        self.write("script", &format!("#!/bin/sh\n{body}\n"));
        self.shell(&format!("install -m 755 script {name}")).exits(0);
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// A shell in this folder, with the `tv` under test first on its PATH.
    pub fn command(&self, line: &str) -> Command {
        let tv = PathBuf::from(env!("CARGO_BIN_EXE_tv"));
        let path = format!("{}:{}", tv.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.0.path()).env("PATH", path).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    pub fn shell(&self, line: &str) -> Ran {
        Ran::from(self.command(line).output().unwrap())
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Ran {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ran { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(self.stdout.contains(text), "no `{text}` in\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Ran {
        assert!(self.stderr.contains(text), "no `{text}` in\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{}{}", self.stdout, self.stderr))
    }

    /// One text field of each function in the JSON.
    #[track_caller]
    pub fn each(&self, field: &str) -> Vec<String> {
        let json = self.json();
        json["functions"].as_array().unwrap().iter().map(|it| it[field].as_str().unwrap().to_string()).collect()
    }
}
