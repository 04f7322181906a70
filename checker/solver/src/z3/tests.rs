//! What this module takes for granted of Z3. `TV_Z3` picks the library that is put to the test.

use std::sync::mpsc::RecvTimeoutError;
use std::thread;
use std::time::{Duration, Instant};

use tv_term::{Bias, Bits, Evaluator, Term, Terms};

use super::{Worker, check, run};
use crate::Answer;
use crate::budget::Budget;
use crate::smtlib::Script;
use crate::tests::has_z3;

const PATIENCE: Duration = Duration::from_secs(120);

fn budget(time: Duration) -> Budget {
    Budget::new(Instant::now() + time, None)
}

/// That a prime of 107 bits has two factors, which no solver refutes in a test's time.
fn hard_goal(t: &Terms) -> Term {
    let [x, y] = ["x", "y"].map(|name| t.zext(t.var(name, 64, Bias::Edge, 0), 128));
    t.eq(t.mul(x, y), t.constant(Bits::from_u128(128, (1 << 107) - 1)))
}

/// The number that Z3 finds to be a third of `3 * number`.
fn third_of_triple(number: u64) -> Option<u64> {
    let t = Terms::unsimplified();
    let x = t.var("x", 16, Bias::Edge, 0);
    match check(&t, &[], &[t.eq(t.mul(x, t.int(16, 3)), t.int(16, 3 * number))], &budget(PATIENCE)) {
        Answer::Sat(model) => model.get("x", &[])?.to_u64(),
        _ => None,
    }
}

#[test]
fn a_timeout_leaves_the_next_query_unharmed() {
    if has_z3() {
        let t = Terms::new();
        let answer = check(&t, &[], &[hard_goal(&t)], &budget(Duration::from_millis(100)));
        assert!(matches!(answer, Answer::Unknown(reason) if reason == crate::Exhausted::Time.into()));
        assert_eq!(third_of_triple(5), Some(5));
    }
}

#[test]
fn a_worker_that_is_given_up_stops_and_decides_nothing() {
    if !has_z3() {
        return;
    }
    let t = Terms::new();
    let script = format!("{}(check-sat)", Script::new(&t, &[], &[hard_goal(&t)]).assertions());
    // Before it has read the query, and in the midst of the search.
    for head_start in [0, 300].map(Duration::from_millis) {
        let Worker { requests, replies, _wanted } = Worker::start().unwrap();
        requests.send(std::ffi::CString::new(script.clone()).unwrap()).unwrap();
        thread::sleep(head_start);
        drop((requests, _wanted));
        let reply = replies.recv_timeout(PATIENCE).expect("the interruption ends the search");
        assert!(!matches!(reply.trim(), "sat" | "unsat"), "{reply}");
        assert_eq!(replies.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
    }
}

#[test]
fn a_model_has_values_for_what_does_not_matter() {
    if !has_z3() {
        return;
    }
    let t = Terms::unsimplified();
    let [x, idle] = ["x", "idle"].map(|name| t.var(name, 13, Bias::Edge, 0));
    let [flag, wide] = [("flag", 1), ("wide", 200)].map(|(name, width)| t.var(name, width, Bias::Edge, 0));
    let goal = t.all([t.eq(x, t.int(13, 77)), t.eq(idle, idle), t.or(flag, t.not(flag)), t.eq(wide, wide)]);
    let Answer::Sat(model) = check(&t, &[], &[goal], &budget(PATIENCE)) else { panic!("there is a model") };
    assert_eq!(model.get("x", &[]), Some(&Bits::new(13, 77)));
    assert_eq!(["idle", "flag", "wide"].map(|name| model.get(name, &[]).map(Bits::width)), [13, 1, 200].map(Some));
    assert!(Evaluator::new(&t, &model).holds(goal));
}

#[test]
fn an_error_is_text_and_a_reset_forgets_everything() {
    if has_z3() {
        let ask = |commands: &str| run(commands.into(), &budget(PATIENCE)).unwrap();
        assert!(ask("(reset)(assert undeclared)(check-sat)").starts_with("(error"));
        assert_eq!(ask("(reset)(declare-const x Bool)(assert (and x (not x)))(check-sat)").trim(), "unsat");
        assert_eq!(third_of_triple(9), Some(9));
    }
}

#[test]
fn threads_do_not_disturb_each_other() {
    if has_z3() {
        thread::scope(|scope| {
            for first in [0, 100, 200] {
                scope.spawn(move || {
                    (first..first + 5).for_each(|number| assert_eq!(third_of_triple(number), Some(number)))
                });
            }
            let t = Terms::new();
            for _ in 0..3 {
                assert_eq!(check(&t, &[], &[hard_goal(&t)], &budget(Duration::from_millis(30))).word(), "unknown");
            }
        });
    }
}
