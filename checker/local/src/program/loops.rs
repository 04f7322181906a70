//! Finds the loops, and numbers the pieces so that each loop is a range that starts with its header.
//!
//! A header is the end of an edge that a depth-first search finds going back, so every cycle has one, reducible or not
//! (Havlak, TOPLAS 1997).

use itertools::Itertools;

use super::{Nesting, Piece, PieceId, Stop, graph};
use crate::{Gap, Result};

const NONE: usize = usize::MAX;

/// A depth-first search from the entry.
struct Search {
    preorder: Vec<PieceId>,
    postorder: Vec<PieceId>,
    /// A piece's descendants are a range of the preorder.
    spans: Vec<std::ops::Range<usize>>,
}

impl Search {
    fn of(pieces: &[Piece]) -> Search {
        let mut search = Search { preorder: vec![0], postorder: Vec::new(), spans: vec![NONE..NONE; pieces.len()] };
        search.spans[0].start = 0;
        let mut stack = vec![(0, 0)];
        while let Some((piece, next)) = stack.pop() {
            let Some(exit) = pieces[piece].exits.get(next) else {
                search.spans[piece].end = search.preorder.len();
                search.postorder.push(piece);
                continue;
            };
            stack.push((piece, next + 1));
            if search.spans[exit.to].start == NONE {
                search.spans[exit.to].start = search.preorder.len();
                search.preorder.push(exit.to);
                stack.push((exit.to, 0));
            }
        }
        search
    }

    fn is_below(&self, ancestor: PieceId, piece: PieceId) -> bool {
        self.spans[ancestor].contains(&self.spans[piece].start)
    }
}

/// Gives the pieces that can be reached, in their order and with their nesting. `must_progress` is by block.
pub(super) fn arrange(mut pieces: Vec<Piece>, must_progress: &[bool]) -> Result<Vec<Piece>> {
    let (entries, search) = (graph::entries(&pieces), Search::of(&pieces));
    // For each piece the header of the next loop around it, and that of the outermost one found so far.
    let (mut parent, mut outermost) = (vec![NONE; pieces.len()], (0..pieces.len()).collect_vec());
    let mut is_header = vec![false; pieces.len()];
    for &header in search.preorder.iter().rev() {
        let latches = entries[header].iter().filter(|&&(from, _)| search.is_below(header, from));
        let mut pending = latches.map(|&(from, _)| from).collect_vec();
        is_header[header] = !pending.is_empty();
        while let Some(mut piece) = pending.pop() {
            while outermost[piece] != piece {
                outermost[piece] = outermost[outermost[piece]];
                piece = outermost[piece];
            }
            if piece != header && search.is_below(header, piece) {
                (parent[piece], outermost[piece]) = (header, header);
                pending.extend(entries[piece].iter().map(|&(from, _)| from));
            }
        }
    }

    let (mut members, mut pending) = (vec![Vec::new(); pieces.len()], Vec::new());
    for &piece in &search.postorder {
        members.get_mut(parent[piece]).unwrap_or(&mut pending).push(piece);
    }
    let mut order = Vec::new();
    while let Some(piece) = pending.pop() {
        order.push(piece);
        pending.append(&mut members[piece]);
    }
    let (mut numbers, mut sizes) = (vec![NONE; pieces.len()], vec![1; pieces.len()]);
    for (number, &piece) in order.iter().enumerate().rev() {
        numbers[piece] = number;
        if parent[piece] != NONE {
            sizes[parent[piece]] += sizes[piece];
        }
    }
    let mut arranged: Vec<Piece> = Vec::new();
    for (number, &old) in order.iter().enumerate() {
        let mut piece = std::mem::take(&mut pieces[old]);
        piece.exits.iter_mut().for_each(|exit| exit.to = numbers[exit.to]);
        let around = numbers.get(parent[old]).map_or_else(Nesting::default, |&header| arranged[header].nesting.clone());
        piece.nesting = Nesting {
            is_header: is_header[old],
            innermost: if is_header[old] { number..number + sizes[old] } else { around.innermost },
            cuts: None,
            // A header is the first piece of a block, and so has its number.
            must_progress: if is_header[old] { must_progress[old] } else { around.must_progress },
        };
        arranged.push(piece);
    }
    mark_cuts(&mut arranged)?;
    Ok(arranged)
}

fn mark_cuts(pieces: &mut [Piece]) -> Result<()> {
    let mut stops = vec![NONE; pieces.len()];
    for header in (0..pieces.len()).rev().filter(|&piece| pieces[piece].nesting.is_header).collect_vec() {
        let (mut stop, mut steps) = (header, 0);
        while matches!(pieces[stop].stop, Stop::Jump) {
            (stop, steps) = (if stops[stop] == NONE { pieces[stop].exits[0].to } else { stops[stop] }, steps + 1);
            if steps > pieces.len() {
                return Err(Gap::Construct("a loop with neither an exit nor an event"));
            }
        }
        stops[header] = stop;
        pieces[stop].nesting.cuts = Some(pieces[header].nesting.innermost.clone());
    }
    Ok(())
}
