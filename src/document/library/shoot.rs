//! The photos that were opened together: which of them show, which are selected, and which is current.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::recipe::Marks;

/// A filter by marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    All,
    Kept,
    Unmarked,
    /// At least so many, and not rejected.
    Stars(u8),
    Rejected,
}

impl Show {
    pub fn admits(self, marks: Marks) -> bool {
        match self {
            Self::All => true,
            Self::Kept => !marks.rejected,
            Self::Unmarked => marks == Marks::default(),
            Self::Stars(least) => marks.stars >= least && !marks.rejected,
            Self::Rejected => marks.rejected,
        }
    }
}

/// How a photo is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Only,
    Toggle,
    /// With all between it and where the selection began.
    Extend,
}

pub struct Photo {
    pub path: PathBuf,
    /// `None` until its sidecar has been read.
    marks: Option<Marks>,
    pub selected: bool,
}

impl Photo {
    pub fn marks(&self) -> Marks {
        self.marks.unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Shoot {
    photos: Vec<Photo>,
    indices: HashMap<PathBuf, usize>,
    /// The indices that the filter admits, in order.
    shown: Vec<usize>,
    current: usize,
    anchor: usize,
    show: Show,
}

impl Shoot {
    pub fn new(paths: Vec<PathBuf>, current: usize) -> Self {
        Self {
            indices: paths.iter().cloned().zip(0..).collect(),
            shown: (0..paths.len()).collect(),
            photos: paths.into_iter().map(|path| Photo { path, marks: None, selected: false }).collect(),
            current,
            anchor: current,
            show: Show::All,
        }
    }

    /// Of all the photos, whatever the filter.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.photos.iter().map(|photo| photo.path.clone()).collect()
    }

    pub fn contains(&self, photo: &Path) -> bool {
        self.indices.contains_key(photo)
    }

    pub fn has_several(&self) -> bool {
        self.photos.len() > 1
    }

    pub fn current(&self) -> Option<&Photo> {
        self.photos.get(self.current)
    }

    /// The number of photos that show. Positions count among those.
    pub fn count(&self) -> usize {
        self.shown.len()
    }

    pub fn at(&self, position: usize) -> Option<&Photo> {
        self.shown.get(position).map(|&index| &self.photos[index])
    }

    /// The current photo's, unless the filter admits none.
    pub fn position(&self) -> Option<usize> {
        self.shown.binary_search(&self.current).ok()
    }

    pub fn shown(&self) -> impl Iterator<Item = &Photo> {
        self.shown.iter().map(|&index| &self.photos[index])
    }

    pub fn selected(&self) -> impl Iterator<Item = &Photo> {
        self.shown().filter(|photo| photo.selected)
    }

    /// What a command acts on: the selection, or without one the current photo.
    pub fn targets(&self) -> Vec<&Photo> {
        let selected: Vec<&Photo> = self.selected().collect();
        if selected.is_empty() { self.position().and(self.current()).into_iter().collect() } else { selected }
    }

    pub fn pick(&mut self, position: usize, pick: Pick) {
        let Some(&index) = self.shown.get(position) else { return };
        match pick {
            Pick::Only => self.select(|_| false),
            Pick::Extend => {
                let range = self.anchor.min(index)..=self.anchor.max(index);
                self.select(|other| range.contains(&other));
            }
            Pick::Toggle => {
                if self.selected().next().is_none() && index != self.current {
                    self.photos[self.current].selected = true;
                }
                self.photos[index].selected ^= true;
                // The open photo stays, as the one that the others are matched to or take their look from.
                if self.photos[self.current].selected {
                    return;
                }
            }
        }
        self.current = index;
        if pick != Pick::Extend {
            self.anchor = index;
        }
    }

    pub fn select(&mut self, wanted: impl Fn(usize) -> bool) {
        for (index, photo) in self.photos.iter_mut().enumerate() {
            photo.selected = wanted(index) && self.show.admits(photo.marks());
        }
    }

    pub fn filter(&self) -> Show {
        self.show
    }

    /// A current photo that no longer shows gives way to the next that does.
    pub fn set_filter(&mut self, show: Show) {
        self.show = show;
        for photo in &mut self.photos {
            photo.selected &= show.admits(photo.marks());
        }
        self.shown = (0..self.photos.len()).filter(|&index| show.admits(self.photos[index].marks())).collect();
        if let Err(next) = self.shown.binary_search(&self.current) {
            self.current = self.shown.get(next).or(self.shown.last()).copied().unwrap_or(self.current);
            self.anchor = self.current;
        }
    }

    pub fn set_marks<'a>(&mut self, marks: impl IntoIterator<Item = (&'a Path, Marks)>) {
        for (path, marks) in marks {
            if let Some(&index) = self.indices.get(path) {
                self.photos[index].marks = Some(marks);
            }
        }
        self.set_filter(self.show);
    }

    /// Takes what the sidecars held, in order, for the photos that have not been marked since.
    pub fn learn_marks(&mut self, found: Vec<Marks>) {
        for (photo, found) in self.photos.iter_mut().zip(found) {
            photo.marks.get_or_insert(found);
        }
        self.set_filter(self.show);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_reach_only_what_the_filter_shows() {
        let mut shoot = Shoot::new(["a", "b", "c", "d"].map(PathBuf::from).into(), 1);
        let targets =
            |shoot: &Shoot| shoot.targets().iter().map(|photo| photo.path.to_string_lossy()).collect::<String>();
        shoot.pick(3, Pick::Toggle);
        assert_eq!((targets(&shoot).as_str(), shoot.current), ("bd", 1));
        shoot.set_marks([(Path::new("b"), Marks { stars: 5, rejected: true })]);
        shoot.learn_marks(vec![Marks { stars: 2, rejected: false }; 4]);
        shoot.set_filter(Show::Stars(2));
        shoot.pick(0, Pick::Extend);
        assert_eq!(targets(&shoot), "ac");
        shoot.pick(0, Pick::Only);
        shoot.set_marks([(Path::new("a"), Marks::default())]);
        assert_eq!((targets(&shoot).as_str(), shoot.position()), ("c", Some(0)));
        shoot.set_filter(Show::Stars(5));
        assert_eq!((targets(&shoot).as_str(), shoot.position()), ("", None));
    }
}
