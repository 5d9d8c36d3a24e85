// One speedup or time over two axes.

// What can be mapped: each speedup, and then each side's time.
function heat_measures(group) {
  const measure = (entries_of, is_speedup) => (name) => ({
    title: `${is_speedup ? 'Speedup' : 'Time'} of ${name}`,
    is_speedup,
    entry_of: (one) => entries_of(one).find((entry) => entry.name === name),
  });
  return [
    ...names_in(group.cases, speedups_of).map(measure(speedups_of, true)),
    ...names_in(group.cases, times_of).map(measure(times_of, false)),
  ];
}

// Speedups shade away from 1 in both directions, and never reach full colour within 10%, so that noise stays pale.
function heat_shader(values, is_speedup) {
  const [low, high] = extent(values);
  if (!is_speedup) { return (value) => ['#8c6bb1', scale(low, high, 0.08, 0.85, true)(value)]; }
  const strength = (value, furthest) => 0.06 + (0.79 * Math.log(value)) / Math.log(furthest);
  return (value) =>
             (value < 1 ? ['#d55e00', strength(value, Math.min(low, 1 / 1.1))] :
                          ['#0072b2', strength(value, Math.max(high, 1.1))]);
}

function heat_map(across, down, measure, {chosen, choose}) {
  const cells = slice_through(chosen, [across, down]).filter(measure.entry_of);
  if (cells.length === 0) { return html('p', {}, 'No case has this figure here.'); }
  const values = cells.map((one) => measure.entry_of(one).value);
  const shade = heat_shader(values, measure.is_speedup);
  const spell = measure.is_speedup ? speedup_text : time_text;
  const left = 110;
  const width = Math.min(110, 1030 / across.values.length);
  const height = Math.min(30, 520 / down.values.length);
  const bottom = 22 + height * down.values.length;

  const cell = (one, i) => {
    const x = left + width * across.ranks.get(one.at[across.place]);
    const y = 22 + height * down.ranks.get(one.at[down.place]);
    const [fill, opacity] = shade(values[i]);
    return svg(
        'g', {class: one === chosen ? 'cell picked' : 'cell', click: () => choose(one)},
        svg('rect', {x, y, width: width * 0.97, height: height * 0.94, fill, 'fill-opacity': opacity}),
        width > 50 && height > 15 &&
            svg('text', {class: opacity > 0.7 ? 'on_dark' : '', x: x + width / 2, y: y + height / 2 + 3},
                spell(values[i])),
        svg('title', {}, `${place_text(one)}\n${spell(values[i], 4)} ${measure.entry_of(one).verdict ?? ''}`));
  };
  const labels = (axis, start, size) =>
      axis.values.map((text, rank) => ({at: start + size * (rank + 0.5), text: shortened(text, 15)}));
  const [low, high] = extent(values);
  const key = measure.is_speedup ? 'blue is faster, orange slower' : 'darker takes longer';
  return figure(
      'heat', measure.title, `${place_text(chosen, [across, down])} (${spell(low)} to ${spell(high)}; ${key})`,
      canvas(
          1150, bottom + 44, measure.title, cells.map(cell),
          spaced(labels(across, left, width), label_width).map(({at,
                                                                 text}) => svg('text', {x: at, y: bottom + 16}, text)),
          spaced(labels(down, 22, height), () => 14)
              .map(({at, text}) => svg('text', {class: 'end', x: left - 8, y: at + 3}, text)),
          svg('text', {class: 'name', x: left + (width * across.values.length) / 2, y: bottom + 36},
              shortened(across.name, 60)),
          svg('text', {class: 'name end', x: left - 8, y: 13}, shortened(down.name, 15))));
}
