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
  return items.reduce((best, item) => (score(item) < score(best) ? item : best));
}

function names_in(cases, entries_of) {
  return [...new Set(cases.flatMap((one) => entries_of(one).map((entry) => entry.name)))];
}

const times_of = (one) => [...one.baselines, ...one.times];
const speedups_of = (one) => one.speedups;

function samples_of(entry) {
  return entry.samples.map((sample) => (sample / data.sample_scale) * entry.value);
}

// On how many axes other than `free` two cases differ.
function distance(one, other, free) {
  return one.group.axes.filter((axis) => !free.includes(axis) && one.at[axis.place] !== other.at[axis.place]).length;
}

// The cases that differ from `chosen` on the `free` axes alone.
function slice_through(chosen, free) {
  return chosen.group.cases.filter((one) => distance(one, chosen, free) === 0);
}

// One case for each value of the axis, in order. Where axes move together (a zip, or a list of cases), `chosen` has no
// true neighbour, and the nearest cases stand in.
function line_through(chosen, axis) {
  const neighbours = slice_through(chosen, [axis]);
  const exact = neighbours.some((one) => one.at[axis.place] !== chosen.at[axis.place]);
  const nearest = new Map([[chosen.at[axis.place], chosen]]);
  for (const one of exact ? neighbours : chosen.group.cases) {
    const rival = nearest.get(one.at[axis.place]);
    if (!rival || distance(one, chosen, [axis]) < distance(rival, chosen, [axis])) {
      nearest.set(one.at[axis.place], one);
    }
  }
  return {exact, cases: axis.values.filter((text) => nearest.has(text)).map((text) => nearest.get(text))};
}

// The case most like `chosen` that has this value, if any has.
function moved(chosen, axis, text) {
  const candidates = chosen.group.cases.filter((one) => one.at[axis.place] === text);
  return candidates.length === 0 ? chosen : least(candidates, (one) => distance(one, chosen, [axis]));
}

function place_text(one, without = []) {
  const axes = one.group.axes.filter((axis) => !without.includes(axis));
  return axes.map((axis) => `${axis.name}=${one.at[axis.place]}`).join(' ');
}
