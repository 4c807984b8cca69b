//! A layer's gradient, Adam's step and the deltas of its inputs, in one sweep over its weights.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::activity::{Activity, WORD};
use crate::adam::{AdamStep, Moments};
use crate::apart;
use crate::matrix::{Block, LANES, Matrix, totals};

/// A dot product adds up its blocks in groups of this many. Tiles start at a group, so their width changes no bit.
const GROUP: usize = 4;

/// Runs `$body` for each `$block` of a tile. As one loop it would not be unrolled, and the tile would leave the
/// registers.
macro_rules! for_each_block {
    ($block:ident < $width:ident, $body:block) => {
        for_each_block!($block < $width, $body, 0 1 2 3)
    };
    ($block:ident < $width:ident, $body:block, $($group:literal)*) => {
        $(for $block in (GROUP * $group..$width).take(GROUP) $body)*
    };
}

pub struct Backward<'a> {
    pub inputs: &'a mut Activity,
    /// The inputs whose weights take the step, beside the constant.
    pub n_inputs: usize,
    pub deltas: &'a Matrix,
    /// The blocks of units whose weights take the step.
    pub width: usize,
    pub step: AdamStep,
    pub weights: &'a mut Matrix,
    pub moments: &'a mut Moments,
    pub dots: &'a mut Dots,
}

/// The inputs' deltas, each the dot product of a row of weights and a row of deltas, in the order of the open gates.
#[derive(Default)]
pub struct Dots {
    /// A ring of those whose lanes are yet to be added up, which is cheaper for many at once.
    waiting: Vec<[Block; LANES]>,
    finished: Vec<Block>,
}

impl Dots {
    fn begin(&mut self, n_rows: usize) {
        self.waiting.resize((n_rows + WORD).next_power_of_two() / LANES, Default::default());
        self.finished.clear();
    }

    /// Finishes the next [`WORD`] of them.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S) {
        for _ in 0..WORD / LANES {
            let lanes = &self.waiting[self.finished.len() & (self.waiting.len() - 1)];
            self.finished.push(Block(totals(simd, lanes).to_array()));
        }
    }
}

impl Backward<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(mut self, simd: S) {
        self.dots.begin(self.inputs.by_row.n_rows);
        let n_whole_tiles = (self.width - 1) / widest_tile::<S>();
        macro_rules! by_last_tile {
            ($($width:literal)*) => {
                match self.width - n_whole_tiles * widest_tile::<S>() {
                    $($width if const { $width <= widest_tile::<S>() } => {
                        apart(simd, #[inline(always)] || self.sweep::<S, $width>(simd, n_whole_tiles))
                    })*
                    _ => unreachable!(),
                }
            };
        }
        by_last_tile!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
        self.spread_dots(simd);
    }

    /// Puts each dot product in the place of its input's value.
    #[inline(always)]
    fn spread_dots<S: Simd>(&mut self, simd: S) {
        let (by_unit, gates, n_words) = (&mut self.inputs.by_unit, &self.inputs.gates, self.inputs.n_words);
        let mut dots: &[f32] = bytemuck::cast_slice(&self.dots.finished);
        for (deltas, words) in by_unit.rows_mut().zip(gates.chunks_exact(n_words)).take(self.n_inputs) {
            for (deltas, gates) in deltas.iter_mut().zip(words.iter().flat_map(|word| [word & 0xffff, word >> LANES])) {
                let is_open = mask32x16::from_bitmask(simd, gates.into());
                deltas.store(f32x16::from_slice(simd, &dots[..LANES]).expand(is_open));
                dots = &dots[gates.count_ones() as usize..];
            }
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, const LAST: usize>(&mut self, simd: S, n_whole_tiles: usize) {
        let (constant, mut n_dots) = (self.inputs.n_units(), 0);
        for place in 0..=self.n_inputs {
            let input = if place == self.n_inputs { constant } else { place };
            for tile in 0..n_whole_tiles {
                if const { widest_tile::<S>() == GROUP } {
                    self.tile::<S, GROUP>(simd, input, tile * GROUP, n_dots);
                } else {
                    self.tile::<S, { 4 * GROUP }>(simd, input, tile * 4 * GROUP, n_dots);
                }
            }
            n_dots = self.tile::<S, LAST>(simd, input, n_whole_tiles * widest_tile::<S>(), n_dots);
            while n_dots >= self.dots.finished.len() * LANES + WORD {
                self.dots.finish(simd);
            }
        }
        self.dots.finish(simd);
        // Room to load a whole vector from the last one.
        self.dots.finished.push(Block::default());
    }

    /// Works through some of one input's weights. Its dot products are numbered from `dot`; it returns the next number.
    #[inline(always)]
    fn tile<S: Simd, const WIDTH: usize>(
        &mut self,
        simd: S,
        input: usize,
        first_block: usize,
        mut dot: usize,
    ) -> usize {
        let zero = f32x16::splat(simd, 0.0);
        let (deltas, stride) = (self.deltas.blocks[first_block..].array_windows::<WIDTH>(), self.deltas.stride);
        let start = input * self.weights.stride + first_block;
        let weights = &mut self.weights.blocks[start..][..WIDTH];
        let ring = self.dots.waiting.as_flattened_mut();
        let last_place = ring.len().strict_sub(1);

        let (mut held, mut gradients) = ([zero; WIDTH], [zero; WIDTH]);
        for_each_block!(b < WIDTH, { held[b] = weights[b].load(simd) });
        for (word, (mut open, values)) in self.inputs.words_of(input).enumerate() {
            while open != 0 {
                let row = open.trailing_zeros() as usize;
                open &= open - 1;
                let deltas = deltas.clone().nth((word * WORD + row) * stride).expect("each row has deltas");
                let (value, lanes) = (f32x16::splat(simd, values[row]), &mut ring[dot & last_place]);
                let (mut sum, mut of_group) = (if first_block == 0 { zero } else { lanes.load(simd) }, zero);
                for_each_block!(b < WIDTH, {
                    let delta = deltas[b].load(simd);
                    gradients[b] = value.mul_add_precise(delta, gradients[b]);
                    of_group = if b % GROUP == 0 { delta * held[b] } else { delta.mul_add_precise(held[b], of_group) };
                    if (b + 1) % GROUP == 0 || b + 1 == WIDTH {
                        sum += of_group;
                    }
                });
                lanes.store(sum);
                dot += 1;
            }
        }

        let Moments { first, second, .. } = &mut *self.moments;
        let (first, second) = (&mut first.blocks[start..][..WIDTH], &mut second.blocks[start..][..WIDTH]);
        let step = self.step;
        for_each_block!(b < WIDTH, {
            step.advance(simd, step.direction(simd, gradients[b], &mut first[b], &mut second[b]), &mut weights[b]);
        });
        dot
    }
}

const fn widest_tile<S: Simd>() -> usize {
    if S::f32s::LEN == LANES { 4 * GROUP } else { GROUP }
}
