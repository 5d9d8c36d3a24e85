// Sorting and filtering of tables.

const least_rows_to_filter = 9;

// Laying out many more rows than this takes a browser seconds.
const most_rows_at_first = 1000;

const unit_sizes = new Map(Object.entries(
    {'': 1, x: 1, '%': 1, ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12}));

// The first amount of "4.71 ms", "2 MB (1.00x)" or "1.98-2.02", or NaN.
function amount_of(text) {
  const [, digits, unit] = /^(\d[\d.]*(?:e[-+]?\d+)?)(?:-\S+)? ?([a-zA-Z%]*)/.exec(text) ?? [];
  return Number(digits) * unit_sizes.get(unit);
}

const text_order = new Intl.Collator('en', {numeric: true}).compare;

// Numbers come before words, and cells with no figure last, in either direction.
function sorted_rows(rows, at, is_figure, direction) {
  const keyed = rows.map((row) => {
    const text = row.cells[at].textContent;
    return {row, text, number: is_figure ? amount_of(text) : number_of(text)};
  });
  keyed.sort(
      (a, b) => Number.isNaN(a.number) - Number.isNaN(b.number) ||
          direction * (Number.isNaN(a.number) ? text_order(a.text, b.text) : a.number - b.number));
  return keyed.map(({row}) => row);
}

const same_value = (text, wanted) => text === wanted || number_of(text) === number_of(wanted);

// Whether a row's cells, in lower case, meet one word of a filter. docs/reports.md has the rules.
function word_test(word, columns) {
  const [, name, wanted] = /^([^=]+)=(.+)$/.exec(word) ?? [];
  const at = columns.findIndex((column) => column.name.toLowerCase() === name);
  if (at >= 0) { return (cells) => same_value(cells[at], wanted) || same_value(cells[at].split(' ')[0], wanted); }
  if (name) { return (cells) => cells.some((text) => text.split(' ').includes(word)); }
  if (Number.isFinite(number_of(word))) {
    return (cells) => cells.some(
               (text, i) => !columns[i].is_figure && text.split(/[ =,<>]/).some((part) => same_value(part, word)));
  }
  // "slower" must not find not_slower, but any part of a kernel's name should find the kernel.
  return (cells) => cells.some((text, i) => (columns[i].is_word ? text.startsWith(word) : text.includes(word)));
}

// Returns a function that makes the table show what the address asks for.
function enliven(table, number) {
  const [filter_key, sort_key] = [`.filter${number}`, `.sort${number}`];
  const rows = [...table.tBodies[0].rows];
  const columns = [...table.tHead.rows[0].cells].map((cell) => ({
                                                       cell,
                                                       name: cell.textContent,
                                                       is_figure: !cell.matches('.key, .word, .prose'),
                                                       is_word: cell.matches('.word'),
                                                     }));
  let most_rows = most_rows_at_first;

  const change = (key, given) => {
    remember([[key, given]]);
    update();
  };
  const box = html('input', {
    type: 'search',
    placeholder: 'Filter: word or column=value',
    'aria-label': 'Filter rows',
    input: () => change(filter_key, box.value),
  });
  const count = html('output', {});
  const show_all = () => {
    most_rows = Infinity;
    update();
  };
  const more = html('button', {click: show_all}, 'Show all');

  // Counted from 1, and negative for a descending order.
  const sorted_column = () => Number(address().get(sort_key));

  function update() {
    box.value = address().get(filter_key) ?? '';
    const tests = box.value.toLowerCase().split(' ').filter(Boolean).map((word) => word_test(word, columns));
    const cells_of = (row) => (row.lowered ??= [...row.cells].map((cell) => cell.textContent.toLowerCase()));
    let found = rows.filter((row) => tests.every((test) => test(cells_of(row))));
    const order = sorted_column();
    columns.forEach(({cell, is_figure}, at) => {
      const is_sorted = Math.abs(order) === at + 1;
      cell.ariaSort = is_sorted ? (order > 0 ? 'ascending' : 'descending') : null;
      if (is_sorted) { found = sorted_rows(found, at, is_figure, Math.sign(order)); }
    });
    table.tBodies[0].replaceWith(html('tbody', {}, found.slice(0, most_rows)));
    more.hidden = found.length <= most_rows;
    count.textContent = `${tests.length > 0 ? `${found.length} of ` : ''}${rows.length} rows` +
        (more.hidden ? '' : `, the first ${most_rows} shown`);
  }

  columns.forEach(({cell, name}, at) => {
    const cycle = [at + 1, -at - 1, undefined];
    const click = () => change(sort_key, cycle[cycle.indexOf(sorted_column()) + 1]);
    if (rows.length > 1 && name) { cell.replaceChildren(html('button', {click}, name)); }
  });
  if (rows.length >= least_rows_to_filter) { table.parentNode.before(html('div', {class: 'menus'}, box, count, more)); }
  return update;
}
