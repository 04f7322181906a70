//! Small structured programs for a wave of 32 lanes: as LLVM IR, and run in lockstep under a mask.

use std::fmt::Write;

/// Registers 0 and 1 start as each lane's own arguments, and register 2 as a uniform one.
pub const REGISTERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expression {
    Copy(usize),
    Constant(u32),
    Add(usize, usize),
    Xor(usize, usize),
    Count(usize),
    AtMost(usize, u32),
    Exec,
    Ballot(Test),
    ReadFirst(usize),
    /// How many lanes below this one are in the mask that a register holds.
    Below(usize),
}

/// Whether a register has any of some bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    pub register: usize,
    pub bits: u32,
    pub negated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Set(usize, Expression),
    If(Test, Vec<Statement>, Vec<Statement>),
    /// Runs its body once, and once more in the lanes that pass the test beforehand.
    Repeat(Test, Vec<Statement>),
}

#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub number: u32,
    pub registers: [u32; REGISTERS],
}

impl Test {
    fn passes(self, lane: &Lane) -> bool {
        (lane.registers[self.register] & self.bits != 0) != self.negated
    }
}

/// What each lane returns.
pub fn simulate(program: &[Statement], wave: &[Lane]) -> Vec<u32> {
    let mut wave = wave.to_vec();
    run(program, &mut wave, u32::MAX);
    wave.iter().map(|lane| lane.registers[0] ^ lane.registers[1].rotate_left(16)).collect()
}

fn run(program: &[Statement], wave: &mut [Lane], mask: u32) {
    for statement in program {
        let active: Vec<Lane> = wave.iter().copied().filter(|lane| mask >> lane.number & 1 != 0).collect();
        let ballot = |test: &Test| active.iter().filter(|lane| test.passes(lane)).map(|lane| 1 << lane.number).sum();
        match statement {
            Statement::If(test, then, otherwise) => {
                let taken = ballot(test);
                run(then, wave, taken);
                run(otherwise, wave, mask & !taken);
            }
            Statement::Repeat(test, body) => {
                let again = ballot(test);
                run(body, wave, mask);
                run(body, wave, again);
            }
            Statement::Set(to, expression) => {
                for lane in wave.iter_mut().filter(|lane| mask >> lane.number & 1 != 0) {
                    let own = lane.registers;
                    lane.registers[*to] = match *expression {
                        Expression::Copy(a) => own[a],
                        Expression::Constant(value) => value,
                        Expression::Add(a, b) => own[a].wrapping_add(own[b]),
                        Expression::Xor(a, b) => own[a] ^ own[b],
                        Expression::Count(a) => own[a].count_ones(),
                        Expression::AtMost(a, most) => own[a].min(most),
                        Expression::Exec => active.iter().map(|lane| 1 << lane.number).sum(),
                        Expression::Ballot(test) => ballot(&test),
                        Expression::ReadFirst(a) => {
                            active.iter().min_by_key(|lane| lane.number).expect("this lane is active").registers[a]
                        }
                        Expression::Below(a) => (own[a] & ((1 << lane.number) - 1)).count_ones(),
                    };
                }
            }
        }
    }
}

