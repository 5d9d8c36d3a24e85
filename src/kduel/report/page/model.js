// The result as page_data.cpp wrote it, and the slices of it that charts show.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const cases_by_index = new Map();

// NVBench spells its power-of-two axes as "2^20".
function number_of(text) {
  if (/^2\^\d+$/.test(text)) { return 2 ** Number(text.slice(2)); }
  return text.trim() === '' ? NaN : Number(text);
}

function axis_of(group, name, place) {
  const values = [...new Set(group.cases.map((one) => one.at[place]))];
  const numeric = values.every((text) => Number.isFinite(number_of(text)));
  if (numeric) { values.sort((a, b) => number_of(a) - number_of(b)); }
  return {name, place, values, numeric, ranks: new Map(values.map((text, rank) => [text, rank]))};
}

for (const group of data.groups) {
  group.axes = group.axes.map((name, place) => axis_of(group, name, place));
  for (const one of group.cases) {
    one.group = group;
    cases_by_index.set(one.index, one);
  }
}

function least(items, score) {
  return items.map((item) => ({item, score: score(item)}))
      .reduce((best, one) => (one.score < best.score ? one : best))
      .item;
}

function names_in(cases, entries_of) {
  return [...new Set(cases.flatMap((one) => entries_of(one).map((entry) => entry.name)))];
}

const times_of = (one) => [...one.baselines, ...one.times];
const speedups_of = (one) => one.speedups;

function samples_of(entry) {
  return entry.samples.map((sample) => (sample / data.sample_scale) * entry.value);
}

// The bar of a time spans the middle 80% of its samples.
function with_spread(entry) {
  if (!entry || entry.samples.length < 2) { return entry; }
  const sorted = samples_of(entry).sort((a, b) => a - b);
  const at = (share) => sorted[Math.round(share * (sorted.length - 1))];
  return {value: entry.value, low: at(0.1), high: at(0.9)};
}

const differ = (one, other, axis) => one.at[axis.place] !== other.at[axis.place];

// On how many axes other than `free` two cases differ.
function distance(one, other, free) {
  return one.group.axes.reduce((sum, axis) => sum + (differ(one, other, axis) && !free.includes(axis)), 0);
}

// The axes whose values pair off with those of `axis` in every case, as a zip makes them.
function zipped_with(group, axis) {
  const pairs = (other) => new Set(group.cases.map((one) => `${one.at[axis.place]}\n${one.at[other.place]}`)).size;
  return axis.zipped ??= group.axes.filter(
             (other) =>
                 other !== axis && other.values.length === axis.values.length && pairs(other) === axis.values.length);
}

// The axes that cannot be held still while `axis` moves away from `chosen`: those zipped with it, and, failing any
// other neighbour, those that repeat its value, such as an upper level that is always the number of bins.
function followers_of(chosen, axis) {
  const {group} = chosen;
  const zipped = zipped_with(group, axis);
  const free = [axis, ...zipped];
  const has_neighbour = group.cases.some((one) => differ(one, chosen, axis) && distance(one, chosen, free) === 0);
  const repeats = (one, other) => one.at[other.place] === one.at[axis.place];
  const copies = has_neighbour ? [] : group.axes.filter((other) => !free.includes(other) && repeats(chosen, other));
  return {axes: [...zipped, ...copies], follow_in: (one) => copies.every((other) => repeats(one, other))};
}

// The cases that differ from `chosen` on `axes` and their followers alone.
function slice_through(chosen, axes) {
  const followers = axes.map((axis) => followers_of(chosen, axis));
  const free = [...new Set([...axes, ...followers.flatMap((found) => found.axes)])];
  const is_alike = (one) => distance(one, chosen, free) === 0 && followers.every((found) => found.follow_in(one));
  return {free, cases: chosen.group.cases.filter(is_alike)};
}

// The slice along one axis, in its order and with one case for each value.
function line_through(chosen, axis) {
  const {free, cases} = slice_through(chosen, [axis]);
  const by_value = new Map([...cases, chosen].map((one) => [one.at[axis.place], one]));
  return {axis, free, cases: axis.values.filter((text) => by_value.has(text)).map((text) => by_value.get(text))};
}

// The cases that have a neighbour along `axis`.
function cases_on_lines(group, axis) {
  if (axis.on_lines) { return axis.on_lines; }
  const held = group.axes.filter((other) => other !== axis && !zipped_with(group, axis).includes(other));
  const lines = new Map();
  for (const one of group.cases) {
    const key = held.map((other) => one.at[other.place]).join('\n');
    if (!lines.has(key)) { lines.set(key, []); }
    lines.get(key).push(one);
  }
  return axis.on_lines = [...lines.values()].filter((line) => line.some((one) => differ(one, line[0], axis))).flat();
}

const nearest_of = (cases, chosen, axis) => least(cases, (one) => distance(one, chosen, [axis]));

// The case most like `chosen` that has this value, if any has.
function moved(chosen, axis, text) {
  const candidates = chosen.group.cases.filter((one) => one.at[axis.place] === text);
  return candidates.length === 0 ? chosen : nearest_of(candidates, chosen, axis);
}

function place_text(one, without = []) {
  const axes = one.group.axes.filter((axis) => !without.includes(axis));
  return axes.map((axis) => `${axis.name}=${one.at[axis.place]}`).join(' ');
}
