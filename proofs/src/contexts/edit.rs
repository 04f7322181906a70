//! Edits of the kinds that passes make, without the analysis that would justify them. One may leave the module
//! ill-formed, or as it was.

use super::draft::{Line, Part, Role, Ty};
use super::generate::{Generator, PARAMETERS, annotate, pick};
use super::vocabulary::kind;

/// Makes one edit. `None` if it found nothing to edit.
pub fn edit(generator: &mut Generator) -> Option<()> {
    match generator.rng.u8(..20) {
        0..5 => change_annotation(generator),
        5 | 6 => spread_annotation(generator).or_else(|| change_annotation(generator)),
        7..10 => relocate(generator),
        10..14 => remove(generator),
        14 => insert(generator),
        15 => repeat(generator),
        16 | 17 => change_operand(generator),
        _ => inline(generator).or_else(|| relocate(generator)),
    }
}

/// The index of a random line that passes `test`; mostly one outside the helper.
fn line(generator: &mut Generator, test: impl Fn(&Line) -> bool) -> Option<usize> {
    let may_be_in_helper = generator.rng.u8(..6) == 0;
    let lines = generator.draft.lines.iter().enumerate();
    let fitting = lines.filter(|(_, line)| test(line) && (may_be_in_helper || line.function != "helper"));
    pick(&mut generator.rng, &fitting.map(|(at, _)| at).collect::<Vec<_>>())
}

fn statement(generator: &mut Generator) -> Option<usize> {
    line(generator, |line| line.role == Role::Statement)
}

/// A place for a statement of this function.
fn gap(generator: &mut Generator, function: &str) -> Option<usize> {
    line(generator, |line| line.function == function && matches!(line.role, Role::Statement | Role::Terminator))
}

/// Makes the generator's operands those that are defined above line `at`.
fn look_from(generator: &mut Generator, at: usize) {
    generator.function = generator.draft.lines[at].function;
    let earlier = generator.draft.lines[..at].iter().filter(|line| line.function == generator.function);
    let params = PARAMETERS.map(|(ty, name)| (ty, name.into()));
    generator.available = params.into_iter().chain(earlier.filter_map(|line| line.result.clone())).collect();
}

fn change_annotation(generator: &mut Generator) -> Option<()> {
    let (text, is_any_kind) = (generator.draft.to_string(), generator.rng.u8(..3) == 0);
    let mut changes = Vec::new();
    for (at, line) in generator.draft.lines.iter().enumerate() {
        for (index, part) in line.parts.iter().enumerate().filter(|_| text.contains(&format!("@{}(", line.function))) {
            if let Part::Slot(options, _) = part {
                let fitting = options.iter().filter(|option| is_any_kind || generator.kinds.contains(&kind(option)));
                changes.extend(fitting.map(|option| (at, index, *option)));
            }
        }
    }
    let (at, index, option) = pick(&mut generator.rng, &changes)?;
    let Part::Slot(_, chosen) = &mut generator.draft.lines[at].parts[index] else { return None };
    if chosen.contains(&option) {
        chosen.retain(|old| *old != option)
    } else {
        annotate(chosen, option)
    }
    Some(())
}

/// Copies or moves an annotation to another place where it may stand.
fn spread_annotation(generator: &mut Generator) -> Option<()> {
    let (text, moves) = (generator.draft.to_string(), generator.rng.bool());
    let lines = generator.draft.lines.iter_mut().filter(|line| text.contains(&format!("@{}(", line.function)));
    let parts = lines.flat_map(|line| &mut line.parts);
    let mut slots: Vec<_> = parts
        .filter_map(|part| if let Part::Slot(options, chosen) = part { Some((*options, chosen)) } else { None })
        .collect();
    generator.rng.shuffle(&mut slots);
    let (_, from) = slots.iter_mut().find(|(_, chosen)| !chosen.is_empty())?;
    let annotation = pick(&mut generator.rng, from)?;
    from.retain(|one| !moves || *one != annotation);
    generator.rng.shuffle(&mut slots);
    let (_, to) =
        slots.iter_mut().find(|(options, chosen)| options.contains(&annotation) && !chosen.contains(&annotation))?;
    annotate(to, annotation);
    Some(())
}

fn relocate(generator: &mut Generator) -> Option<()> {
    let from = statement(generator)?;
    let moved = generator.draft.lines.remove(from);
    let to = gap(generator, moved.function).unwrap_or(from);
    generator.draft.lines.insert(to, moved);
    (to != from).then_some(())
}

