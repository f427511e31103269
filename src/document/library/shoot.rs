//! The photos that were opened together: which of them show, which are selected, and which is current.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::bursts::Burst;
use super::catalog::{FileFacts, VariantFacts};
use super::folder::{is_pair, pair_key};
use super::{Mark, Order, Photo, PhotoId, Search};
use crate::io;

/// How a photo is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Only,
    Toggle,
    /// With all between it and the current one.
    Extend,
    /// The same, and it becomes the current one.
    ExtendAndGo,
}

#[derive(Default)]
pub struct Shoot {
    /// A photo keeps its index, even after it has gone.
    photos: Vec<Photo>,
    /// By file: the photo, and then its copies.
    indices: HashMap<PathBuf, Vec<usize>>,
    /// Marks do not sort it again, or the next photo would be another after each one.
    sorted: Vec<usize>,
    /// Those of `sorted` that show.
    shown: Vec<usize>,
    current: usize,
    anchor: usize,
    search: Search,
    order: Order,
    /// Only the sharpest frame of each burst shows.
    folds_bursts: bool,
}

impl Shoot {
    pub fn new(paths: &[PathBuf], current: usize) -> Self {
        let mut shoot = Self { current, anchor: current, ..Self::default() };
        shoot.set_files(paths);
        shoot
    }

    /// Takes a new listing. The current photo stays even if its file has gone, so that its edit can be exported.
    pub fn set_files(&mut self, paths: &[PathBuf]) {
        for (index, photo) in self.photos.iter_mut().enumerate() {
            photo.is_gone |= index != self.current && photo.id.copy == 0;
        }
        for (rank, path) in paths.iter().enumerate() {
            let main = self.index_for(&path.clone().into());
            self.photos[main].is_gone = false;
            for &index in &self.indices[path] {
                self.photos[index].rank = rank;
            }
        }
        self.pair_up();
        self.sort();
    }

    /// It is added if it is new.
    fn index_for(&mut self, id: &PhotoId) -> usize {
        if let Some(index) = self.index_of(id) {
            return index;
        }
        let mut photo = Photo::new(id.clone());
        let of_file = self.indices.entry(id.path.clone()).or_default();
        photo.rank = of_file.first().map_or(usize::MAX, |&main| self.photos[main].rank);
        of_file.push(self.photos.len());
        self.photos.push(photo);
        self.photos.len() - 1
    }

    fn index_of(&self, id: &PhotoId) -> Option<usize> {
        self.indices.get(&id.path)?.iter().copied().find(|&index| self.photos[index].id.copy == id.copy)
    }

    fn is_there(&self, index: usize) -> bool {
        let photo = &self.photos[index];
        let has_its_file = || self.indices.get(&photo.id.path).is_some_and(|of_file| !self.photos[of_file[0]].is_gone);
        !photo.is_gone && (photo.id.copy == 0 || has_its_file())
    }

    /// The RAW shows, unless only the JPEG has been worked on or is the one in hand.
    fn pair_up(&mut self) {
        let mut by_name: HashMap<_, Vec<usize>> = HashMap::new();
        let were_behind: Vec<bool> = self.photos.iter().map(|photo| photo.is_behind).collect();
        for (index, photo) in self.photos.iter_mut().enumerate() {
            photo.twin = None;
            photo.is_behind = false;
            if photo.id.copy == 0 && !photo.is_gone {
                by_name.entry(pair_key(&photo.id.path)).or_default().push(index);
            }
        }
        for alike in by_name.into_values() {
            let path = |index: usize| self.photos[index].id.path.clone();
            let Some(&raw) = alike.iter().find(|&&index| io::is_raw_name(&path(index))) else { continue };
            let Some(&jpeg) = alike.iter().find(|&&index| is_pair(&path(raw), &path(index))) else { continue };
            let is_only_touched = self.photos[jpeg].is_touched() && !self.photos[raw].is_touched();
            let shows_jpeg = self.current == jpeg || (self.current != raw && (were_behind[raw] || is_only_touched));
            let [raw_path, jpeg_path] = [raw, jpeg].map(path);
            self.photos[raw].twin = Some(jpeg_path);
            self.photos[jpeg].twin = Some(raw_path);
            self.photos[if shows_jpeg { raw } else { jpeg }].is_behind = true;
        }
    }

    /// For a shoot whose first photo was not asked for by name.
    pub fn start_with_raw(&mut self) {
        if self.current().is_some_and(|photo| !io::is_raw_name(&photo.id.path)) {
            self.switch_twin();
        }
    }

