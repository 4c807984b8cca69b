// Elements and text. Strings become text nodes and never markup, so a name stays text.

export function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** The path through `[x, y]` points. */
export function through(points) {
  return `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;
}

/** At most `length` characters. The middle goes, since long names often differ at their ends. */
export function shortened(text, length) {
  const letters = [...text];
  const half = Math.floor((length - 1) / 2);
  return letters.length <= length
    ? text
    : `${letters.slice(0, length - 1 - half).join("")}…${letters.slice(-half).join("")}`;
}

/** The power of ten of a number's first digit. */
function decade(value) {
  return Math.floor(Math.log10(Math.abs(value)) + 1e-9);
}

/** The nearest multiple of the power of ten at or below `step`. */
export function rounded(value, step) {
  const digits = decade(value) - decade(step) + 1;
  return digits >= 1 ? Number(value.toPrecision(Math.min(digits, 17))) : 0;
}

/** With the digits that tell values `step` apart. */
export function spelled(value, step) {
  const isPlain = value === 0 || (decade(step) > -8 && Math.abs(value) < 1e10);
  const near = rounded(value, step);
  const text = isPlain ? near.toFixed(Math.min(Math.max(-decade(step), 0), 8)) : near.toExponential();
  return text.replaceAll("-", "−");
}
