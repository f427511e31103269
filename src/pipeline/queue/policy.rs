//! Decides which job gets the device next, and for how long. It knows no device and reads no clock.
//!
//! A frame goes first, and earns the other jobs a slice that is a small share of its own time. Those jobs divide their
//! time by the weights of their priorities (start-time fair queueing), and run in order of arrival within a priority.

use crate::pipeline::client::JobId;

/// The longest slice. It keeps a desktop's display watchdog quiet, and is how long the first frame of a drag may wait.
pub const LONGEST_SLICE_MS: f64 = 20.0;
/// A shorter slice would be spent mostly on waiting for the driver.
const SHORTEST_SLICE_MS: f64 = 1.0;
/// What other jobs may add to a frame's time.
const SHARE_BESIDE_FRAMES: f64 = 1.0 / 8.0;
/// Slices stay short until this much other work has run with no frame between.
const HAND_AT_REST_MS: f64 = 300.0;

/// From the most urgent to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A view's first answer to new input. It is never paused.
    Frame,
    /// The exact picture that follows a draft.
    Refinement,
    /// A small answer that the user is waiting for, such as a probe or auto tone.
    Interactive,
    Export,
    /// Thumbnails, and photos that may be wanted next.
    Background,
}

impl Priority {
    const COUNT: usize = Self::Background as usize + 1;

    fn weight(self) -> f64 {
        match self {
            Self::Frame | Self::Refinement | Self::Interactive => 16.0,
            Self::Export => 2.0,
            Self::Background => 1.0,
        }
    }
}

struct Job {
    id: JobId,
    priority: Priority,
    /// False while it does something that needs no device, such as compiling.
    wants_device: bool,
}

#[derive(Default)]
pub struct Policy {
    /// In order of arrival.
    jobs: Vec<Job>,
    arrivals: u64,
    /// By priority: the time that it has had, divided by its weight.
    served: [f64; Priority::COUNT],
    /// What `served` was for the latest slice when it began. An idle priority saves up no time from before that.
    floor: f64,
    /// The time that frames owe to the other jobs. It is negative after those have had more than their share.
    owed_ms: f64,
    last_frame_ms: f64,
    /// How much more work gets short slices, if no further frame comes.
    short_slices_ms: f64,
    /// The job that needs all of the memory, so that only frames may run beside it.
    exclusive: Option<JobId>,
}

impl Policy {
    pub fn add(&mut self, priority: Priority) -> JobId {
        if priority == Priority::Refinement {
            // Refining starts only when the hand has stopped.
            self.short_slices_ms = 0.0;
        }
        self.arrivals += 1;
        let id = JobId(self.arrivals);
        self.jobs.push(Job { id, priority, wants_device: true });
        id
    }

    pub fn remove(&mut self, id: JobId) {
        self.jobs.retain(|job| job.id != id);
        if self.exclusive == Some(id) {
            self.exclusive = None;
        }
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    pub fn set_wants_device(&mut self, id: JobId, wants_device: bool) {
        if let Some(job) = self.jobs.iter_mut().find(|job| job.id == id) {
            job.wants_device = wants_device;
        }
    }

    /// Lets a job that is no longer wanted come up as soon as a frame would, so that it can end.
    pub fn hurry(&mut self, id: JobId) {
        if let Some(job) = self.jobs.iter_mut().find(|job| job.id == id) {
            job.priority = Priority::Frame;
        }
    }

    pub fn make_exclusive(&mut self, id: JobId) {
        self.exclusive = Some(id);
    }

    /// The job that should have the device now.
    pub fn next(&self) -> Option<JobId> {
        let ready = || self.jobs.iter().filter(|job| job.wants_device);
        let frame = ready().find(|job| job.priority == Priority::Frame);
        let other = ready()
            .filter(|job| job.priority != Priority::Frame && self.exclusive.is_none_or(|id| id == job.id))
            .min_by(|a, b| self.start(a.priority).total_cmp(&self.start(b.priority)).then(a.priority.cmp(&b.priority)));
        let chosen = if self.owed_ms > 0.0 { other.or(frame) } else { frame.or(other) };
        chosen.map(|job| job.id)
    }

    /// How long a job that is not a frame may run before it asks again.
    pub fn slice_ms(&self) -> f64 {
        if self.short_slices_ms > 0.0 {
            (self.last_frame_ms * SHARE_BESIDE_FRAMES).clamp(SHORTEST_SLICE_MS, LONGEST_SLICE_MS)
        } else {
            LONGEST_SLICE_MS
        }
    }

    /// Notes that a job of this priority has had the device for `ms`.
    pub fn charge(&mut self, priority: Priority, ms: f64) {
        if priority == Priority::Frame {
            // Time that nobody used is not saved up.
            self.owed_ms = self.owed_ms.min(0.0) + ms * SHARE_BESIDE_FRAMES;
            self.last_frame_ms = ms;
            self.short_slices_ms = HAND_AT_REST_MS;
        } else {
            // Nor must a job pay for having run while no frame was wanted.
            self.owed_ms = (self.owed_ms - ms).max(-LONGEST_SLICE_MS);
            self.short_slices_ms -= ms;
            self.floor = self.start(priority);
            self.served[priority as usize] = self.floor + ms / priority.weight();
        }
    }

    fn start(&self, priority: Priority) -> f64 {
        self.served[priority as usize].max(self.floor)
    }
}

#[cfg(test)]
mod tests {
    use super::Priority::*;
    use super::*;

