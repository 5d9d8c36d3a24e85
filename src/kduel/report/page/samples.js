// Every sample of the chosen case. Each side has a chart and a scale of its own, which shows drift and slow launches.

function samples_chart(group, entry, width) {
  const samples = samples_of(entry);
  const y = value_scale([...samples, entry.value], 140, 8);
  const x = scale(0, samples.length - 1, 78, width - 10);
  // One path, since a side can have many thousands of samples.
  const dots = samples.map((sample, i) => `M${x(i).toFixed(1)},${y.at(sample).toFixed(1)}h0.01`).join('');
  return figure(
      'samples', shortened(entry.name, 40), `${time_text(entry.value, 4)}, ${samples.length} samples`,
      canvas(
          width, 164, `Samples of ${entry.name}`,
          y.ticks.map(
              (tick) =>
                  [svg('path', {class: 'grid', d: `M70,${y.at(tick)}H${width}`}),
                   svg('text', {class: 'end', x: 64, y: y.at(tick) + 4}, time_text(tick, 5)),
  ]),
          svg('path', {class: 'level', d: `M70,${y.at(entry.value)}H${width}`}),
          svg('path', {class: 'dots', d: dots, stroke: colour_of(group, entry.name)}),
          svg('text', {x: 35 + width / 2, y: 158}, 'in the order taken')));
}

function samples_charts({chosen, width}) {
  const sampled = chosen.times.filter((entry) => entry.samples.length > 0);
  if (sampled.length === 0) { return html('p', {class: 'quiet'}, 'This case has no samples.'); }
  return html(
      'div', {class: 'charts'},
      sampled.map((entry) => samples_chart(chosen.group, entry, shared_width(width, 300, 3))));
}
