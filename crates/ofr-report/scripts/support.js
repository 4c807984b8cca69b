// Whether settings are like the training rows, by the rules that `ofr suggest` keeps to.

import { setup } from "./state.js";

/** Why the model is guessing at `row`, or null if it is not. */
export function doubtAbout(row) {
  for (const [input, column] of setup.inputs.entries()) {
    const doubt = doubtAboutValue(column, row[input]);
    if (doubt) return `${column.name} ${doubt}`;
  }
  const broken = setup.ties.find((tie) => !allows(tie, row));
  if (broken) {
    return `No training rows combine ${broken.inputs.map((input) => setup.inputs[input].name).join(" and ")} like this`;
  }
  return oddness(row) > setup.chain.most_oddness ? "These settings are unusual together in the training rows" : null;
}

function doubtAboutValue({ low, high, hasMissing, spans }, value) {
  if (Number.isNaN(value)) return hasMissing ? null : "was never missing in the training rows";
  if (value < low || value > high) return "lies outside its training range";
  const isCovered = spans.length === 0 || spans.some((span) => span[0] <= value && value <= span[1]);
  return isCovered ? null : "rarely or never had this value in the training rows";
}

/** `Tie::allows`. A missing value goes with any other. */
function allows({ inputs, cuts, occupied, extents }, row) {
  const values = inputs.map((input) => row[input]);
  if (values.some(Number.isNaN)) return true;
  const bins = values.map((value, side) => d3.bisectRight(cuts[side], value));
  const isWithin = (side) =>
    extents[side][bins[side]][0] <= values[1 - side] && values[1 - side] <= extents[side][bins[side]][1];
  return ((occupied[bins[0]] >>> bins[1]) & 1) === 1 && isWithin(0) && isWithin(1);
}

/** `Walk::oddness`: the squared Mahalanobis distance from the training rows, one input at a time. */
function oddness(row) {
  const factors = new Float64Array(setup.chain.n_factors);
  let sum = 0;
  for (const { input, mean, deviation, loadings, gains, spread, variance, reach } of setup.chain.links) {
    if (Number.isNaN(row[input])) continue;
    let surprise = (row[input] - mean) / deviation;
    for (let at = 0; at < loadings.length; at++) surprise -= loadings[at] * factors[at];
    sum += (surprise * surprise) / variance;
    const shift = Math.min(Math.max(surprise / spread, -reach), reach);
    for (let at = 0; at < gains.length; at++) factors[at] += gains[at] * shift;
  }
  return sum;
}