    /// Gives out `turns` turns to jobs that never end. Returns who had each, and for how long.
    fn simulate(policy: &mut Policy, turns: usize, frame_ms: f64) -> Vec<(Priority, f64)> {
        let turn = |_| {
            let id = policy.next().unwrap();
            let priority = policy.jobs.iter().find(|job| job.id == id).unwrap().priority;
            let ms = if priority == Frame { frame_ms } else { policy.slice_ms() };
            policy.charge(priority, ms);
            (priority, ms)
        };
        (0..turns).map(turn).collect()
    }

    fn time_of(turns: &[(Priority, f64)], priority: Priority) -> f64 {
        turns.iter().filter(|turn| turn.0 == priority).map(|turn| turn.1).sum()
    }

    fn with_jobs(priorities: &[Priority]) -> Policy {
        let mut policy = Policy::default();
        for &priority in priorities {
            policy.add(priority);
        }
        policy
    }

    #[test]
    fn a_new_frame_goes_before_all_that_was_running() {
        let mut policy = with_jobs(&[Background, Export, Interactive, Refinement]);
        simulate(&mut policy, 50, 0.0);
        let frame = policy.add(Frame);
        assert_eq!(policy.next(), Some(frame));
    }

    #[test]
    fn every_job_advances_during_an_endless_drag_and_together_they_add_an_eighth() {
        for frame_ms in [0.5, 5.0, 30.0, 150.0] {
            let others = [Background, Export, Interactive, Refinement];
            let mut policy = with_jobs(&others);
            policy.add(Frame);
            let turns = simulate(&mut policy, 5000, frame_ms);
            let times = others.map(|priority| time_of(&turns, priority));
            let added = times.iter().sum::<f64>() / time_of(&turns, Frame);
            assert!(times.iter().all(|&ms| ms > 0.0) && (0.12..0.13).contains(&added), "{frame_ms}: {times:?}");
            for pair in turns.windows(2).filter(|pair| pair[0].0 != Frame) {
                assert!(pair[0].1 <= (frame_ms / 8.0).max(1.0) && pair[1].0 == Frame, "{frame_ms}: {pair:?}");
            }
        }
    }

    #[test]
    fn slices_grow_again_when_the_hand_rests() {
        let mut policy = with_jobs(&[Export]);
        policy.charge(Frame, 8.0);
        let turns = simulate(&mut policy, 400, 0.0);
        assert_eq!([turns[0].1, turns[399].1], [1.0, LONGEST_SLICE_MS]);
    }

    #[test]
    fn a_long_export_neither_starves_later_nor_is_starved_by_a_latecomer() {
        let mut policy = with_jobs(&[Export]);
        simulate(&mut policy, 1000, 0.0);
        policy.add(Background);
        let turns = simulate(&mut policy, 30, 0.0);
        assert_eq!([time_of(&turns, Export), time_of(&turns, Background)], [400.0, 200.0]);
        policy.add(Frame);
        let turns = simulate(&mut policy, 30, 16.0);
        assert!(time_of(&turns, Export) > 0.0);
    }

    #[test]
    fn within_a_priority_the_oldest_job_that_wants_the_device_runs() {
        let mut policy = Policy::default();
        let [first, second] = [Export, Export].map(|priority| policy.add(priority));
        simulate(&mut policy, 3, 0.0);
        assert_eq!(policy.next(), Some(first));
        policy.set_wants_device(first, false);
        assert_eq!(policy.next(), Some(second));
        policy.remove(second);
        assert_eq!(policy.next(), None);
    }

    #[test]
    fn only_frames_run_beside_a_job_that_needs_all_the_memory() {
        let mut policy = with_jobs(&[Frame, Interactive]);
        let export = policy.add(Export);
        policy.make_exclusive(export);
        let turns = simulate(&mut policy, 100, 10.0);
        assert_eq!([Frame, Interactive, Export].map(|priority| time_of(&turns, priority) > 0.0), [true, false, true]);
        policy.remove(export);
        assert!(time_of(&simulate(&mut policy, 100, 10.0), Interactive) > 0.0);
    }
}
