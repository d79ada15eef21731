//! Counts what is on the shelf.

/// The sum of the counts.
pub fn total(counts: &[u32]) -> u32 {
    counts.iter().sum()
}

#[test]
fn total_adds_up() {
    assert_eq!(total(&[2, 3]), 5);
}
