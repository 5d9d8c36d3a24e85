// The view, kept after the # of the address, so that a reload or a link shows the same.
// An axis goes by its own name, as in #bins=257. The names of all else start with a dot, except `plot`.

const address = () => new URLSearchParams(location.hash.slice(1));

const is_axis_key = (name) => name !== 'plot' && !name.startsWith('.');

// An empty or absent value takes its name out of the address.
function remember(changes, is_outdated = () => false) {
  const kept = new URLSearchParams([...address()].filter(([name]) => !is_outdated(name)));
  for (const [name, given] of changes) {
    if (given === undefined || given === '') {
      kept.delete(name);
    } else {
      kept.set(name, given);
    }
  }
  history.replaceState(null, '', `#${kept}`);
}

function remember_case(chosen) {
  const axes = chosen.group.axes.filter((axis) => is_axis_key(axis.name));
  remember([...axes.map((axis) => [axis.name, chosen.at[axis.place]]), ['.case', chosen.index]], is_axis_key);
}

function meets(one, [name, text]) {
  return one.group.axes.some(
      (axis) => name === 'plot' ? axis.name === text : axis.name === name && one.at[axis.place] === text);
}

// The cases that fit the address best. Its case number only settles a tie, so an axis can be edited by hand.
function addressed_cases() {
  const wishes = [...address()];
  const all = [...cases_by_index.values()];
  const scores = all.map((one) => wishes.filter((wish) => meets(one, wish)).length);
  const [, most] = extent(scores);
  const best = all.filter((_, i) => scores[i] === most);
  const numbered = cases_by_index.get(number_of(address().get('.case') ?? ''));
  return best.includes(numbered) ? [numbered] : best;
}