    /// Shows the other of the current photo's pair.
    pub fn switch_twin(&mut self) {
        let Some(twin) = self.current().and_then(|photo| self.index_of(&photo.twin.clone()?.into())) else { return };
        self.photos[twin].selected = self.photos[self.current].selected;
        self.photos[twin].is_behind = false;
        self.photos[self.current].is_behind = true;
        self.current = twin;
        self.anchor = twin;
        self.sort();
    }

    /// Follows files that have been renamed, moved or trashed. `None` is a place outside the shoot.
    pub fn follow_moves(&mut self, moves: &[(Option<PathBuf>, Option<PathBuf>)]) {
        for (from, to) in moves {
            let moved = from.as_ref().and_then(|from| self.indices.get(from)).cloned().unwrap_or_default();
            match to {
                Some(to) if moved.is_empty() => {
                    let index = self.index_for(&to.clone().into());
                    self.photos[index].is_gone = false;
                }
                Some(to) => {
                    // The folder's listing may have got there first.
                    for index in self.indices.insert(to.clone(), moved.clone()).unwrap_or_default() {
                        self.photos[index].is_gone = true;
                    }
                    self.indices.remove(&self.photos[moved[0]].id.path);
                    self.photos[moved[0]].is_gone = false;
                    for index in moved {
                        self.photos[index].id.path = to.clone();
                    }
                }
                None if moved.is_empty() => {}
                None => self.photos[moved[0]].is_gone = true,
            }
        }
        self.pair_up();
        self.sort();
    }

