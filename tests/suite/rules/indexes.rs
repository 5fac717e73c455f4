//! The model's own containers answer as plain lists would.

use fastrand::Rng;
use reviewdb::model::path::{same_file, surely_same_file};
use reviewdb::model::{FindingId, PathIndex, Position, Records};

#[test]
fn the_index_of_paths_finds_what_comparing_each_would() {
    let mut random = Rng::with_seed(1);
    let mut path = || {
        let segments = (0..random.usize(..4)).map(|_| ["a", "b", "ab", "é"][random.usize(..4)]);
        segments.collect::<Vec<_>>().join("/")
    };
    let mut sure_ones = 0;
    for _ in 0..500 {
        let paths: Vec<String> = (0..8).map(|_| path()).collect();
        let (index, wanted) = (PathIndex::of(&paths), path());
        let mut found: Vec<_> = index.spellings(&wanted).collect();
        found.sort_unstable();
        let expected: Vec<_> = (0..8).filter(|&it| same_file(&paths[it], &wanted)).collect();
        assert_eq!(found, expected, "{wanted} in {paths:?}");
        let is_sure = paths.iter().any(|known| surely_same_file(known, &wanted));
        assert_eq!(index.surely_has(&wanted), is_sure, "{wanted} in {paths:?}");
        sure_ones += usize::from(is_sure);
    }
    assert!((100..400).contains(&sure_ones), "{sure_ones}");
}

#[test]
fn records_of_any_number_are_cut_searched_and_compared_as_a_list_is() {
    for length in [0, 1, 255, 256, 257, 512, 600] {
        for kept in [0, 1, 255, 256, 257, 512, 700] {
            let before: Records<FindingId, usize> = (0..length).collect();
            assert_eq!(before.partition_point(|&it| it < kept), kept.min(length));
            let mut after = before.clone();
            after.truncate(kept);
            assert_eq!(after, (0..kept.min(length)).collect());

            let mut after = before.clone();
            let added = after.push(9_000);
            let edited = FindingId::from(kept.min(length));
            *after.edit(edited) += 1;
            let mut expected = vec![edited.index(), added.index()];
            expected.dedup();
            let changes = after.changes_since(&before);
            assert_eq!(changes.iter().map(|it| it.id.index()).collect::<Vec<_>>(), expected);
            assert!(before.iter().copied().eq(0..length));
        }
    }
}
