//! Lists of thread counts.

use queens::MAX_THREADS;

use crate::cli::args;

/// In rising order, without repeats.
#[derive(Clone, Debug)]
pub struct ThreadList(pub Vec<usize>);

impl ThreadList {
    fn new(mut threads: Vec<usize>) -> ThreadList {
        threads.sort_unstable();
        threads.dedup();
        ThreadList(threads)
    }

    pub fn for_machine(physical: usize, usable: usize) -> ThreadList {
        let powers = (0..).map(|power| 1 << power).take_while(|&threads| threads <= usable);
        ThreadList::new(
            powers.chain([physical, usable]).map(|threads: usize| threads.min(MAX_THREADS)).collect(),
        )
    }
}

pub fn thread_list(text: &str) -> Result<ThreadList, String> {
    let ranges: Result<Vec<_>, _> =
        text.split(',').map(|item| args::inclusive_range(item, args::threads)).collect();
    Ok(ThreadList::new(ranges?.into_iter().flatten().collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thread_lists() {
        assert_eq!(ThreadList::for_machine(6, 12).0, [1, 2, 4, 6, 8, 12]);
        assert_eq!(thread_list("8,1..3,2").unwrap().0, [1, 2, 3, 8]);
    }
}
