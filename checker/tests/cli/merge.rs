//! No refutation vanishes from a log, however the logs were made and joined.

use crate::sandbox::{HARD, RIGHT, Sandbox, WRONG};

#[test]
fn two_logs_may_mean_different_files_by_one_path() {
    let sandbox = Sandbox::with(&[("a/in/p.ll", WRONG), ("b/in/p.ll", RIGHT)]);
    sandbox
        .shell("for m in a b; do (cd $m && tv batch in -o ../$m.log); done; cat a.log b.log >ab; cat b.log a.log >ba");
    for logs in ["a.log b.log", "b.log a.log", "ab", "ba"] {
        sandbox.shell(&format!("tv merge {logs} -o all --force")).exits(1).prints("1 proved, 1 refuted");
        sandbox.shell("tv merge all").exits(1).prints("1 proved, 1 refuted");
    }
}

#[test]
fn shards_may_be_joined_with_cat() {
    let sandbox = Sandbox::with(&[("in/a.ll", WRONG), ("in/b.ll", RIGHT)]);
    sandbox.shell("for i in 1 2; do tv batch in --shard $i/2 -o $i.log; done; cat 1.log 2.log >both");
    assert_eq!(sandbox.shell("tv merge both").exits(1).prints("1 proved, 1 refuted").stderr, "");
    // The first was killed as it wrote its last line.
    sandbox.shell("head -c -9 1.log | cat - 2.log >torn; tv merge torn").exits(1).complains("did not finish");
}

#[test]
fn names_may_differ_in_bytes_that_are_not_utf8() {
    let sandbox = Sandbox::with(&[("in/wrong", WRONG), ("in/right", RIGHT)]);
    sandbox.shell(r#"mv in/wrong "$(printf 'in/\350.ll')"; mv in/right "$(printf 'in/\351.ll')""#).exits(0);
    for command in ["tv batch in -o log", "tv batch in -o log", "tv merge log"] {
        sandbox.shell(command).exits(1).prints(r"in/\xe8.ll").prints("1 proved, 1 refuted");
    }
}

#[test]
fn shards_of_different_sets_of_files_are_an_error() {
    let sandbox = Sandbox::with(&[("in/b.ll", RIGHT), ("in/c.ll", WRONG)]);
    sandbox.shell("tv batch in --shard 1/2 -o 1.log").exits(0);
    sandbox.write("in/a.ll", RIGHT);
    sandbox.shell("tv batch in --shard 2/2 -o 2.log").exits(0);
    sandbox.shell("tv merge 1.log 2.log -o all").exits(2).complains("do not cover one set of files");
    sandbox.shell("tv merge all").exits(3);
    sandbox.shell("tv batch in --shard 1/2 -o 1.log; tv merge 1.log 2.log").exits(1);
}

#[test]
fn a_refutation_outlasts_a_run_over_other_files() {
    let sandbox = Sandbox::with(&[("a/p.ll", WRONG), ("b/p.ll", RIGHT)]);
    sandbox.shell("tv batch a -o log; tv batch b -o log; tv merge log").exits(1);
    sandbox.write("a/p.ll", RIGHT);
    sandbox.shell("tv batch a -o log; tv merge log").exits(0);
}

#[test]
fn the_pair_of_a_killed_worker_is_tried_again() {
    let sandbox = Sandbox::with(&[("p.ll", HARD)]);
    // The system kills the worker after a second of computing.
    let killed = "ulimit -c 0; ulimit -t 1; tv batch p.ll --timeout 600 -o log --json";
    for attempts in 1..=2 {
        assert!(sandbox.shell(killed).exits(3).each("reason")[0].contains("crashed"));
        let log = sandbox.read("log");
        assert_eq!(log.lines().filter(|line| line.contains("\"verdict\"")).count(), attempts);
    }
}
