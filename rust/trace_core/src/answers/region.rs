//! Sets of real numbers, built from intervals and points.

use std::cmp::Ordering;

use crate::exact::Value;

#[derive(Clone, Debug)]
pub struct End {
    pub at: Value,
    pub closed: bool,
}

#[derive(Clone, Debug)]
pub enum Region {
    /// An end that is `None` is infinite.
    Interval(Option<End>, Option<End>),
    Union(Vec<Region>),
    Intersection(Vec<Region>),
    Complement(Box<Region>),
}

/// A place on the line: the cut at index `i` is `2i + 1`, and the gaps around it are even.
type Place = usize;

impl Region {
    pub const ALL: Region = Region::Interval(None, None);

    pub fn point(at: Value) -> Region {
        let end = End { at, closed: true };
        Region::Interval(Some(end.clone()), Some(end))
    }

    fn ends<'r>(&'r self, found: &mut Vec<&'r Value>) {
        match self {
            Region::Interval(low, high) => found.extend(low.iter().chain(high).map(|end| &end.at)),
            Region::Union(parts) | Region::Intersection(parts) => {
                parts.iter().for_each(|part| part.ends(found))
            }
            Region::Complement(inner) => inner.ends(found),
        }
    }

    /// Whether it holds `place`. `ends` gives the places of its ends, in the order of `Self::ends`.
    fn holds(&self, place: Place, ends: &mut impl Iterator<Item = Place>) -> bool {
        match self {
            Region::Interval(low, high) => {
                let mut is_inside = |end: &Option<End>, inward| {
                    end.as_ref()
                        .and_then(|end| Some((end.closed, ends.next()?)))
                        .is_none_or(|(closed, at)| {
                            place.cmp(&at) == inward || (closed && place == at)
                        })
                };
                is_inside(low, Ordering::Greater) & is_inside(high, Ordering::Less)
            }
            // Every part must take its ends, so these do not stop early.
            Region::Union(parts) => parts.iter().filter(|part| part.holds(place, ends)).count() > 0,
            Region::Intersection(parts) => {
                parts.iter().filter(|part| part.holds(place, ends)).count() == parts.len()
            }
            Region::Complement(inner) => !inner.holds(place, ends),
        }
    }

    /// Whether two regions hold the same numbers; `None` if `order` cannot sort their ends.
    pub fn equals(
        &self,
        other: &Region,
        mut order: impl FnMut(&Value, &Value) -> Option<Ordering>,
    ) -> Option<bool> {
        let mut ends = Vec::new();
        self.ends(&mut ends);
        other.ends(&mut ends);
        // The distinct ends in rising order, each with the indices of the ends that equal it.
        let mut cuts: Vec<Vec<usize>> = Vec::new();
        for (index, end) in ends.iter().enumerate() {
            let mut is_known = true;
            let found = cuts.binary_search_by(|cut| {
                order(ends[cut[0]], end).unwrap_or_else(|| {
                    is_known = false;
                    Ordering::Equal
                })
            });
            match found {
                _ if !is_known => return None,
                Ok(at) => cuts[at].push(index),
                Err(at) => cuts.insert(at, vec![index]),
            }
        }
        let mut places = vec![0; ends.len()];
        for (rank, cut) in cuts.iter().enumerate() {
            cut.iter().for_each(|&index| places[index] = 2 * rank + 1);
        }
        Some((0..=2 * cuts.len()).all(|place| {
            let mut ends = places.iter().copied();
            self.holds(place, &mut ends) == other.holds(place, &mut ends)
        }))
    }
}
