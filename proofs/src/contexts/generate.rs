//! Generates a module: `@f`, perhaps a `@helper` that it calls, and declarations of unknown functions.
//!
//! Each module draws on only a few kinds of statement and of annotation, so that those meet each other (swarm testing;
//! Groce and others, ISSTA 2012).

use fastrand::Rng;

use super::draft::{Draft, Line, Part, Role, Ty};
use super::vocabulary::{DECLARATIONS, SLOTS, STATEMENTS, kind};

pub const PARAMETERS: [(Ty, &str); 4] = [(Ty::Pointer, "%p"), (Ty::Pointer, "%q"), (Ty::Byte, "%x"), (Ty::Bool, "%c")];

pub struct Generator {
    pub rng: Rng,
    pub draft: Draft,
    statements: Vec<&'static str>,
    /// The kinds of annotation in use.
    pub kinds: Vec<&'static str>,
    pub function: &'static str,
    /// The values that dominate the end of the draft.
    pub available: Vec<(Ty, String)>,
    /// The type and the operand of `ret`.
    result: &'static str,
    block: String,
    next_id: usize,
}

pub fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> Option<T> {
    (!options.is_empty()).then(|| options[rng.usize(..options.len())].clone())
}

impl Generator {
    pub fn new(mut rng: Rng) -> Generator {
        let mut statements: Vec<_> = (0..rng.usize(1..=4)).filter_map(|_| pick(&mut rng, STATEMENTS)).collect();
        statements.extend([STATEMENTS[0], STATEMENTS[2]].into_iter().filter(|_| rng.u8(..3) > 0));
        let is_used = |name: &str| {
            ["parameter", "function"].contains(&name)
                || statements.iter().any(|text| text.contains(&format!("{{{name}}}")))
        };
        let weight = |(name, options): &(&str, &[&str])| if is_used(name) { 2 + options.len() } else { 1 };
        let slots: Vec<_> = SLOTS.iter().flat_map(|slot| std::iter::repeat_n(slot.1, weight(slot))).collect();
        let kinds =
            (0..rng.usize(1..=5)).filter_map(|_| pick(&mut rng, &slots).and_then(|options| pick(&mut rng, options)));
        let (kinds, (draft, available, block)) = (kinds.map(kind).collect(), Default::default());
        Generator { rng, draft, statements, kinds, function: "", available, result: "", block, next_id: 0 }
    }

    pub fn module(&mut self) {
        for (name, template) in DECLARATIONS {
            self.function = name;
            self.emit(Role::Declaration, template);
        }
        if self.statements.iter().any(|template| template.contains("@helper")) {
            self.define("helper", "{linkage}{byte} i8", "i8 {i}");
        }
        match self.rng.u8(..6) {
            0..3 => self.define("f", "{byte} i8", "i8 {i}"),
            3 => self.define("f", "{result} ptr", "ptr {p}"),
            _ => self.define("f", " void", "void"),
        }
    }

    fn define(&mut self, name: &'static str, head: &str, result: &'static str) {
        (self.function, self.result, self.block) = (name, result, "entry".into());
        self.available = PARAMETERS.map(|(ty, name)| (ty, name.into())).into();
        let returned = |ty| if result.starts_with(ty) { "{returned}" } else { "" };
        let params = format!(
            "ptr{{parameter}}{} %p, ptr{{parameter}} %q, i8{{byte}}{} %x, i1 %c",
            returned("ptr"),
            returned("i8")
        );
        let shape = self.rng.u8(..12);
        let personality = if shape == 3 && name == "f" { " personality ptr @personality" } else { "" };
        self.emit(Role::Header, &format!("define{head} @{name}({params}){{function}}{personality} {{\nentry:"));
        self.statements(0, 2);
        match shape {
            0 | 1 => self.branches(),
            2 | 3 if name == "helper" => self.branches(),
            2 => self.repeat(),
            3 => self.invoke(),
            _ => self.statements(1, 2),
        }
        self.statements(0, 2);
        self.emit(Role::Terminator, &format!("ret {result}"));
        self.emit(Role::Fixed, "}");
    }

    fn statements(&mut self, least: usize, most: usize) {
        (0..self.rng.usize(least..=most)).for_each(|_| self.statement());
    }

    /// Appends one, unless it needs what is not there.
    pub fn statement(&mut self) {
        let Some(template) = pick(&mut self.rng, &self.statements) else { return };
        if template.contains("{l}") && !self.available.iter().any(|(ty, _)| *ty == Ty::Local) {
            self.emit(Role::Statement, "l=alloca [16 x i8], align 2");
        }
        // The helper may call itself once, since it enters that block only on true.
        let template = match (self.function == "helper" && template.contains("@helper"), &*self.block) {
            (true, "then") => template.replace("{c}", "false"),
            (true, _) => STATEMENTS[2].into(),
            (false, _) => template.into(),
        };
        template.lines().for_each(|line| self.emit(Role::Statement, line));
    }

    fn label(&mut self, name: &str) {
        self.block = name.into();
        self.emit(Role::Fixed, &format!("{name}:"));
    }

    fn branches(&mut self) {
        let outer = self.available.len();
        self.emit(Role::Terminator, "br i1 {c}, label %then, label %else");
        let mut incoming = Vec::new();
        for arm in ["then", "else"] {
            self.label(arm);
            self.statements(0, 2);
            match self.rng.u8(..if arm == "then" { 8 } else { 1 }) {
                6 => self.emit(Role::Terminator, "unreachable"),
                7 => self.emit(Role::Terminator, &format!("ret {}", self.result)),
                _ => {
                    self.emit(Role::Terminator, "br label %join");
                    incoming.push(format!("[ {{={}}}, %{arm} ]", self.operand(Ty::Byte)));
                }
            }
            self.available.truncate(outer);
        }
        self.label("join");
        self.emit(Role::Fixed, &format!("i=phi i8 {}", incoming.join(", ")));
    }

