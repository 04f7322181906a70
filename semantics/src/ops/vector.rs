//! Instructions and intrinsics that move elements: <https://llvm.org/docs/LangRef.html#vector-operations>.

use tv_parser::ir::{self, Operand, Type};
use tv_term::{Term, Terms};

use super::intrinsic::{Entry, Site, length};
use super::{derived, element_width, scalar_count};
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};

pub fn extract_element(cx: &mut dyn Step<'_>, vector: &[Scalar], index: Scalar) -> Scalar {
    let t = cx.terms();
    element_at(t, vector, index.bits).poison_if(t, bad_index(cx, index, vector.len()))
}

pub fn insert_element(cx: &mut dyn Step<'_>, vector: &[Scalar], element: Scalar, index: Scalar) -> Value {
    let t = cx.terms();
    let bad = bad_index(cx, index, vector.len());
    let update =
        |(position, &old)| Scalar::select(t, is_position(t, index.bits, position), element, old).poison_if(t, bad);
    vector.iter().enumerate().map(update).collect()
}

/// The element at `index`; the last one if there is none.
pub fn element_at(t: &Terms, vector: &[Scalar], index: Term) -> Scalar {
    let last = vector.len() - 1;
    if let Some(position) = t.as_u64(index) {
        return vector[position.min(last as u64) as usize];
    }
    (0..last).rfold(vector[last], |rest, position| {
        Scalar::select(t, is_position(t, index, position), vector[position], rest)
    })
}

fn can_hold(width: u32, number: usize) -> bool {
    width >= usize::BITS - number.leading_zeros()
}

fn is_position(t: &Terms, index: Term, position: usize) -> Term {
    let width = t.width(index);
    if can_hold(width, position) { t.eq(index, t.int(width, position as u64)) } else { Term::FALSE }
}

fn bad_index(cx: &mut dyn Step<'_>, index: Scalar, len: usize) -> Term {
    let t = cx.terms();
    let width = t.width(index.bits);
    let beyond = if can_hold(width, len) { t.uge(index.bits, t.int(width, len as u64)) } else { Term::FALSE };
    t.or(index.poison, cx.poison_when(beyond, "has an index beyond the end of the vector"))
}

/// Reads the mask from the IR, since there `undef` means poison.
pub fn shuffle(cx: &mut dyn Step<'_>, lhs: &[Scalar], rhs: &[Scalar], mask: &Operand) -> Result<Value> {
    let t = cx.terms();
    let pick = |position: usize| {
        let entry = match &mask.value {
            ir::Value::Aggregate(entries) => &entries[position].value,
            ir::Value::Splat(entry) => &entry.value,
            whole => whole,
        };
        let index = match entry {
            ir::Value::Bits(index) => *index as usize,
            ir::Value::Zero => 0,
            ir::Value::Undef | ir::Value::Poison => usize::MAX,
            _ => return Err(Unsupported("a `shufflevector` mask that is not a literal".into())),
        };
        Ok(match lhs.get(index).or_else(|| rhs.get(index - lhs.len())) {
            Some(&element) => element,
            None => Scalar { poison: Term::TRUE, ..lhs[0].map(|term| t.zero(t.width(term))) },
        })
    };
    (0..scalar_count(cx, &mask.ty)?).map(pick).collect()
}

pub fn lookup(name: &str) -> Option<Entry> {
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    let has_factor = |stem: &str| matches!(name.strip_prefix(stem).map(str::as_bytes), Some([b'2'..=b'8']));
    Some(match name {
        "vector.insert" => ("V:VWi", insert_subvector),
        "vector.extract" => ("W:Vi", extract_subvector),
        "vector.reverse" => ("V:V", |_, site| Ok(site.args[0].iter().rev().copied().collect())),
        "vector.splice" | "vector.splice.left" | "vector.splice.right" => ("V:VVi", splice),
        _ if has_factor("vector.interleave") => ("*", interleave),
        _ if has_factor("vector.deinterleave") => ("*", deinterleave),
        "vector.compress" => ("V:VBV", compress),
        "vector.extract.last.active" => ("E:VBE", last_active),
        "vector.match" => ("B:IAB", match_any),
        "matrix.transpose" => ("V:Vii", transpose),
        "cttz.elts" => ("i:Ij", trailing_zero_elements),
        "stepvector" => ("I:", step_vector),
        "get.active.lane.mask" => ("B:ii", active_lane_mask),
        "vscale" => ("i:", vscale),
        _ => return None,
    })
}

