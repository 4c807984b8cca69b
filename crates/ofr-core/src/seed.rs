//! Every random draw derives from the run's seed and its own place in the run, never from what ran before it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The seed of draw number `position` for `purpose`.
pub fn derive(seed: u64, purpose: &str, position: usize) -> u64 {
    xxh3_64_with_seed(&[purpose.as_bytes(), &(position as u64).to_le_bytes()].concat(), seed)
}

pub fn rng(seed: u64, purpose: &str, position: usize) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(derive(seed, purpose, position))
}

/// At most `at_most` of `items`, evenly spaced. Successive values of `shift` take different ones.
pub fn thin<T: Copy>(items: &[T], at_most: usize, shift: usize) -> Vec<T> {
    if items.len() <= at_most {
        return items.to_vec();
    }
    (0..at_most).map(|index| items[(index * items.len() / at_most + shift) % items.len()]).collect()
}
