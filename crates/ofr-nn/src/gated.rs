//! The weight gradient of a last hidden layer of ReLU units, by the method of the Four Russians.
//!
//! There a unit's delta in a row is its output weight times the row's error, or 0 where its gate is shut. Its gradient
//! is thus a sum over a subset of the rows. The 16 subset sums of every four rows are tabulated once for all units, and
//! one look-up then replaces four multiply-adds.

use fearless_simd::{f32x16, prelude::*};

use crate::apart;
use crate::matrix::{Block, LANES, Matrix};
use crate::product::Sums;

const GROUP: usize = 4;
const GROUPS_PER_BLOCK: usize = LANES / GROUP;
/// Blocks of inputs whose tables are kept at once, few enough to stay in the first cache.
const PANEL: usize = 3;

/// For one block of inputs and one block of rows: each group's sum of each subset.
type Tables = [Block; GROUPS_PER_BLOCK << GROUP];

/// The blocks that the tables take, for `n_blocks` of rows and inputs of `width` blocks.
pub fn workspace_blocks(n_blocks: usize, width: usize) -> usize {
    PANEL.min(width) * n_blocks * size_of::<Tables>() / size_of::<Block>()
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
    /// A workspace of at least [`workspace_blocks`].
    pub workspace: &'a mut [Block],
}

impl Sums for GatedSums<'_> {
    #[inline(always)]
    fn for_each<S: Simd>(self, simd: S, mut sink: impl FnMut(usize, usize, f32x16<S>)) {
        apart(
            simd,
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
        let Self { units, factors, gates, errors, inputs, workspace } = self;
        let tables: &mut [Tables] = workspace.as_chunks_mut().0;
        let errors = bytemuck::cast_slice::<_, [f32; GROUP]>(errors);
        for panel in 0..width.div_ceil(PANEL) {
            let columns = panel * PANEL..width.min((panel + 1) * PANEL);
            let tables = &mut tables[..columns.len() * n_blocks];
            for (column, tables) in columns.clone().zip(tables.chunks_exact_mut(n_blocks)) {
                let groups = tables.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(errors);
                for (group, (table, errors)) in groups.enumerate() {
                    let rows = &inputs.blocks[group * GROUP * inputs.stride + column..];
                    tabulate(simd, errors, rows, inputs.stride, table);
                }
            }
            // The sink runs a unit behind the look-ups: chained, their latencies would fill the scheduler.
            let mut waiting = [f32x16::splat(simd, 0.0); PANEL];
            let mut previous = None;
            for &unit in units {
                let unit = unit as usize;
                // One check for both, which spares a register.
                assert!(unit < factors.len().min(gates.len() / n_blocks));
                let (factor, gates) = (factors[unit], &gates[unit * n_blocks..(unit + 1) * n_blocks]);
                for (slot, waiting) in waiting[..columns.len()].iter_mut().enumerate() {
                    let mut sum = look_up(simd, &tables[slot * n_blocks], gates[0]);
                    for (block, &gates) in gates.iter().enumerate().skip(1) {
                        sum += look_up(simd, &tables[slot * n_blocks + block], gates);
                    }
                    if let Some(previous) = previous {
                        sink(previous, columns.start + slot, *waiting);
                    }
                    *waiting = sum * factor;
                }
                previous = Some(unit);
            }
            if let Some(previous) = previous {
                for (column, sum) in columns.zip(waiting) {
                    sink(previous, column, sum);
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
fn look_up<S: Simd>(simd: S, tables: &Tables, gates: u16) -> f32x16<S> {
    let mut sums = [f32x16::splat(simd, 0.0); GROUPS_PER_BLOCK];
    for (group, sum) in sums.iter_mut().enumerate() {
        let subset = (usize::from(gates) >> (GROUP * group)) % (1 << GROUP);
        *sum = tables[(group << GROUP) + subset].load(simd);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
