//! Waiting for futures, conditions and threads, so that tests can be synchronous and never sleep.

use std::sync::{Barrier, LazyLock};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;

/// Runs a future to its end, on a runtime that all tests share.
pub fn wait<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

/// Asks until there is an answer. The deadline only keeps a broken build from hanging, and `what`
/// completes the message "gave up waiting for".
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Like [`eventually`], for a condition that gives no value.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    eventually(what, || if condition() { Some(()) } else { None });
}

/// Runs `work` for each number below `count`, all at the same moment. The answers are in the order
/// of the numbers.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = &Barrier::new(count);
    let work = &work;
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for number in 0..count {
            threads.push(scope.spawn(move || {
                start.wait();
                work(number)
            }));
        }
        let mut answers = Vec::new();
        for thread in threads {
            answers.push(thread.join().unwrap());
        }
        answers
    })
}