    /// A loop of at most four trips, or one that goes on while something holds.
    fn repeat(&mut self) {
        let (before, is_counted) = (self.block.clone(), self.rng.u8(..3) > 0);
        self.emit(Role::Terminator, "br label %loop");
        self.label("loop");
        self.emit(Role::Fixed, &format!("  %i = phi i8 [ 0, %{before} ], [ %next, %loop ]"));
        self.available.extend(is_counted.then(|| (Ty::Byte, "%i".into())));
        self.statements(1, 3);
        if is_counted {
            self.emit(Role::Terminator, "%next = add i8 %i, 1\n  %last = and i8 {=%x}, 3\n  %more = icmp ult i8 %i, %last\n  br i1 %more, label %loop, label %done{loop}");
        } else {
            self.emit(
                Role::Terminator,
                "%next = add i8 %i, 0\n  %more = icmp eq i8 {i}, 1\n  br i1 %more, label %loop, label %done{loop}",
            );
        }
        self.label("done");
    }

    fn invoke(&mut self) {
        let outer = self.available.len();
        self.emit(Role::Terminator, "invoke void @use(ptr{argument} {p}){function} to label %normal unwind label %pad");
        self.label("pad");
        let clause = if self.rng.bool() { "cleanup" } else { "catch ptr null" };
        self.emit(Role::Fixed, &format!("  %exception = landingpad {{ ptr, i32 }} {clause}"));
        self.statements(0, 2);
        let end =
            if clause == "cleanup" { "resume { ptr, i32 } %exception".into() } else { format!("ret {}", self.result) };
        self.emit(Role::Terminator, &end);
        self.available.truncate(outer);
        self.label("normal");
    }

    /// Mostly a recent value, and sometimes a constant.
    pub fn operand(&mut self, ty: Ty) -> String {
        let values: Vec<&String> =
            self.available.iter().filter(|(own, _)| ty.accepts(*own)).map(|(_, name)| name).collect();
        let constant = pick(&mut self.rng, ty.constants())
            .filter(|_| self.rng.u8(..5) == 0 || ty == Ty::Byte && self.rng.u8(..4) == 0);
        let latest = values.last().filter(|name| name.starts_with("%v") && self.rng.bool());
        let first = values.first().filter(|_| self.rng.u8(..4) == 0);
        let value = latest.or(first).copied().or_else(|| pick(&mut self.rng, &values));
        constant.map(String::from).or(value.cloned()).unwrap_or_else(|| "poison".into())
    }

    pub fn fresh_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    /// Appends a line. In its template, `{=NAME}` is the byte `NAME`.
    fn emit(&mut self, role: Role, template: &str) {
        let id = self.fresh_id();
        let letters = [("i", Ty::Byte), ("c", Ty::Bool), ("p", Ty::Pointer), ("l", Ty::Local), ("t", Ty::Private)];
        let ty = |letter: &str| letters.iter().find(|(own, _)| *own == letter).map(|(_, ty)| *ty);
        let typed = template.split_once('=').and_then(|(letter, rest)| Some((ty(letter)?, rest)));
        let (result, mut rest) = typed.map_or((None, template), |(ty, rest)| (Some((ty, format!("%v{id}"))), rest));
        let mut parts = Vec::new();
        while let Some(open) =
            rest.match_indices('{').map(|(at, _)| at).find(|at| !rest[at + 1..].starts_with([' ', '\n']))
            && let Some((name, after)) = rest[open + 1..].split_once('}')
        {
            parts.push(Part::Text(rest[..open].into()));
            parts.push(match (ty(name), SLOTS.iter().find(|(own, _)| *own == name), name.strip_prefix('=')) {
                (Some(ty), ..) => Part::Use(ty, self.operand(ty)),
                (_, Some((_, options)), _) => Part::Slot(options, self.annotations(options)),
                (.., Some(byte)) => Part::Use(Ty::Byte, byte.into()),
                _ => self.available.last().map_or(Part::Text(name.into()), |(ty, name)| Part::Use(*ty, name.clone())),
            });
            rest = after;
        }
        parts.push(Part::Text(rest.into()));
        self.available.extend(result.clone());
        self.draft.lines.push(Line { id, function: self.function, role, result, parts });
    }

    fn annotations(&mut self, options: &[&'static str]) -> Vec<&'static str> {
        let mut chosen = Vec::new();
        for wanted in &self.kinds {
            let fitting: Vec<_> = options.iter().copied().filter(|option| kind(option) == *wanted).collect();
            let odds = if *wanted == "noreturn" { 8 } else { 3 };
            if let Some(annotation) = pick(&mut self.rng, &fitting).filter(|_| self.rng.u8(..odds) == 0) {
                annotate(&mut chosen, annotation);
            }
        }
        chosen
    }
}

/// Adds an annotation, in place of any that it cannot stand beside.
pub fn annotate(chosen: &mut Vec<&'static str>, new: &'static str) {
    const EXCLUSIVE: [&[&str]; 3] =
        [&["readonly", "writeonly", "readnone", "writable"], &["weak", "linkonce_odr"], &["alias.scope", "noalias"]];
    let clashes = |old: &str| {
        old.contains(kind(new))
            || new.contains(kind(old))
            || EXCLUSIVE.iter().any(|set| set.contains(&kind(old)) && set.contains(&kind(new)))
    };
    chosen.retain(|old| !clashes(old));
    chosen.push(new);
}
