//! Tidies a program's graph, and finds which variables are live where.

use itertools::Itertools;

use super::{Action, Arg, MEMORY, Piece, PieceId, Program, Statement, Stop, Var};

/// For each piece that can be reached, the pieces and exits that lead to it.
pub(super) fn entries(pieces: &[Piece]) -> Vec<Vec<(PieceId, usize)>> {
    let mut entries = vec![Vec::new(); pieces.len()];
    let mut pending = vec![0];
    while let Some(from) = pending.pop() {
        for (number, exit) in pieces[from].exits.iter().enumerate() {
            pending.extend(entries[exit.to].is_empty().then_some(exit.to));
            entries[exit.to].push((from, number));
        }
    }
    entries
}

/// Joins each piece that is only jumped to from one place with the piece before it.
pub(super) fn concatenate(pieces: &mut [Piece]) {
    let entries = entries(pieces);
    let is_inner = entries.iter().map(|all| matches!(all[..], [(from, _)] if matches!(pieces[from].stop, Stop::Jump)));
    let is_inner = is_inner.collect_vec();
    for first in (0..pieces.len()).filter(|&piece| !is_inner[piece] && (piece == 0 || !entries[piece].is_empty())) {
        while matches!(pieces[first].stop, Stop::Jump) && is_inner[pieces[first].exits[0].to] {
            let exit = pieces[first].exits.remove(0);
            let rest = std::mem::take(&mut pieces[exit.to]);
            // The phis of a block with one way in do not read each other.
            let copy = |(dest, from)| Statement { action: Action::Copy(dest), args: [from][..].into() };
            pieces[first].statements.extend(exit.moves.into_iter().map(copy).chain(rest.statements));
            (pieces[first].stop, pieces[first].exits, pieces[first].block) = (rest.stop, rest.exits, rest.block);
        }
    }
}

/// What a piece's statements and stop write and read, in order.
fn effects(piece: &Piece) -> impl Iterator<Item = (Option<Var>, &[Arg])> {
    let stop: Vec<(Option<Var>, &[Arg])> = match &piece.stop {
        Stop::Event(event) => {
            vec![(None, &[Arg::Var(MEMORY)]), (None, &event.args), (Some(MEMORY), &[]), (event.dest, &[])]
        }
        Stop::Branch { value, .. } => vec![(None, std::slice::from_ref(value))],
        Stop::Jump | Stop::Unreachable => Vec::new(),
    };
    piece.statements.iter().map(|one| (one.dest(), &one.args[..])).chain(stop)
}

fn vars(args: &[Arg]) -> impl Iterator<Item = Var> {
    args.iter().filter_map(|arg| if let Arg::Var(var) = arg { Some(*var) } else { None })
}

pub(super) fn drop_dead_values(program: &mut Program) {
    let (mut sources, mut pending) = (vec![Vec::new(); program.variables], vec![MEMORY]);
    for piece in &program.pieces {
        let moves = piece.exits.iter().flat_map(|exit| &exit.moves);
        for (dest, args) in moves.map(|(dest, from)| (Some(*dest), std::slice::from_ref(from))).chain(effects(piece)) {
            dest.map_or(&mut pending, |dest| &mut sources[dest.0 as usize]).extend(vars(args));
        }
    }
    let mut is_needed = vec![false; program.variables];
    while let Some(Var(var)) = pending.pop() {
        is_needed[var as usize] = true;
        pending.append(&mut sources[var as usize]);
    }
    for piece in &mut program.pieces {
        piece.exits.iter_mut().for_each(|exit| exit.moves.retain(|(dest, _)| is_needed[dest.0 as usize]));
        piece.statements.retain(|one| one.dest().is_none_or(|dest| is_needed[dest.0 as usize]));
    }
}

/// Walks back from each use of each variable to where it is written.
pub(super) fn find_live(program: &mut Program) {
    const NONE: usize = usize::MAX;
    let entries = entries(&program.pieces);
    let mut uses = vec![Vec::new(); program.variables];
    let mut writers = vec![Vec::new(); program.variables];
    for (number, piece) in program.pieces.iter().enumerate() {
        let moved = piece.exits.iter().flat_map(|exit| &exit.moves).map(|(_, from)| (None, std::slice::from_ref(from)));
        for (dest, args) in effects(piece).chain(moved) {
            for var in vars(args).filter(|var| writers[var.0 as usize].last() != Some(&number)) {
                uses[var.0 as usize].push(number);
            }
            dest.into_iter().for_each(|dest| writers[dest.0 as usize].push(number));
        }
    }
    let pieces = &mut program.pieces;
    let mut writes = vec![NONE; pieces.len()];
    for (index, mut pending) in uses.into_iter().enumerate() {
        let var = Var(index as u32);
        writers[index].iter().for_each(|&piece| writes[piece] = index);
        while let Some(piece) = pending.pop() {
            if pieces[piece].live.last() != Some(&var) {
                pieces[piece].live.push(var);
                let passes = |&&(from, exit): &&(PieceId, usize)| {
                    writes[from] != index && pieces[from].exits[exit].moves.iter().all(|&(dest, _)| dest != var)
                };
                pending.extend(entries[piece].iter().filter(passes).map(|&(from, _)| from));
            }
        }
    }
}
