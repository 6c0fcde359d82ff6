//! Shares work among threads, and shows its progress.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

pub struct Workers {
    pub threads: usize,
    /// Of each thread, in bytes, if the usual size is too small.
    pub stack_size: Option<usize>,
}

pub struct Progress(ProgressBar);

impl Progress {
    pub fn show(&self, current: String) {
        self.0.set_message(current);
    }
}

impl Workers {
    /// Does one task for each source, the largest first. The results are in the order of the tasks.
    pub fn run<'t, T: Sync, R: Send>(
        &self,
        tasks: &'t [T],
        source: impl Fn(&'t T) -> &'t Path + Sync,
        work: impl Fn(&T, &Progress) -> R + Sync,
    ) -> Result<Vec<R>> {
        let mut pool = ThreadPoolBuilder::new().num_threads(self.threads.max(1));
        if let Some(bytes) = self.stack_size {
            pool = pool.stack_size(bytes);
        }
        let pool = pool.build().with_context(|| format!("cannot start {} threads; see --jobs", self.threads))?;
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
        let progress = Progress(ProgressBar::new(tasks.len() as u64).with_style(style));
        let size = |task: &'t T| source(task).metadata().map_or(0, |file| file.len());
        let counted = |task: &T| {
            let result = work(task, &progress);
            progress.0.inc(1);
            result
        };
        let results = pool.install(|| largest_first(tasks, size, counted));
        progress.0.finish_and_clear();
        Ok(results)
    }
}

/// Within a task, lets the workers that have no task left help with its parts. The results are in their order.
pub fn largest_first<'t, T: Sync, R: Send>(
    parts: &'t [T],
    size: impl Fn(&'t T) -> u64,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut order: Vec<usize> = (0..parts.len()).collect();
    order.sort_by_cached_key(|&index| Reverse(size(&parts[index])));
    let mut results: Vec<_> = order.into_iter().par_bridge().map(|index| (index, work(&parts[index]))).collect();
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn the_parts_of_one_task_run_at_once_and_keep_their_order() {
        let (started, deadline) = (AtomicUsize::new(0), Instant::now() + Duration::from_secs(30));
        let meet = |&part: &u64| {
            started.fetch_add(1, Ordering::SeqCst);
            while started.load(Ordering::SeqCst) < 3 {
                assert!(Instant::now() < deadline, "the other parts did not start");
                std::thread::yield_now();
            }
            part
        };
        let workers = Workers { threads: 3, stack_size: None };
        let results = workers.run(&["a.c"], |name| name.as_ref(), |_, _| largest_first(&[1, 3, 2], |&part| part, meet));
        assert_eq!(results.unwrap(), [[1, 3, 2]]);
    }
}
