//! Which photos are known to overlap, and a way from one of them to all the others.

use super::Mismatch;
use super::homography::{Homography, Match};

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub map: Homography,
    pub matches: Vec<Match>,
}

/// One move along a link, to a photo that has not been reached yet.
pub struct Hop {
    pub link: usize,
    pub known: usize,
    pub new: usize,
}

/// From `root` to every photo that the links lead to. Earlier links are preferred.
pub fn spread(links: &[Link], root: usize) -> Vec<Hop> {
    let mut hops: Vec<Hop> = Vec::new();
    loop {
        let is_reached = |photo: usize| photo == root || hops.iter().any(|hop| hop.new == photo);
        let Some(link) = links.iter().position(|link| is_reached(link.from) != is_reached(link.to)) else {
            return hops;
        };
        let Link { from, to, .. } = links[link];
        hops.push(if is_reached(from) {
            Hop { link, known: from, new: to }
        } else {
            Hop { link, known: to, new: from }
        });
    }
}

pub fn are_joined(links: &[Link], a: usize, b: usize) -> bool {
    a == b || spread(links, a).iter().any(|hop| hop.new == b)
}

/// Fails unless the links join all of so many photos.
pub fn check_joined(links: &[Link], count: usize) -> Result<(), Mismatch> {
    let largest = (0..count).rev().max_by_key(|&photo| spread(links, photo).len()).unwrap_or(0);
    let apart: Vec<usize> = (0..count).filter(|&photo| !are_joined(links, largest, photo)).collect();
    if apart.is_empty() { Ok(()) } else { Err(Mismatch::Apart(apart)) }
}
