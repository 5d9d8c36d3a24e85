// Time and speedup against one axis.

const chart_frame = (width) => ({width, height: 280, left: 62, right: width - 24, top: 18, bottom: 236});

// Values are spaced by their size, unless two would fall on one spot (256 and 257): then evenly.
function positions_along(chart, axis, cases) {
  const from = chart.left + 14;
  const evenly = cases.map((_, rank) => scale(0, cases.length - 1, from, chart.right)(rank));
  if (!axis.numeric) { return cases.map((_, rank) => scale(-0.5, cases.length - 0.5, chart.left, chart.right)(rank)); }
  const numbers = cases.map((one) => number_of(one.at[axis.place]));
  const [low, high] = extent(numbers);
  const tightest = (places) => places.slice(1).reduce((gap, at, i) => Math.min(gap, at - places[i]), Infinity);
  const layouts = [false, low > 0].map((logarithmic) => numbers.map(scale(low, high, from, chart.right, logarithmic)));
  const best = least(layouts, (places) => -tightest(places));
  return tightest(best) < tightest(evenly) / 5 ? evenly : best;
}

function series_marks(series, xs, y, joined) {
  const points = series.entries.map((entry, i) => entry && {...entry, x: xs[i]});
  const path = points.map((p, i) => (p ? `${points[i - 1] ? 'L' : 'M'}${p.x},${y(p.value)}` : '')).join('');
  const radius = points.length > 80 ? 1.5 : 3.2;
  const cap = (x, value) => `M${x - radius},${y(value)}h${2 * radius}`;
  const marks = ({x, value, low, high}) => {
    if (series.dashed) { return !joined && svg('path', {class: 'line', d: `M${x - 20},${y(value)}h40`}); }
    const bar = low && high && `${cap(x, low)}${cap(x, high)}M${x},${y(low)}V${y(high)}`;
    return [bar && svg('path', {class: 'interval', d: bar}), svg('circle', {cx: x, cy: y(value), r: radius})];
  };
  return svg(
      'g', {class: series.dashed ? 'series floor' : 'series', style: `color: ${series.colour}`},
      joined && svg('path', {class: 'line', d: path}), points.filter(Boolean).map(marks));
}

function cliff_marks(chart, axis, cases, xs) {
  const ranks = new Map(cases.map((one, rank) => [one.index, rank]));
  const here =
      data.cliffs.filter((cliff) => cliff.axis === axis.name && ranks.has(cliff.before) && ranks.has(cliff.after));
  return [...new Map(here.map((cliff) => [cliff.after, cliff])).values()].map((cliff) => {
    const [from, to] = [xs[ranks.get(cliff.before)], xs[ranks.get(cliff.after)]];
    return svg(
        'g', {class: cliff.exact ? 'cliff exact' : 'cliff'},
        svg('rect', {x: from + 1, y: chart.top, width: Math.max(2, to - from - 2), height: chart.bottom - chart.top}),
        to - from > 26 && svg('text', {x: (from + to) / 2, y: chart.top - 5}, 'cliff'));
  });
}

// A strip for each case, to point at and to click.
function case_strips(chart, caption, cases, xs, {chosen, choose}) {
  return cases.map((one, i) => {
    const from = i === 0 ? chart.left : (xs[i - 1] + xs[i]) / 2;
    const to = i === cases.length - 1 ? chart.right + 14 : (xs[i] + xs[i + 1]) / 2;
    const box = {x: from, y: chart.top, width: to - from, height: chart.bottom - chart.top};
    return [
      one === chosen && svg('path', {class: 'chosen', d: `M${xs[i]},${chart.top}V${chart.bottom}`}),
      svg('rect', {class: 'strip', ...box, ...point(caption, one, one === chosen, choose)}),
    ];
  });
}

function line_chart({kind, title, line, all_series, spell, level}, view) {
  const {axis} = line;
  const chart = chart_frame(shared_width(view.width, 440, 2));
  const numbers = all_series.flatMap(
      (series) => series.entries.flatMap((entry) => (entry ? [entry.value, entry.low, entry.high] : [])));
  if (!numbers.some(Boolean)) { return null; }
  const y = value_scale([...numbers, level].filter(Boolean), chart.bottom, chart.top, {zero: !level});
  const xs = positions_along(chart, axis, line.cases);
  const labels = line.cases.map((one, i) => ({at: xs[i], text: shortened(one.at[axis.place], 22)}));
  // Names have no order, so their points are not joined, and stand side by side.
  const count = all_series.filter((series) => !series.dashed).length;
  const step = Math.min(12, (0.6 * (chart.right - chart.left)) / xs.length / count);
  const shift = (series, i) => (axis.numeric || series.dashed ? 0 : (i - (count - 1) / 2) * step);
  const rule = (tick, style) => svg('path', {class: style, d: `M${chart.left},${y.at(tick)}H${chart.right + 14}`});
  const caption = `${title} against ${line.free.map((one) => one.name).join(' and ')}`;
  const tick_label = (tick) => svg('text', {class: 'end', x: chart.left - 6, y: y.at(tick) + 4}, spell(tick, 4));
  const layers = [
    cliff_marks(chart, axis, line.cases, xs),
    y.ticks.map((tick) => [rule(tick, 'grid'), tick_label(tick)]),
    level && rule(level, 'level'),
    spaced(labels, label_width).map(({at, text}) => svg('text', {x: at, y: chart.bottom + 18}, text)),
    svg('text', {class: 'name', x: (chart.left + chart.right) / 2, y: chart.bottom + 38}, shortened(axis.name, 60)),
    all_series.map((series, i) => series_marks(series, xs.map((x) => x + shift(series, i)), y.at, axis.numeric)),
    case_strips(chart, caption, line.cases, xs, view),
  ];
  return figure(
      kind, caption, place_text(view.chosen, line.free), canvas(chart.width, chart.height, caption, layers),
      legend(all_series));
}

function line_charts(line, view) {
  const entries = (entries_of, name) => line.cases.map((one) => entries_of(one).find((entry) => entry.name === name));
  const times = names_in(line.cases, times_of).map((name) => {
    return {name, colour: colour_of(view.chosen.group, name), entries: entries(times_of, name).map(with_spread)};
  });
  if (line.cases.some((one) => one.floor)) {
    times.push({
      name: 'floor',
      colour: 'var(--quiet)',
      dashed: true,
      entries: line.cases.map((one) => one.floor && {value: one.floor})
    });
  }
  const taken = new Set();
  const speedups = names_in(line.cases, speedups_of).map((name) => {
    const found = entries(speedups_of, name);
    const own = colour_of(view.chosen.group, found.find(Boolean).side);
    const colour = taken.has(own) ? (palette.findLast((other) => !taken.has(other)) ?? own) : own;
    taken.add(colour);
    return {name, colour, entries: found};
  });
  return html(
      'div', {class: 'charts'},
      line_chart({kind: 'time', title: 'Time', line, all_series: times, spell: time_text}, view),
      line_chart({kind: 'speedup', title: 'Speedup', line, all_series: speedups, spell: speedup_text, level: 1}, view));
}