/// A module in which `@src` and `@tgt` are these programs.
pub fn module(src: &[Statement], tgt: &[Statement]) -> String {
    let mut text = String::from(
        "target triple = \"amdgcn-amd-amdpal\"
declare i32 @llvm.amdgcn.ballot.i32(i1)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare i32 @llvm.read_register.i32(metadata)
declare i32 @llvm.ctpop.i32(i32)
declare i32 @llvm.umin.i32(i32, i32)
declare i32 @llvm.fshl.i32(i32, i32, i32)
attributes #0 = { convergent \"target-cpu\"=\"gfx1030\" }
!0 = !{!\"exec_lo\"}
",
    );
    for (name, program) in [("src", src), ("tgt", tgt)] {
        let registers = ["%x", "%y", "%u"].map(String::from);
        let mut writer = Writer { text: String::new(), names: 0, block: "entry".into(), registers };
        writer.statements(program);
        let [low, high, _] = writer.registers.clone();
        let high = writer.value(&format!("call i32 @llvm.fshl.i32(i32 {high}, i32 {high}, i32 16)"));
        let result = writer.value(&format!("xor i32 {low}, {high}"));
        let header = format!("define amdgpu_ps i32 @{name}(i32 noundef %x, i32 noundef %y, i32 inreg noundef %u) #0");
        let _ = writeln!(text, "{header} {{\nentry:\n{}  ret i32 {result}\n}}", writer.text);
    }
    text
}

struct Writer {
    text: String,
    names: u32,
    block: String,
    registers: [String; REGISTERS],
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = format!("%{}", self.name());
        let _ = writeln!(self.text, "  {name} = {instruction}");
        name
    }

    /// Ends the current block and starts another.
    fn go(&mut self, terminator: &str, next: &str) {
        let _ = writeln!(self.text, "  {terminator}\n{next}:");
        self.block = next.into();
    }

    fn test(&mut self, Test { register, bits, negated }: Test) -> String {
        let masked = self.value(&format!("and i32 {}, {}", self.registers[register], bits as i32));
        self.value(&format!("icmp {} i32 {masked}, 0", if negated { "eq" } else { "ne" }))
    }

    fn expression(&mut self, expression: Expression) -> String {
        let r = self.registers.clone();
        let instruction = match expression {
            Expression::Copy(a) => return r[a].clone(),
            Expression::Constant(value) => return value.to_string(),
            Expression::Add(a, b) => format!("add i32 {}, {}", r[a], r[b]),
            Expression::Xor(a, b) => format!("xor i32 {}, {}", r[a], r[b]),
            Expression::Count(a) => format!("call i32 @llvm.ctpop.i32(i32 {})", r[a]),
            Expression::AtMost(a, most) => format!("call i32 @llvm.umin.i32(i32 {}, i32 {most})", r[a]),
            Expression::Exec => "call i32 @llvm.read_register.i32(metadata !0) convergent".into(),
            Expression::Ballot(test) => format!("call i32 @llvm.amdgcn.ballot.i32(i1 {})", self.test(test)),
            Expression::ReadFirst(a) => format!("call i32 @llvm.amdgcn.readfirstlane.i32(i32 {})", r[a]),
            Expression::Below(a) => format!("call i32 @llvm.amdgcn.mbcnt.lo(i32 {}, i32 0)", r[a]),
        };
        self.value(&instruction)
    }

    fn statements(&mut self, program: &[Statement]) {
        for statement in program {
            match statement {
                Statement::Set(to, expression) => self.registers[*to] = self.expression(*expression),
                Statement::If(test, then, otherwise) => self.branch(*test, then, otherwise),
                Statement::Repeat(test, body) => self.repeat(*test, body),
            }
        }
    }

    fn branch(&mut self, test: Test, then: &[Statement], otherwise: &[Statement]) {
        let (condition, before) = (self.test(test), self.registers.clone());
        let [yes, no, join] = [(); 3].map(|()| self.name());
        self.go(&format!("br i1 {condition}, label %{yes}, label %{no}"), &yes);
        self.statements(then);
        let (left, from_left) = (std::mem::replace(&mut self.registers, before), self.block.clone());
        self.go(&format!("br label %{join}"), &no);
        self.statements(otherwise);
        let (right, from_right) = (self.registers.clone(), self.block.clone());
        self.go(&format!("br label %{join}"), &join);
        self.registers = std::array::from_fn(|index| {
            self.value(&format!("phi i32 [ {}, %{from_left} ], [ {}, %{from_right} ]", left[index], right[index]))
        });
    }

    fn repeat(&mut self, test: Test, body: &[Statement]) {
        let (condition, before, from) = (self.test(test), self.registers.clone(), self.block.clone());
        let [header, latch, exit] = [(); 3].map(|()| self.name());
        self.go(&format!("br label %{header}"), &header);
        let again = self.value(&format!("phi i1 [ {condition}, %{from} ], [ false, %{latch} ]"));
        self.registers = std::array::from_fn(|index| {
            self.value(&format!("phi i32 [ {}, %{from} ], [ %{latch}.{index}, %{latch} ]", before[index]))
        });
        self.statements(body);
        self.go(&format!("br label %{latch}"), &latch);
        for (index, register) in self.registers.iter().enumerate() {
            let _ = writeln!(self.text, "  %{latch}.{index} = add i32 {register}, 0");
        }
        self.go(&format!("br i1 {again}, label %{header}, label %{exit}"), &exit);
    }
}
