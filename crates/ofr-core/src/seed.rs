//! Every random draw derives from the run's seed and its own place in the run, never from what ran before it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The seed of draw number `position` for `purpose`.
pub fn derive(seed: u64, purpose: &str, position: usize) -> u64 {
    xxh3_64_with_seed(&[purpose.as_bytes(), &(position as u64).to_le_bytes()].concat(), seed)
}

/// The generator of draw number `position` for `purpose`.
pub fn rng(seed: u64, purpose: &str, position: usize) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(derive(seed, purpose, position))
}

/// A random sample of at most `at_most` of `items`, in their order. Evenly spaced ones could fall in step with the rows.
pub fn sample<T: Copy>(items: &[T], at_most: usize, seed: u64) -> Vec<T> {
    if items.len() <= at_most {
        return items.to_vec();
    }
    let mut places = rand::seq::index::sample(&mut rng(seed, "sample", 0), items.len(), at_most).into_vec();
    places.sort_unstable();
    places.into_iter().map(|place| items[place]).collect()
}
