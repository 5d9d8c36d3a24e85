// Elements, colours, scales and the spelling of figures. Text only ever enters the page as text nodes.

function filled(node, attributes, children) {
  for (const [name, given] of Object.entries(attributes)) {
    if (typeof given === 'function') {
      node.addEventListener(name, given);
    } else {
      node.setAttribute(name, given);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child) { node.append(child); }
  }
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

// The namespace comes from the parser, so that the page holds no address.
const svg_namespace = new DOMParser().parseFromString('<svg>', 'text/html').body.firstChild.namespaceURI;
const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS(svg_namespace, tag), attributes, children);

// One unit is one pixel, so that text has the same size on every screen.
const canvas = (width, height, label, ...children) =>
    svg('svg', {width, height, role: 'group', 'aria-label': label}, children);

// The width of each of the charts that share a row, of which there are at most `most`. style.css has the same gap.
function shared_width(room, narrowest, most) {
  const gap = 24;
  const count = Math.max(1, Math.min(most, Math.floor((room + gap) / (narrowest + gap))));
  return Math.floor((room + gap) / count - gap);
}

const figure = (kind, title, detail, ...children) => html(
    'figure', {class: kind}, html('figcaption', {}, html('b', {}, title), ' ', html('span', {}, detail)), children);

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const palette = ['#d55e00', '#0072b2', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#8c6bb1', '#7f7f7f'];

function colour_of(group, name) {
  group.sides ??= names_in(group.cases, times_of);
  return palette[Math.max(0, group.sides.indexOf(name)) % palette.length];
}

function figure_text(number, digits = 3) {
  const rounded = Number(number.toPrecision(digits));
  return rounded !== 0 && (Math.abs(rounded) >= 1e6 || Math.abs(rounded) < 1e-4) ? rounded.toExponential() :
                                                                                   `${rounded}`;
}

function time_text(seconds, digits = 3) {
  const units = [['s', 1], ['ms', 1e-3], ['\u00b5s', 1e-6], ['ns', 1e-9]];
  const [unit, size] = units.find(([, least_time]) => seconds >= least_time * 0.9995) ?? units[3];
  return seconds === 0 ? '0' : `${figure_text(seconds / size, digits)} ${unit}`;
}

const speedup_text = (speedup, digits = 3) => `${figure_text(speedup, digits)}\u00d7`;

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}\u2026` : text);

function extent(numbers) {
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

function scale(low, high, from, to, logarithmic) {
  const shape = logarithmic ? Math.log : (number) => number;
  return (number) => {
    const share = (shape(number) - shape(low)) / (shape(high) - shape(low));
    return from + (to - from) * (Number.isFinite(share) ? share : 0.5);
  };
}

function round_ticks(low, high, logarithmic) {
  if (logarithmic) {
    const first = Math.floor(Math.log10(low));
    const decades = Math.min(Math.log10(high) - first, 700);
    const steps = decades > 4 ? [1] : decades > 3 ? [1, 3] : [1, 2, 5];
    const ticks = [];
    for (let power = 0; power <= decades; power += Math.ceil(decades / 8) || 1) {
      ticks.push(...steps.map((step) => step * 10 ** (first + power)));
    }
    return ticks.filter((tick) => tick >= low && tick <= high);
  }
  const rough = (high - low) / 6;
  const step =
      [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  return Array.from({length: 8}, (_, i) => (Math.ceil(low / step) + i) * step).filter((tick) => tick <= high);
}

// A scale with some room around the numbers, logarithmic if they span a wide range.
function value_scale(numbers, from, to, {zero = false} = {}) {
  let [low, high] = extent(numbers);
  const logarithmic = low > 0 && high / low > 8;
  const margin = Math.max((high - low) * 0.08, high * 0.005);
  if (logarithmic) {
    [low, high] = [low / 1.2, high * 1.2];
  } else {
    [low, high] = [zero ? 0 : Math.max(0, low - margin), high + margin];
  }
  return {at: scale(low, high, from, to, logarithmic), ticks: round_ticks(low, high, logarithmic)};
}

// Drops each label that would run into the one before it.
function spaced(labels, width_of) {
  let edge = -Infinity;
  return labels.filter((label) => {
    if (label.at - width_of(label) / 2 < edge) { return false; }
    edge = label.at + width_of(label) / 2;
    return true;
  });
}

const label_width = (label) => label.text.length * 6.6 + 8;

function legend(entries) {
  const key = ({name, colour, dashed}) => html(
      'span', {}, html('i', {style: `border-top: 3px ${dashed ? 'dotted' : 'solid'} ${colour}`}), shortened(name, 48));
  return html('div', {class: 'legend'}, entries.slice(0, 16).map(key));
}
