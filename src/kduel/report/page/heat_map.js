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

// Drawn as the cells are, so that it holds on a light page and on a dark one.
function heat_key(values, shade, spell, is_speedup) {
  const [low, high] = extent(values);
  const steps = [low, ...(is_speedup && low < 1 && high > 1 ? [1] : [Math.sqrt(low * high)]), high];
  const entry = (value) => {
    const [background, opacity] = shade(value);
    const meaning = !is_speedup || value === 1 ? '' : value < 1 ? ' (slower)' : ' (faster)';
    return html(
        'span', {}, html('i', {class: 'swatch', style: `background: ${background}; opacity: ${opacity}`}),
        spell(value) + meaning);
  };
  return html('div', {class: 'legend'}, (low < high ? steps : [low]).map(entry));
}

function heat_map(across, down, measure, {chosen, choose, width: room}) {
  const slice = slice_through(chosen, [across, down]);
  const used = (axis) => {
    const texts = new Set(slice.cases.map((one) => one.at[axis.place]));
    return new Map(axis.values.filter((text) => texts.has(text)).map((text, rank) => [text, rank]));
  };
  const [columns, rows] = [used(across), used(down)];
  const column_of = (one) => columns.get(one.at[across.place]);
  const row_of = (one) => rows.get(one.at[down.place]);
  const cells =
      slice.cases.filter(measure.entry_of).sort((a, b) => row_of(a) - row_of(b) || column_of(a) - column_of(b));
  if (cells.length === 0) { return html('p', {}, 'No case has this figure here.'); }
  const values = cells.map((one) => measure.entry_of(one).value);
  const shade = heat_shader(values, measure.is_speedup);
  const spell = measure.is_speedup ? speedup_text : time_text;
  const [, left] = extent([down.name, ...rows.keys()].map((text) => label_width({text: shortened(text, 15)}) + 8));
  const width = Math.min(110, (room - left - 10) / columns.size);
  const height = Math.min(30, 520 / rows.size);
  const bottom = 22 + height * rows.size;
  const tab_stop = cells.includes(chosen) ? chosen : cells[0];

  const cell = (one, i) => {
    const [x, y] = [left + width * column_of(one), 22 + height * row_of(one)];
    const [fill, opacity] = shade(values[i]);
    return svg(
        'g', {class: one === chosen ? 'cell picked' : 'cell', ...point('heat', one, one === tab_stop, choose)},
        svg('rect', {x, y, width: width * 0.97, height: height * 0.94, fill, 'fill-opacity': opacity}),
        width > 50 && height > 15 &&
            svg('text', {class: opacity > 0.7 ? 'on_dark' : '', x: x + width / 2, y: y + height / 2 + 3},
                spell(values[i])));
  };
  const labels = (ranks, start, size) => [...ranks].map(
      ([text, rank]) => ({at: start + size * (rank + 0.5), text: shortened(text, 15)}));
  return figure(
      'heat', measure.title, place_text(chosen, slice.free),
      canvas(
          left + width * columns.size + 10, bottom + 44, measure.title, cells.map(cell),
          spaced(labels(columns, left, width), label_width).map(({at,
                                                                  text}) => svg('text', {x: at, y: bottom + 16}, text)),
          spaced(labels(rows, 22, height), () => 14)
              .map(({at, text}) => svg('text', {class: 'end', x: left - 8, y: at + 3}, text)),
          svg('text', {class: 'name', x: left + (width * columns.size) / 2, y: bottom + 36},
              shortened(across.name, 60)),
          svg('text', {class: 'name end', x: left - 8, y: 13}, shortened(down.name, 15))),
      heat_key(values, shade, spell, measure.is_speedup));
}