/// Where a subvector of type `part` starts, given the index at `arg`.
fn subvector_start(cx: &mut dyn Step<'_>, site: &Site, part: &Type, arg: usize) -> Result<usize> {
    let scale = if matches!(length(part), Some((_, true))) { cx.vscale() } else { 1 };
    Ok((site.immediate(arg)?.min(u32::MAX.into()) as usize).saturating_mul(scale as usize))
}

fn beyond_the_end(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    cx.poison_when(Term::TRUE, "reaches beyond the end of the vector");
    cx.poison(site.result_type())
}

fn insert_subvector(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let start = subvector_start(cx, site, site.arg_type(1), 2)?;
    let (mut result, part) = (site.args[0].clone(), &site.args[1]);
    let Some(place) = result.get_mut(start..start.saturating_add(part.len())) else { return beyond_the_end(cx, site) };
    place.copy_from_slice(part);
    Ok(result)
}

fn extract_subvector(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let start = subvector_start(cx, site, site.result_type(), 1)?;
    match site.args[0].get(start..start.saturating_add(scalar_count(cx, site.result_type())?)) {
        Some(part) => Ok(part.into()),
        None => beyond_the_end(cx, site),
    }
}

fn splice(_: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let len = site.args[0].len();
    let offset = i64::from(site.immediate(2)? as i32);
    let start = if site.name.ends_with("right") {
        len as i64 - offset
    } else if offset < 0 {
        len as i64 + offset
    } else {
        offset
    };
    let start = usize::try_from(start).ok().filter(|&start| start <= len).ok_or_else(|| site.malformed())?;
    Ok(site.args[0][start..].iter().chain(&site.args[1][..start]).copied().collect())
}

/// Checks that `parts` are as many equal vectors as the name says, and together as long as `whole`.
fn check_parts(site: &Site, whole: &Type, parts: &[&Type]) -> Result<()> {
    let joined = |part: &Type| length(part).map(|(len, scalable)| (len.saturating_mul(parts.len() as u32), scalable));
    let fits =
        |&part: &&Type| part.scalar() == whole.scalar() && joined(part).is_some_and(|all| Some(all) == length(whole));
    let well_typed = site.name.ends_with(&format!("leave{}", parts.len())) && parts.iter().all(fits);
    if well_typed { Ok(()) } else { Err(site.malformed()) }
}

fn interleave(_: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    check_parts(site, site.result_type(), &site.call.args.iter().map(|arg| &arg.ty).collect::<Vec<_>>())?;
    Ok((0..site.args[0].len()).flat_map(|position| site.args.iter().map(move |part| part[position])).collect())
}

fn deinterleave(_: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (Type::Struct(parts), [whole]) = (site.result_type(), site.args) else { return Err(site.malformed()) };
    check_parts(site, site.arg_type(0), &parts.fields.iter().collect::<Vec<_>>())?;
    Ok(columns(whole, parts.fields.len()))
}

/// Every `stride`th element from the first, then from the second, and so on.
fn columns(vector: &[Scalar], stride: usize) -> Value {
    (0..stride).flat_map(|first| vector[first..].iter().step_by(stride).copied()).collect()
}

fn transpose(_: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let rows = site.immediate(1)?;
    if rows.checked_mul(site.immediate(2)?) != Some(site.args[0].len() as u64) {
        return Err(site.malformed());
    }
    Ok(columns(&site.args[0], rows as usize))
}

