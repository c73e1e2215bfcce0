//! Which old part each new part of a list or an object stands for.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use bt_core::json::{Json, JsonKind, Member};

/// How many unpaired old parts are weighed for each changed new one.
const MOST_CANDIDATES: usize = 32;

/// An item of a list, or a member of an object.
#[derive(Clone, Copy)]
pub(super) struct Part<'j> {
    member: Option<&'j Member>,
    pub value: &'j Json,
}

impl<'j> Part<'j> {
    pub fn key(&self) -> Option<&'j str> {
        self.member.map(|member| member.key.as_str())
    }

    pub fn start(&self) -> usize {
        self.member.map_or(self.value.span, |member| member.key_span).start()
    }
}

pub(super) fn parts(json: &Json) -> Vec<Part<'_>> {
    match &json.kind {
        JsonKind::List(items) => items.iter().map(|value| Part { member: None, value }).collect(),
        JsonKind::Object(members) => members
            .iter()
            .map(|member| Part { member: Some(member), value: &member.value })
            .collect(),
        _ => Vec::new(),
    }
}

/// Equality as a browser leaves it: `1.0` is `1`, and members may have changed their order.
pub(crate) fn is_same(a: &Json, b: &Json) -> bool {
    match (&a.kind, &b.kind) {
        (JsonKind::Number(a), JsonKind::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (JsonKind::List(a), JsonKind::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (JsonKind::Object(left), JsonKind::Object(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(left, right)| {
                    let other =
                        if left.key == right.key { Some(&right.value) } else { b.get(&left.key) };
                    other.is_some_and(|other| is_same(&left.value, other))
                })
        }
        (a, b) => a == b,
    }
}

/// Equal for values that [`is_same`] takes as equal.
pub(super) fn fingerprint(json: &Json) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    match &json.kind {
        JsonKind::Null => 0,
        JsonKind::Bool(flag) => hash(flag),
        JsonKind::Number(number) => hash(number.as_f64().map(|number| (number + 0.0).to_bits())),
        JsonKind::Text(text) => hash(text),
        JsonKind::List(items) => items.iter().fold(1, |all, item| hash((all, fingerprint(item)))),
        JsonKind::Object(members) => {
            members.iter().fold(2, |all, m| all.wrapping_add(hash((&m.key, fingerprint(&m.value)))))
        }
    }
}

/// Whether one can be patched into the other, part by part.
pub(super) fn are_alike(old: &Json, new: &Json) -> bool {
    let both = |is_kind: fn(&Json) -> bool| {
        is_kind(old) && is_kind(new) && !old.is_blank() && !new.is_blank()
    };
    both(|json| json.as_list().is_some()) || both(|json| json.as_object().is_some())
}

/// Whether `new` is a node that was put around `old`.
pub(super) fn wraps(new: &Json, old: &Json) -> bool {
    new.get("children")
        .and_then(Json::as_list)
        .is_some_and(|children| children.iter().any(|child| is_same(child, old)))
}

/// The new parts in the order to write them, each with the index of its old part.
pub(super) fn pair<'n>(old: &[Part], new: Vec<Part<'n>>) -> Vec<(Part<'n>, Option<usize>)> {
    let is_object = old.iter().any(|part| part.member.is_some());
    let mut paired = if is_object { by_key(old, &new) } else { by_content(old, &new) };

    let mut is_free = vec![true; old.len()];
    paired.iter().flatten().for_each(|&at| is_free[at] = false);
    let mut free: Vec<_> = (0..old.len()).filter(|&at| is_free[at]).collect();
    for (part, slot) in new.iter().zip(&mut paired).filter(|(_, slot)| slot.is_none()) {
        let likeness = |at: usize| {
            // A member with another key and the same value was renamed.
            if is_object {
                is_same(old[at].value, part.value).into()
            } else {
                likeness(old[at].value, part.value)
            }
        };
        let scored = free
            .iter()
            .take(MOST_CANDIDATES)
            .enumerate()
            .map(|(index, &at)| (likeness(at), Reverse(index)));
        *slot = scored
            .max()
            .filter(|(score, _)| *score > 0)
            .map(|(_, Reverse(index))| free.remove(index));
    }

    let mut ordered: Vec<_> = new.into_iter().zip(paired).collect();
    if is_object {
        // Members keep their old order, and a new one follows the one that it follows in `new`.
        let mut last = None;
        let mut ranked: Vec<_> = (ordered.into_iter())
            .map(|(part, at)| {
                last = at.or(last);
                (last, (part, at))
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ordered = ranked.into_iter().map(|(_, entry)| entry).collect();
    }
    ordered
}

fn by_key(old: &[Part], new: &[Part]) -> Vec<Option<usize>> {
    let places: HashMap<_, _> = old.iter().enumerate().map(|(at, part)| (part.key(), at)).collect();
    new.iter().map(|part| places.get(&part.key()).copied()).collect()
}

/// Pairs unchanged items. Of equal ones, those at the two ends stay where they are.
fn by_content(old: &[Part], new: &[Part]) -> Vec<Option<usize>> {
    let same = |(a, b): &(&Part, &Part)| is_same(a.value, b.value);
    let front = old.iter().zip(new).take_while(same).count();
    let back = old[front..].iter().rev().zip(new[front..].iter().rev()).take_while(same).count();
    let mut middle = HashMap::<_, VecDeque<_>>::new();
    for (at, part) in old.iter().enumerate().take(old.len() - back).skip(front) {
        middle.entry(fingerprint(part.value)).or_default().push_back(at);
    }
    let found = new[front..new.len() - back]
        .iter()
        .map(|part| middle.get_mut(&fingerprint(part.value))?.pop_front());
    (0..front).map(Some).chain(found).chain((old.len() - back..old.len()).map(Some)).collect()
}

fn likeness(old: &Json, new: &Json) -> usize {
    if wraps(new, old) || wraps(old, new) {
        return usize::MAX;
    }
    let Some(members) = old.as_object() else { return new.as_object().is_none().into() };
    members
        .iter()
        .filter(|old| new.get(&old.key).is_some_and(|new| is_same(&old.value, new)))
        .count()
}
