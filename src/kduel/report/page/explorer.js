// The charts around one chosen case. An address that ends in #plot shows a single pair of charts, for a screenshot.

const explorer = document.getElementById('explorer');
const wishes = new URLSearchParams(location.hash.slice(1));
const heat_choices = new Map();

function menu(name, texts, current, pick) {
  const select = html(
      'select', {name, change: () => pick(select.selectedIndex)},
      texts.map((text) => html('option', {}, shortened(text, 80))));
  select.selectedIndex = current;
  return html('label', {}, shortened(name, 40), select);
}

const worst_of = (cases) => least(cases, (one) => (times_of(one).length === 0 ? 1 : -one.badness));
const longest_first = (axes) => [...axes].sort((a, b) => b.values.length - a.values.length);

function case_menus(chosen) {
  const {group} = chosen;
  const headings = data.groups.map((one) => one.heading || 'several workloads');
  return html(
      'div', {class: 'menus'},
      headings.length > 1 &&
          menu('table', headings, data.groups.indexOf(group), (at) => show(worst_of(data.groups[at].cases))),
      group.axes.map(
          (axis) => menu(
              axis.name, axis.values, axis.ranks.get(chosen.at[axis.place]),
              (at) => show(moved(chosen, axis, axis.values[at])))));
}

function heat_panel(view) {
  const {group} = view.chosen;
  const measures = heat_measures(group);
  if (group.axes.length < 2 || measures.length === 0) { return null; }
  const [across, down] = longest_first(group.axes);
  if (!heat_choices.has(group)) { heat_choices.set(group, {across, down, measure: 0}); }
  const choice = heat_choices.get(group);
  const change = (changes) => {
    Object.assign(choice, changes);
    show(view.chosen);
  };
  const axis_menu = (role, other) => menu(
      role, group.axes.map((axis) => axis.name), choice[role].place,
      (at) => change({[other]: choice[other].place === at ? choice[role] : choice[other], [role]: group.axes[at]}));
  return [
    html('h3', {}, 'Heat map'),
    html(
        'div', {class: 'menus'},
        menu('figure', measures.map((one) => one.title), choice.measure, (measure) => change({measure})),
        axis_menu('across', 'down'), axis_menu('down', 'across')),
    heat_map(choice.across, choice.down, measures[choice.measure], view),
  ];
}

function show(chosen) {
  const view = {chosen, choose: show};
  const focused = explorer.contains(document.activeElement) ? document.activeElement.name : null;
  explorer.replaceChildren();
  filled(explorer, {}, [
    html('h2', {}, `Charts: ${chosen.group.heading || 'several workloads'}`),
    html(
        'p', {class: 'quiet'},
        'Choose a case here, in a chart or in a table. Bars span the middle 80% of the samples, or the speedup\'s interval.'),
    case_menus(chosen),
    longest_first(chosen.group.axes).map((axis) => axis_charts(axis, view)),
    heat_panel(view),
    html('h3', {id: 'samples'}, `Samples: ${place_text(chosen) || chosen.group.heading}`),
    samples_charts(chosen),
  ]);
  [...explorer.querySelectorAll('select')].find((select) => select.name === focused)?.focus();
  for (const row of document.querySelectorAll('tr.picked')) { row.classList.remove('picked'); }
  for (const row of document.querySelectorAll(`tr[data-case="${chosen.index}"]`)) { row.classList.add('picked'); }
}

function show_plot(chosen) {
  const {group} = chosen;
  const axis = group.axes.find((one) => one.name === wishes.get('plot')) ?? longest_first(group.axes)[0];
  const title = html('h2', {}, [group.heading, data.hardware].filter(Boolean).join(' on '));
  document.body.className = 'plot';
  document.body.dataset.unmet =
      [...wishes].filter((wish) => wish[1] && !meets(chosen, wish)).map((wish) => wish.join('=')).join(' ');
  document.body.replaceChildren(title, axis ? axis_charts(axis, {chosen, choose() {}}) : samples_charts(chosen));
}

// The address can name a case by its axes, as in #bins=257.
function meets(one, [name, text]) {
  return one.group.axes.some(
      (axis) => name === 'plot' ? axis.name === text : axis.name === name && one.at[axis.place] === text);
}

function first_choice() {
  const all = [...cases_by_index.values()];
  const matches = (one) => [...wishes].filter((wish) => meets(one, wish)).length;
  const most = matches(least(all, (one) => -matches(one)));
  return worst_of(all.filter((one) => matches(one) === most));
}

function add_filter(table) {
  const rows = [...table.tBodies[0].rows];
  const box = html(
      'input',
      {type: 'search', placeholder: `Filter ${rows.length} rows, such as by verdict`, 'aria-label': 'Filter rows'});
  box.addEventListener('input', () => {
    const words = box.value.toLowerCase().split(' ').filter(Boolean);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => ` ${cell.textContent.toLowerCase()}`).join('');
      row.hidden = !words.every((word) => text.includes(` ${word}`));
    }
  });
  table.parentNode.before(box);
}

for (const table of document.querySelectorAll('table')) {
  if (table.rows.length > 25) { add_filter(table); }
}

if ([...cases_by_index.values()].some((one) => times_of(one).length > 0)) {
  explorer.hidden = false;
  (wishes.has('plot') ? show_plot : show)(first_choice());
  document.addEventListener('click', (event) => {
    const row = event.target.closest('tr[data-case]');
    if (!row || !getSelection().isCollapsed) { return; }
    show(cases_by_index.get(Number(row.dataset.case)));
    document.getElementById('samples').scrollIntoView({block: 'start'});
  });
}
