//! The weight gradient of a last hidden layer of ReLU units, by the method of the Four Russians.
//!
//! There a unit's delta in a row is its output weight times the row's error, or 0 where its gate is shut. Its gradient
//! is thus a sum over a subset of the rows. The 16 subset sums of every four rows are tabulated once for all units, and
//! one look-up then replaces four multiply-adds.

use fearless_simd::{f32x16, prelude::*};

use crate::matrix::{Block, LANES, Matrix};
use crate::product::Sums;

const GROUP: usize = 4;
const GROUPS_PER_BLOCK: usize = LANES / GROUP;
/// The values in one group's table.
const TABLE: usize = LANES << GROUP;
/// The values that look-ups in one block of rows could reach with any byte, so that they need no bounds check.
const REACH: usize = (GROUPS_PER_BLOCK + 2) * TABLE;
/// Blocks of inputs whose tables are kept at once, few enough to stay in the first cache.
const PANEL: usize = 3;
const RUN: usize = 8;

/// The workspace of [`GatedSums`].
#[derive(Default)]
pub struct Tables {
    /// For each block of inputs in a panel and each group of rows, the sum of each subset.
    subsets: Vec<Block>,
    /// For each unit and group of rows, where its subset starts in the table. Counted in pairs of values, the largest
    /// step that an address can be scaled by, which makes a look-up two instructions.
    places: Vec<[u8; GROUPS_PER_BLOCK]>,
}

/// `out[unit] = factors[unit] · Σ errors[row] · inputs[row]`, over the rows in which the unit's gate is open.
pub struct GatedSums<'a> {
    pub units: &'a [u32],
    pub factors: &'a [f32],
    /// For each unit and block of rows, one bit a row.
    pub gates: &'a [u16],
    pub errors: &'a [Block],
    /// Has a row for each lane of `errors`.
    pub inputs: &'a Matrix,
    pub tables: &'a mut Tables,
}

impl Sums for GatedSums<'_> {
    #[inline(never)]
    fn for_each<S: Simd>(self, simd: S, mut sink: impl FnMut(usize, usize, f32x16<S>)) {
        simd.vectorize(
            #[inline(always)]
            move || {
                let (n_blocks, width) = (self.errors.len(), self.inputs.width());
                unrolled_for!(n_blocks == 2, unrolled_for!(width == 1, self.panels(simd, n_blocks, width, &mut sink)));
            },
        );
    }
}

impl GatedSums<'_> {
    #[inline(always)]
    fn panels<S: Simd>(self, simd: S, n_blocks: usize, width: usize, sink: &mut impl FnMut(usize, usize, f32x16<S>)) {
        let Self { units, factors, gates, errors, inputs, tables: Tables { subsets, places } } = self;
        let n_groups = n_blocks * GROUPS_PER_BLOCK;
        subsets.resize(subsets.len().max((PANEL * n_groups + 2) << GROUP), Block::default());
        places.resize(gates.len(), [0; GROUPS_PER_BLOCK]);
        for (places, &gates) in places.iter_mut().zip(gates) {
            let bytes = (u32::from(gates) | u32::from(gates) << 8) & 0x00ff_00ff;
            *places = (((bytes | bytes << 4) & 0x0f0f_0f0f) * (LANES as u32 / 2)).to_le_bytes();
        }
        let (errors, places) = (bytemuck::cast_slice::<_, [f32; GROUP]>(errors), &places[..]);
        let mut run = [Block::default(); RUN * PANEL];
        for panel in 0..width.div_ceil(PANEL) {
            let columns = panel * PANEL..width.min((panel + 1) * PANEL);
            for (column, tables) in columns.clone().zip(subsets.as_chunks_mut().0.chunks_exact_mut(n_groups)) {
                for (group, (table, errors)) in tables.iter_mut().zip(errors).enumerate() {
                    tabulate(
                        simd,
                        errors,
                        &inputs.blocks[group * GROUP * inputs.stride + column..],
                        inputs.stride,
                        table,
                    );
                }
            }
            let tables: &[f32] = &bytemuck::cast_slice(subsets)[..(columns.len() * n_groups + 2) * TABLE];
            // A run of look-ups, then a run of sinks: chained unit by unit, their latencies would fill the scheduler.
            for units in units.chunks(RUN) {
                for (&unit, sums) in units.iter().zip(run.chunks_exact_mut(columns.len())) {
                    let unit = unit as usize;
                    let (places, factor) = (&places[unit * n_blocks..(unit + 1) * n_blocks], factors[unit]);
                    for (slot, out) in sums.iter_mut().enumerate() {
                        let mut sum = look_up(simd, tables, slot * n_blocks, &places[0]);
                        for (block, places) in places.iter().enumerate().skip(1) {
                            sum += look_up(simd, tables, slot * n_blocks + block, places);
                        }
                        out.store(sum * factor);
                    }
                }
                for (&unit, sums) in units.iter().zip(run.chunks_exact(columns.len())) {
                    for (column, sum) in columns.clone().zip(sums) {
                        sink(unit as usize, column, sum.load(simd));
                    }
                }
            }
        }
    }
}

/// The sum of each subset of four `rows`, which lie `stride` apart, each times its error.
#[inline(always)]
fn tabulate<S: Simd>(simd: S, errors: &[f32; GROUP], rows: &[Block], stride: usize, table: &mut [Block; 1 << GROUP]) {
    let mut sums = [f32x16::splat(simd, 0.0); 1 << GROUP];
    for (bit, &error) in errors.iter().enumerate() {
        let row = rows[bit * stride].load(simd);
        for subset in 0..1 << bit {
            sums[subset + (1 << bit)] = row.mul_add_precise(error, sums[subset]);
        }
    }
    for (subset, sum) in table.iter_mut().zip(sums) {
        subset.store(sum);
    }
}

/// One unit's sum over one block of rows.
#[inline(always)]
fn look_up<S: Simd>(simd: S, tables: &[f32], block: usize, places: &[u8; GROUPS_PER_BLOCK]) -> f32x16<S> {
    let tables = &tables[block * GROUPS_PER_BLOCK * TABLE..][..REACH];
    let mut sums = [f32x16::splat(simd, 0.0); GROUPS_PER_BLOCK];
    for (group, sum) in sums.iter_mut().enumerate() {
        *sum = f32x16::from_slice(simd, &tables[group * TABLE + 2 * usize::from(places[group])..][..LANES]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