/// Its result gives way to an earlier value, as in forwarding or in the merging of two calls.
fn remove(generator: &mut Generator) -> Option<()> {
    let at = statement(generator)?;
    look_from(generator, at);
    let removed = generator.draft.lines.remove(at);
    if let Some((ty, name)) = &removed.result {
        let stored =
            generator.draft.lines[..at].iter().rev().filter(|line| line.result.is_none()).flat_map(|line| &line.parts);
        let stored = stored
            .filter_map(|part| if let Part::Use(own, name) = part { (own == ty).then(|| name.clone()) } else { None });
        let stored = pick(&mut generator.rng, &stored.take(2).collect::<Vec<_>>()).filter(|_| generator.rng.bool());
        let replacement = stored.unwrap_or_else(|| generator.operand(*ty));
        generator.draft.replace_uses(removed.function, name, &replacement);
    }
    Some(())
}

fn insert(generator: &mut Generator) -> Option<()> {
    let at = gap(generator, "f")?;
    look_from(generator, at);
    let rest = generator.draft.lines.split_off(at);
    generator.statement();
    generator.draft.lines.extend(rest);
    Some(())
}

/// Runs a statement again further down, where some later uses take the new result.
fn repeat(generator: &mut Generator) -> Option<()> {
    let from = statement(generator)?;
    let mut copy = Line { id: generator.fresh_id(), ..generator.draft.lines[from].clone() };
    let to = gap(generator, copy.function).filter(|&to| to > from)?;
    let above: Vec<Line> = generator.draft.lines.drain(..to).collect();
    if let Some((_, name)) = &mut copy.result {
        let old = std::mem::replace(name, format!("%v{}", copy.id));
        for part in generator.draft.lines.iter_mut().flat_map(|line| &mut line.parts) {
            if let Part::Use(_, used) = part
                && *used == old
                && generator.rng.bool()
            {
                used.clone_from(name);
            }
        }
    }
    generator.draft.lines.splice(..0, above.into_iter().chain([copy]));
    Some(())
}

fn change_operand(generator: &mut Generator) -> Option<()> {
    let is_free = |part: &Part| matches!(part, Part::Use(ty, _) if *ty != Ty::Private);
    let at = line(generator, |line| line.parts.iter().any(is_free))?;
    look_from(generator, at);
    let parts = &generator.draft.lines[at].parts;
    let index =
        pick(&mut generator.rng, &(0..parts.len()).filter(|&index| is_free(&parts[index])).collect::<Vec<_>>())?;
    let Part::Use(ty, _) = parts[index] else { return None };
    generator.draft.lines[at].parts[index] = Part::Use(ty, generator.operand(ty));
    Some(())
}

/// Puts the helper's statements in the place of a call, whatever its control flow and attributes.
fn inline(generator: &mut Generator) -> Option<()> {
    let is_call = |line: &Line| line.role == Role::Statement && line.to_string().contains("@helper");
    let at = line(generator, is_call)?;
    let call = generator.draft.lines[at].clone();
    let uses = |line: &Line| -> Vec<String> {
        line.parts
            .iter()
            .filter_map(|part| if let Part::Use(_, name) = part { Some(name.clone()) } else { None })
            .collect()
    };
    let mut names: Vec<(String, String)> =
        PARAMETERS.iter().map(|(_, name)| name.to_string()).zip(uses(&call)).collect();
    let (mut body, mut returned) = (Vec::new(), None);
    for mut line in generator.draft.lines.clone().into_iter().filter(|line| line.function == "helper") {
        (line.id, line.function) = (generator.fresh_id(), call.function);
        for part in &mut line.parts {
            if let Part::Use(_, name) = part
                && let Some((_, new)) = names.iter().find(|(old, _)| old == name)
            {
                *name = new.clone();
            }
        }
        if let Some((_, name)) = &mut line.result {
            names.push((std::mem::replace(name, format!("%v{}", line.id)), name.clone()));
        }
        match line.role {
            Role::Statement => body.push(line),
            Role::Terminator => returned = uses(&line).pop(),
            _ => {}
        }
    }
    generator.draft.lines.splice(at..=at, body);
    generator.draft.replace_uses(call.function, &call.result?.1, &returned?);
    Some(())
}