/// The mask at `arg`, which must be as long as the first argument, and whether any of it is poison.
fn mask<'a>(t: &Terms, site: &'a Site, arg: usize) -> Result<(&'a [Scalar], Term)> {
    if length(site.arg_type(arg)) != length(site.arg_type(0)) {
        return Err(site.malformed());
    }
    Ok((&site.args[arg], t.any(site.args[arg].iter().map(|bit| bit.poison))))
}

fn compress(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let (mask, poison) = mask(t, site, 1)?;
    let has_undef = mask.iter().any(|lane| t.marks(lane.bits) & crate::mark::UNDEF != 0);
    cx.approximate(t.bool(has_undef), "a compression whose mask may be undef");
    let mut result = site.args[2].clone();
    let mut next = t.zero(32);
    for (index, (&element, selected)) in site.args[0].iter().zip(mask).enumerate() {
        for (position, slot) in result[..=index].iter_mut().enumerate() {
            *slot = Scalar::select(t, t.and(selected.bits, is_position(t, next, position)), element, *slot);
        }
        next = t.add(next, t.zext(selected.bits, 32));
    }
    Ok(result.iter().map(|element| element.poison_if(t, poison)).collect())
}

fn last_active(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let (mask, poison) = mask(t, site, 1)?;
    let last = (site.args[0].iter().zip(mask))
        .fold(site.args[2][0], |earlier, (&element, active)| Scalar::select(t, active.bits, element, earlier));
    Ok(Value::from_elem(last.poison_if(t, poison), 1))
}

fn match_any(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    if site.arg_type(0).scalar() != site.arg_type(1).scalar() {
        return Err(site.malformed());
    }
    let needles = &site.args[1];
    let search = |(x, active): (&Scalar, &Scalar)| {
        let found = derived(t, t.any(needles.iter().map(|needle| t.eq(needle.bits, x.bits))), needles);
        Scalar::select(t, active.bits, found.poison_if(t, x.poison), Scalar::new(Term::FALSE))
            .poison_if(t, active.poison)
    };
    Ok(site.args[0].iter().zip(&site.args[2]).map(search).collect())
}

fn trailing_zero_elements(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, vector) = (cx.terms(), &site.args[0]);
    let width = element_width(site.result_type())?;
    cx.ub_if(t.bool(!can_hold(width, vector.len())), "has a result type too narrow for the count");
    let count = (vector.iter().enumerate()).rfold(t.int(width, vector.len() as u64), |later, (position, x)| {
        t.ite(t.is_zero(x.bits), later, t.int(width, position as u64))
    });
    let all_zero = t.and(t.bool(site.immediate(1)? != 0), t.all(vector.iter().map(|x| t.is_zero(x.bits))));
    Ok(Value::from_elem(derived(t, count, vector).poison_if(t, cx.poison_when(all_zero, "is given only zeros")), 1))
}

fn step_vector(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, width) = (cx.terms(), element_width(site.result_type())?);
    Ok((0..scalar_count(cx, site.result_type())?).map(|position| Scalar::new(t.int(width, position as u64))).collect())
}

fn active_lane_mask(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let (base, limit) = (site.args[0][0], site.args[1][0]);
    let wide = t.width(base.bits).max(32) + 1;
    let active =
        |lane: usize| t.ult(t.add(t.zext(base.bits, wide), t.int(wide, lane as u64)), t.zext(limit.bits, wide));
    Ok((0..scalar_count(cx, site.result_type())?).map(|lane| derived(t, active(lane), &[base, limit])).collect())
}

fn vscale(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, width, vscale) = (cx.terms(), element_width(site.result_type())?, cx.vscale());
    let too_large = cx.poison_when(t.bool(!can_hold(width, vscale as usize)), "does not fit its type");
    Ok(Value::from_elem(Scalar::new(t.int(width, vscale.into())).poison_if(t, too_large), 1))
}