    /// Of all the files, whatever the filter.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.all().filter(|photo| photo.id.copy == 0).map(|photo| photo.id.path.clone()).collect()
    }

    /// Whatever the filter, and with both of each pair.
    pub fn all(&self) -> impl Iterator<Item = &Photo> {
        self.sorted.iter().filter(|&&index| self.is_there(index)).map(|&index| &self.photos[index])
    }

    /// Whatever the filter, and with one of each pair.
    pub fn in_front(&self) -> impl Iterator<Item = &Photo> {
        self.all().filter(|photo| !photo.is_behind)
    }

    /// The files that may go to the trash: those whose every edit is rejected, and their twin's too.
    pub fn rejected_files(&self) -> Vec<PathBuf> {
        let is_rejected = |path: &PathBuf| {
            let mut variants = self.indices.get(path).into_iter().flatten().filter(|&&index| self.is_there(index));
            variants.all(|&index| self.photos[index].marks().rejected)
        };
        let files = self.all().filter(|photo| photo.id.copy == 0);
        files
            .filter(|photo| is_rejected(&photo.id.path) && photo.twin.iter().all(is_rejected))
            .map(|photo| photo.id.path.clone())
            .collect()
    }

    /// The files of the photos that a command acts on, each once, and a pair's together.
    pub fn target_files(&self) -> Vec<Vec<PathBuf>> {
        let mut seen = HashSet::new();
        let mut groups = Vec::new();
        for PhotoId { path, .. } in self.target_ids() {
            let group = self.with_twins(&[path.into()]).into_iter().map(|id| id.path);
            groups.push(group.filter(|file| seen.insert(file.clone())).collect::<Vec<_>>());
        }
        groups.retain(|group| !group.is_empty());
        groups
    }

    pub fn get(&self, id: &PhotoId) -> Option<&Photo> {
        self.index_of(id).filter(|&index| self.is_there(index)).map(|index| &self.photos[index])
    }

    pub fn contains(&self, photo: &Path) -> bool {
        self.get(&photo.to_owned().into()).is_some()
    }

    pub fn has_several(&self) -> bool {
        self.photos.len() > 1
    }

    pub fn current(&self) -> Option<&Photo> {
        self.photos.get(self.current).filter(|_| self.is_there(self.current))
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
        self.shown.iter().position(|&index| index == self.current)
    }

    pub fn position_of(&self, id: &PhotoId) -> Option<usize> {
        self.shown().position(|photo| photo.id == *id)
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

    pub fn target_ids(&self) -> Vec<PhotoId> {
        self.targets().into_iter().map(|photo| photo.id.clone()).collect()
    }

    /// A pair is one photo, so marks go to both of its files.
    pub fn with_twins(&self, photos: &[PhotoId]) -> Vec<PhotoId> {
        let both =
            |id: &PhotoId| [Some(id.clone()), self.get(id).and_then(|photo| photo.twin.clone()).map(PhotoId::from)];
        photos.iter().flat_map(both).flatten().collect()
    }

    pub fn pick(&mut self, position: usize, pick: Pick) {
        let Some(&index) = self.shown.get(position) else { return };
        match pick {
            Pick::Only => self.select(|_| false),
            Pick::Extend | Pick::ExtendAndGo => {
                let anchor = self.shown.iter().position(|&other| other == self.anchor).unwrap_or(position);
                self.select(|other| (anchor.min(position)..=anchor.max(position)).contains(&other));
                if pick == Pick::ExtendAndGo || !self.photos[self.current].selected {
                    self.current = index;
                }
                return;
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
        self.anchor = index;
    }

    /// By position.
    pub fn select(&mut self, wanted: impl Fn(usize) -> bool) {
        for (position, &index) in self.shown.iter().enumerate() {
            self.photos[index].selected = wanted(position);
        }
    }

    pub fn search(&self) -> &Search {
        &self.search
    }

    pub fn set_search(&mut self, search: Search) {
        self.search = search;
        self.filter();
    }

    pub fn order(&self) -> Order {
        self.order
    }

    pub fn set_order(&mut self, order: Order) {
        self.order = order;
        self.sort();
    }

    fn sort(&mut self) {
        self.sorted = (0..self.photos.len()).collect();
        self.sorted.sort_by(|&a, &b| self.order.compare(&self.photos[a], &self.photos[b]));
        self.filter();
    }

    /// A current photo that no longer shows gives way to the next that does.
    fn filter(&mut self) {
        let is_folded = |photo: &Photo| self.folds_bursts && photo.burst.is_some_and(|burst| !burst.is_sharpest);
        let is_admitted = |photo: &Photo| !photo.is_behind && !is_folded(photo) && self.search.admits(photo);
        let shows: Vec<bool> =
            (0..self.photos.len()).map(|index| self.is_there(index) && is_admitted(&self.photos[index])).collect();
        for (photo, shows) in self.photos.iter_mut().zip(&shows) {
            photo.selected &= shows;
        }
        self.shown = self.sorted.iter().copied().filter(|&index| shows[index]).collect();
        let mut from_current = self.sorted.iter().skip_while(|&&index| index != self.current);
        if let Some(&next) = from_current.find(|&&index| shows[index]).or(self.shown.last())
            && next != self.current
        {
            self.current = next;
            self.anchor = next;
        }
    }

    /// Shows the mark at once. It is stored elsewhere.
    pub fn mark(&mut self, photos: &[PhotoId], mark: &Mark) {
        for id in photos {
            if let Some(index) = self.index_of(id) {
                self.photos[index].mark(mark);
            }
        }
        self.filter();
    }

    /// The files that have not been read yet.
    pub fn unread(&self) -> Vec<PathBuf> {
        self.all()
            .filter(|photo| photo.id.copy == 0 && photo.file.is_none())
            .map(|photo| photo.id.path.clone())
            .collect()
    }

    /// Takes in what has been read from the disk.
    pub fn learn(&mut self, read: Vec<(PathBuf, FileFacts, Vec<VariantFacts>)>) {
        for (path, file, variants) in read {
            let Some(main) = self.index_of(&path.clone().into()) else { continue };
            self.photos[main].file = Some(Arc::new(file));
            self.set_variants(&path, variants, false);
        }
        self.pair_up();
        self.sort();
    }

    /// Takes in what has changed in the sidecars of these files.
    pub fn follow_changes(&mut self, changed: Vec<(PathBuf, Vec<VariantFacts>)>) {
        let count = self.photos.len();
        for (path, variants) in changed {
            let Some(main) = self.index_of(&path.clone().into()) else { continue };
            if let Some(file) = &mut self.photos[main].file {
                Arc::make_mut(file).edited_at = Some(SystemTime::now());
            }
            self.set_variants(&path, variants, true);
        }
        if self.photos.len() > count { self.sort() } else { self.filter() }
    }

    fn set_variants(&mut self, path: &Path, variants: Vec<VariantFacts>, is_newest: bool) {
        let main = &self.photos[self.indices[path][0]];
        let file = main.file.clone();
        if is_newest || !main.is_changed {
            for &index in &self.indices[path][1..] {
                self.photos[index].is_gone = true;
            }
            for variant in variants {
                let index = self.index_for(&PhotoId { path: path.to_owned(), copy: variant.copy });
                let photo = &mut self.photos[index];
                photo.is_gone &= variant.copy == 0;
                photo.is_changed = is_newest;
                photo.variant = variant;
            }
        }
        for &index in &self.indices[path] {
            self.photos[index].file = file.clone();
            self.photos[index].update_tags();
        }
    }

    pub fn set_bursts(&mut self, bursts: &[(PathBuf, Burst)]) {
        let by_file: HashMap<&PathBuf, Burst> = bursts.iter().map(|(path, burst)| (path, *burst)).collect();
        for photo in self.photos.iter_mut().filter(|photo| photo.id.copy == 0) {
            photo.burst = [&photo.id.path].into_iter().chain(&photo.twin).find_map(|path| by_file.get(path)).copied();
        }
        self.filter();
    }

    pub fn folds_bursts(&self) -> bool {
        self.folds_bursts
    }

    pub fn fold_bursts(&mut self, folds: bool) {
        self.folds_bursts = folds;
        self.filter();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Show;
    use crate::io::Tags;

    /// Each has two stars from another program, and was taken before the one before it.
    fn shoot(names: &[&str], current: usize) -> Shoot {
        let paths: Vec<PathBuf> = names.iter().map(PathBuf::from).collect();
        let mut shoot = Shoot::new(&paths, current);
        let foreign = Tags { stars: Some(2), ..Tags::default() };
        let facts =
            |index: usize| FileFacts { seconds: -(index as f64), foreign: foreign.clone(), ..FileFacts::default() };
        shoot.learn(
            paths
                .into_iter()
                .enumerate()
                .map(|(index, path)| (path, facts(index), vec![VariantFacts::default()]))
                .collect(),
        );
        shoot
    }

    fn names<'a>(photos: impl IntoIterator<Item = &'a Photo>) -> String {
        photos.into_iter().map(|photo| photo.id.name()).collect::<Vec<_>>().join(" ")
    }

    fn id(name: &str) -> PhotoId {
        PathBuf::from(name).into()
    }

    #[test]
    fn commands_reach_only_what_the_filter_shows() {
        let mut shoot = shoot(&["a", "b", "c", "d"], 1);
        shoot.pick(3, Pick::Toggle);
        assert_eq!((names(shoot.targets()).as_str(), shoot.current), ("b d", 1));
        shoot.mark(&[id("b")], &Mark::Rejected(true));
        shoot.set_search(Search { show: Show::Stars(2), ..Search::default() });
        shoot.pick(0, Pick::Extend);
        assert_eq!(names(shoot.targets()), "a c");
        shoot.pick(0, Pick::Only);
        shoot.mark(&[id("a")], &Mark::Stars(0));
        assert_eq!((names(shoot.targets()).as_str(), shoot.position()), ("c", Some(0)));
        shoot.set_search(Search { show: Show::Stars(5), ..Search::default() });
        assert_eq!((names(shoot.targets()).as_str(), shoot.position()), ("", None));
    }

    #[test]
    fn a_pair_is_one_photo_and_shows_the_file_that_is_in_hand() {
        let mut shoot = shoot(&["a.JPG", "a.nef", "a.png", "b.dng", "b.jpg"], 4);
        assert_eq!(names(shoot.shown()), "a.nef a.png b.jpg");
        assert_eq!(shoot.with_twins(&[id("a.nef")]), [id("a.nef"), id("a.JPG")]);
        shoot.mark(&[id("a.nef"), id("b.dng"), id("b.jpg")], &Mark::Rejected(true));
        assert_eq!(shoot.rejected_files(), ["b.dng", "b.jpg"].map(PathBuf::from));
        shoot.switch_twin();
        shoot.set_order(Order::Taken);
        assert_eq!((names(shoot.shown()).as_str(), shoot.position()), ("b.dng a.png a.nef", Some(0)));
    }

    #[test]
    fn a_photo_keeps_its_copies_and_its_turn_through_a_rename_and_comes_back_from_the_trash() {
        let mut shoot = shoot(&["a", "b", "c"], 1);
        shoot.follow_changes(vec![(
            "b".into(),
            vec![VariantFacts::default(), VariantFacts { copy: 2, ..VariantFacts::default() }],
        )]);
        shoot.follow_moves(&[(Some("b".into()), Some("z".into()))]);
        assert_eq!((names(shoot.shown()).as_str(), shoot.position()), ("a z z (copy 2) c", Some(1)));
        shoot.follow_moves(&[(Some("z".into()), None)]);
        assert_eq!(names(shoot.targets()), "c");
        shoot.follow_moves(&[(None, Some("z".into()))]);
        shoot.set_files(&["c".into(), "n".into(), "z".into()]);
        assert_eq!(names(shoot.shown()), "c n z z (copy 2)");
    }
}
