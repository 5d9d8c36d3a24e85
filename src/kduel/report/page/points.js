// The points of a chart. Each gives its figures to the mouse, a finger and the keyboard alike.

const tip = html('div', {id: 'tip', role: 'tooltip', hidden: ''});

function show_tip(target, text) {
  tip.textContent = text;
  tip.hidden = false;
  document.body.append(tip);
  const box = target.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${scrollX + Math.max(4, Math.min(room, box.left + (box.width - tip.offsetWidth) / 2))}px`;
  const fits_above = box.top > tip.offsetHeight + 8;
  tip.style.top = `${scrollY + (fits_above ? box.top - tip.offsetHeight - 4 : box.bottom + 4)}px`;
}

function hide_tip() {
  tip.hidden = true;
  tip.style.left = '0';
}

function figures_text(one) {
  const span = ({low, high}, spell, meaning) =>
      (low && high ? ` (${meaning} ${spell(low, 4)} to ${spell(high, 4)})` : '');
  return [
    place_text(one),
    ...times_of(one).map(
        (entry) => `${entry.name}: ${time_text(entry.value, 4)}${span(with_spread(entry), time_text, 'middle 80%')}`),
    ...speedups_of(one).map(
        (entry) =>
            `${entry.name}: ${speedup_text(entry.value, 4)}${span(entry, speedup_text, 'interval')}, ${entry.verdict}`),
    one.floor && `floor: ${time_text(one.floor, 4)}`,
  ].filter(Boolean)
      .join('\n');
}

const arrow_steps = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1
};

// The attributes of a point. Tab stops at one point of each chart, and the arrow keys lead from there to the others.
function point(chart_name, one, is_tab_stop, choose) {
  const reveal = (event) => show_tip(event.currentTarget, figures_text(one));
  const pick = (event) => {
    event.currentTarget.focus({preventScroll: true});
    choose(one);
  };
  const keydown = (event) => {
    if (event.key in arrow_steps) {
      const all = [...event.currentTarget.ownerSVGElement.querySelectorAll('[tabindex]')];
      all[all.indexOf(event.currentTarget) + arrow_steps[event.key]]?.focus();
    } else if (event.key === 'Enter' || event.key === ' ') {
      pick(event);
    } else {
      if (event.key === 'Escape') { hide_tip(); }
      return;
    }
    event.preventDefault();
  };
  return {
    role: 'button',
    tabindex: is_tab_stop ? 0 : -1,
    'aria-label': place_text(one),
    'aria-describedby': tip.id,
    'data-focus': `${chart_name} ${one.index}`,
    pointerenter: reveal,
    pointerleave: hide_tip,
    focus: reveal,
    blur: hide_tip,
    click: pick,
    keydown,
  };
}
