// Menus in which a value can be typed.

const typing_pause_ms = 1000;

// The browser's own search forgets what was typed when a choice redraws the menu, and takes 10000 for 1000.
let typing = {};

function type_into(name, texts, pick, event) {
  if (event.key.length !== 1 || event.key === ' ' || event.ctrlKey || event.metaKey || event.altKey) { return; }
  event.preventDefault();
  // Keeping the first `pick` means that the values passed on the way to 257 move no other menu.
  if (typing.name !== name || event.timeStamp > typing.until) { typing = {name, pick, text: ''}; }
  typing.text += event.key.toLowerCase();
  const lowered = texts.map((text) => text.toLowerCase());
  const exact = lowered.indexOf(typing.text);
  const at = exact >= 0 ? exact : lowered.findIndex((text) => text.startsWith(typing.text));
  if (at >= 0) { typing.pick(at); }
  typing.until = performance.now() + typing_pause_ms;
}

function menu(name, texts, current, pick) {
  const select = html(
      'select', {
        name,
        'data-focus': `menu ${name}`,
        change: () => pick(select.selectedIndex),
        keydown: (event) => type_into(name, texts, pick, event),
      },
      texts.map((text) => html('option', {}, shortened(text, 80))));
  select.selectedIndex = current;
  return html('label', {}, shortened(name, 40), select);
}
