//! Statements that involve other threads, tasks or lanes.

use super::Generator;
use super::values::Ty;

const CONVERGENT: &str = "convergent nounwind willreturn memory(none)";

impl Generator {
    pub(super) fn fence(&mut self) {
        let (scope, ordering) =
            (self.maybe(10, " syncscope(\"singlethread\")"), self.pick(&["acquire", "release", "acq_rel", "seq_cst"]));
        self.emit(format!("fence{scope} {ordering}"));
    }

    pub(super) fn read_modify_write(&mut self) {
        let (ty, bytes) = (self.word, self.word.bytes());
        let (pointer, val) = (self.pointer(bytes).val, self.operand(ty, 65));
        let operation = self.pick(&["xchg", "add", "add", "sub", "and", "or", "xor", "umax", "min"]);
        let ordering = self.pick(&["monotonic", "monotonic", "acquire", "release", "acq_rel", "seq_cst"]);
        self.define(ty, format!("atomicrmw {operation} {pointer}, {val} {ordering}, align {bytes}"));
    }

    pub(super) fn compare_exchange(&mut self) {
        let (ty, bytes) = (self.word, self.word.bytes());
        let (pointer, expected, new) = (self.pointer(bytes).val, self.operand(ty, 50), self.operand(ty, 50));
        let orderings = self.pick(&["monotonic monotonic", "acquire acquire", "release monotonic", "seq_cst seq_cst"]);
        let (pair, weak) = (self.fresh("%pair"), self.maybe(20, " weak"));
        self.emit(format!("{pair} = cmpxchg{weak} {pointer}, {expected}, {new} {orderings}, align {bytes}"));
        let (field, field_type) = self.pick(&[(0, ty), (1, Ty::Int(1))]);
        self.define(field_type, format!("extractvalue {{ {ty}, i1 }} {pair}, {field}"));
    }

    /// Spawns a task, goes on beside it, and waits for it.
    pub(super) fn fork_join(&mut self) {
        let [region, task, beside, joined] = ["%region", "task", "beside", "joined"].map(|stem| self.fresh(stem));
        let start = self.call("token", "llvm.syncregion.start", &[], "");
        self.emit(format!("{region} = {start}"));
        self.emit(format!("detach within {region}, label %{task}, label %{beside}"));

        self.start_block(&task);
        let scope = self.enter();
        self.statements(0..=1);
        let (result, output) = (self.gather(scope), self.pointer(self.word.bytes()).val);
        self.emit(format!("store {result}, {output}, align {}", self.word.bytes()));
        self.emit(format!("reattach within {region}, label %{beside}"));
        self.leave(scope);

        // The continuation mostly keeps off the task's output, since a race leaves little to check.
        self.start_block(&beside);
        let all = self.pointers.clone();
        if self.chance(85) && all.iter().any(|pointer| pointer.val.text != output.text) {
            self.pointers.retain(|pointer| pointer.val.text != output.text);
        }
        self.depth += 1;
        self.statements(0..=1);
        self.depth -= 1;
        self.pointers = all;
        self.emit(format!("sync within {region}, label %{joined}"));

        self.start_block(&joined);
        self.last_access = Some(output.text);
        self.load();
    }

    /// An operation whose result depends on the lanes that reach it together.
    pub(super) fn convergent(&mut self) {
        let ty = Ty::Int(32);
        let call = match self.rng.u32(..10) {
            0..4 => {
                let vote = self.condition(Ty::Int(1));
                self.call(ty, "llvm.amdgcn.ballot.i32", &[vote], CONVERGENT)
            }
            4..6 => {
                let val = self.variable(ty);
                self.call(ty, "llvm.amdgcn.readfirstlane", &[val], CONVERGENT)
            }
            6..9 => {
                let declaration = "declare i32 @llvm.read_register.i32(metadata) nounwind willreturn memory(read)";
                self.needs.extend([declaration.into(), "!0 = !{!\"exec_lo\"}".into()]);
                "call i32 @llvm.read_register.i32(metadata !0) convergent".into()
            }
            _ => {
                let val = self.variable(ty);
                self.call(ty, "subgroup_op", &[val], CONVERGENT)
            }
        };
        self.define(ty, call);
    }

    pub(super) fn lane_number(&mut self) {
        let call = self.call(Ty::Int(32), "llvm.amdgcn.workitem.id.x", &[], "nounwind willreturn memory(none)");
        self.define(Ty::Int(32), call);
    }
}
