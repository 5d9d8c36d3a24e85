// The charts around one chosen case. An address that ends in #plot shows a single pair of charts, for a screenshot.

const explorer = document.getElementById('explorer');
const table_rows = [...document.querySelectorAll('tr[data-case]')];
const has_times = [...cases_by_index.values()].some((one) => times_of(one).length > 0);
let shown_view = null;

const worst_of = (cases) => least(cases, (one) => (times_of(one).length === 0 ? 1 : -one.concern));

// Longest first. Axes that move together share one.
function lines_through(chosen) {
  const lines = [];
  for (const axis of chosen.group.axes) {
    if (lines.some((line) => line.free.includes(axis))) { continue; }
    const line = line_through(chosen, axis);
    if (line.cases.length > 1) { lines.push(line); }
  }
  return lines.sort((a, b) => b.cases.length - a.cases.length);
}

function case_menus(chosen) {
  const {group} = chosen;
  const headings = data.groups.map((one) => one.heading || 'several workloads');
  return html(
      'div', {class: 'menus'},
      headings.length > 1 &&
          menu('table', headings, data.groups.indexOf(group), (at) => choose(worst_of(data.groups[at].cases))),
      group.axes.map(
          (axis) => menu(
              axis.name, axis.values, axis.ranks.get(chosen.at[axis.place]),
              (at) => choose(moved(chosen, axis, axis.values[at])))));
}

function missing_lines_note(chosen, lines) {
  const axes = chosen.group.axes.filter((axis) => !lines.some((line) => line.free.includes(axis)));
  if (axes.length === 0) { return null; }
  const offers = axes.filter((axis) => cases_on_lines(chosen.group, axis).length > 0).map((axis) => {
    const click = () => choose(nearest_of(cases_on_lines(chosen.group, axis), chosen, axis));
    return [' ', html('button', {click}, axis.name)];
  });
  return html(
      'p', {class: 'quiet'}, `There is no chart against ${axes.map((axis) => axis.name).join(', ')}: `,
      'no other case differs from this one on that axis alone.',
      offers.length > 0 && [' Go to the nearest case that has a chart against:', offers]);
}

function heat_panel(view, lines) {
  const {group} = view.chosen;
  const measures = heat_measures(group);
  if (lines.length < 2 || measures.length === 0) { return null; }
  const axes = lines.map((line) => line.axis);
  const wished = (role, among) => among.find((axis) => axis.name === address().get(`.${role}`)) ?? among[0];
  const across = wished('across', axes);
  const choice = {across, down: wished('down', axes.filter((axis) => axis !== across))};
  const measure = measures.find((one) => one.title === address().get('.figure')) ?? measures[0];
  const change = (...changes) => {
    remember(changes);
    choose(view.chosen);
  };
  const axis_menu = (role, other) => menu(
      role, axes.map((axis) => axis.name), axes.indexOf(choice[role]),
      (at) =>
          change([`.${role}`, axes[at].name], [`.${other}`, choice[choice[other] === axes[at] ? role : other].name]));
  return [
    html('h3', {}, 'Heat map'),
    html(
        'div', {class: 'menus'},
        menu(
            'figure', measures.map((one) => one.title), measures.indexOf(measure),
            (at) => change(['.figure', measures[at].title])),
        axis_menu('across', 'down'), axis_menu('down', 'across')),
    heat_map(choice.across, choice.down, measure, view),
  ];
}

function room_in(element) {
  const style = getComputedStyle(element);
  return element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
}

function show(chosen) {
  const view = {chosen, choose, width: room_in(explorer)};
  const lines = lines_through(chosen);
  const focused = document.activeElement.dataset.focus;
  const charts = html('div', {}, [
    html('h2', {}, `Charts: ${chosen.group.heading || 'several workloads'}`),
    html(
        'p', {class: 'quiet'}, 'Choose a case here, in a chart or in a table. ',
        'Bars span the middle 80% of the samples, or the speedup\'s interval.'),
    case_menus(chosen),
    missing_lines_note(chosen, lines),
    lines.map((line) => line_charts(line, view)),
    heat_panel(view, lines),
    html('h3', {}, `Samples: ${place_text(chosen) || chosen.group.heading}`),
    samples_charts(view),
  ]);
  hide_tip();
  explorer.replaceChildren(charts);
  [...explorer.querySelectorAll('[data-focus]')].find((one) => one.dataset.focus === focused)?.focus({
    preventScroll: true
  });
  for (const row of table_rows) { row.classList.toggle('picked', Number(row.dataset.case) === chosen.index); }
  shown_view = view;
}

function choose(chosen) {
  remember_case(chosen);
  show(chosen);
}

function show_plot() {
  const candidates = addressed_cases();
  const wishes = [...address()].filter(([, text]) => text);
  let chosen = worst_of(candidates);
  const {group} = chosen;
  const axis = group.axes.find((one) => one.name === address().get('plot'));
  if (axis && line_through(chosen, axis).cases.length < 2) {
    const on_lines = new Set(cases_on_lines(group, axis));
    const others = candidates.filter((one) => on_lines.has(one));
    if (others.length > 0) { chosen = worst_of(others); }
  }
  const line = axis ? line_through(chosen, axis) : lines_through(chosen)[0];
  const is_met = (wish) => meets(chosen, wish) && (wish[0] !== 'plot' || line.cases.length > 1);
  document.body.className = 'plot';
  document.body.dataset.unmet = wishes.filter((wish) => !is_met(wish)).map((wish) => wish.join('=')).join(' ');
  document.body.replaceChildren(html('h2', {}, [group.heading, data.hardware].filter(Boolean).join(' on ')));
  const view = {chosen, choose() {}, width: room_in(document.body)};
  document.body.append(line ? line_charts(line, view) : samples_charts(view));
}

function start_page() {
  const updates = [...document.querySelectorAll('table')].map((table, at) => enliven(table, at + 1));
  const follow_address = () => {
    for (const update of updates) { update(); }
    if (has_times) { show(worst_of(addressed_cases())); }
  };
  explorer.hidden = !has_times;
  follow_address();
  addEventListener('hashchange', follow_address);
  if (!has_times) { return; }
  addEventListener('resize', () => {
    if (room_in(explorer) !== shown_view.width) { show(shown_view.chosen); }
  });
  document.addEventListener('click', (event) => {
    const row = event.target.closest('tr[data-case]');
    if (!row || !getSelection().isCollapsed) { return; }
    choose(cases_by_index.get(Number(row.dataset.case)));
    explorer.scrollIntoView({block: 'start'});
  });
}

// On an event, so that the tables appear even if drawing fails.
addEventListener('DOMContentLoaded', () => document.documentElement.classList.remove('loading'));

if (has_times && address().has('plot')) {
  show_plot();
} else {
  start_page();
}
