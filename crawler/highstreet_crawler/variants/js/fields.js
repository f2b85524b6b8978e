// Controls made of form fields: selects, radio buttons, checkboxes and input boxes.
//
// A control is `{kind, anchor, parts, label, values, current, choose(value), clear?}`, and a value is
// `{name, text, isEnabled}`. `parts` are its elements, and `current` is the chosen value's name, or null.

const isDisabled = (element) => element.matches(":disabled, [disabled], [aria-disabled=true]");

function isPlaceholder(option) {
  const text = tidy(option.text);
  if (!text || /^[-–—.\s]+$/.test(text)) return true;
  if (option.index > 0) return option.getAttribute("value") === "" && !NOTHING.test(text);
  return CHOOSE.test(text) || /^--/.test(text) || (option.value === "" && !NOTHING.test(text));
}

/** The styled widget that stands in for a hidden select, known by showing the select's text. */
function standInFor(select) {
  const shown = tidy(select.selectedOptions[0]?.text);
  const neighbours = [select.nextElementSibling, select.previousElementSibling, parentOf(select).nextElementSibling];
  return neighbours.find((element) => {
    if (!element || !isShown(element) || element.matches(`${LABEL}, select, :has(select)`)) return false;
    return /select|dropdown|chosen|choices/.test(wordsOf(element)) || (shown && textOf(element).includes(shown));
  });
}

function selectControl(select) {
  const isHidden = !isShown(select) || isClipped(select) || select.ariaHidden === "true";
  const standIn = isHidden ? standInFor(select) : null;
  if (select.multiple || select.matches(":disabled") || !(isShown(select) || standIn)) return null;
  const all = [...select.options];
  const placeholder = all.find(isPlaceholder);
  const options = all.filter((option) => !isPlaceholder(option) && !option.hidden && option.style.display !== "none");
  const names = nameValues(options.map((option) => [tidy(option.text)]));
  const parts = [select, ...(standIn ? [standIn] : [])];
  const choose = async (name) => {
    const option = options[names.indexOf(name)];
    if (!standIn || !(await chooseFromList(standIn, name))) enter(select, "selectedIndex", option.index);
  };
  return {
    kind: "select",
    anchor: select,
    parts,
    isHidden,
    label: labelOf(select, parts, names),
    values: options.map((option, at) => ({ name: names[at], text: tidy(option.text), isEnabled: !isDisabled(option) })),
    current: names[options.indexOf(select.selectedOptions[0])] ?? null,
    choose, // through the widget where there is one, since the page may listen to that alone
    clear: placeholder && !placeholder.disabled && (() => enter(select, "selectedIndex", placeholder.index)),
  };
}

/** What a shopper clicks to tick a radio button or checkbox. */
function faceOf(input) {
  const label = [...input.labels].find(isShown) ?? byId(input, "aria-labelledby")[0];
  const parent = parentOf(input);
  return label ?? (parent.querySelectorAll("input:not([type=hidden])").length === 1 ? parent : input);
}

function piecesOfTick(input) {
  const face = faceOf(input);
  const pieces = face === input ? [tidy(input.nextSibling?.textContent)].filter(Boolean) : piecesOf(face);
  if (pieces.some(cleanValue) || (pieces.length && !/\p{L}/u.test(attributeValue(face)))) return pieces;
  return [attributeValue(face) || attributeValue(input), ...pieces];
}

function tick(input) {
  const face = faceOf(input);
  press(face.matches("label") ? face : input);
}

function radioControl(all) {
  const radios = all.filter((radio) => isShown(faceOf(radio)));
  if (!radios.length) return null;
  const pieces = radios.map(piecesOfTick);
  const names = nameValues(pieces);
  const parts = [...radios, ...radios.map(faceOf)];
  const anchor = commonAncestor([...parts, parentOf(faceOf(radios[0]))]);
  return {
    kind: "radio",
    anchor,
    parts,
    label: labelOf(anchor, parts, names),
    values: radios.map((radio, at) => ({ name: names[at], text: pieces[at].join(" "), isEnabled: !isDisabled(radio) })),
    current: names[radios.findIndex((radio) => radio.checked)] ?? null,
    choose: (name) => tick(radios[names.indexOf(name)]),
  };
}

function checkboxControl(box) {
  const isNative = box.localName === "input";
  const face = isNative ? faceOf(box) : (box.labels?.[0] ?? byId(box, "aria-labelledby")[0] ?? box);
  const pieces = isNative ? piecesOfTick(box) : [captionOf(face)];
  if (!isShown(face) || isDisabled(box) || box.required || box.ariaHidden === "true") return null;
  const text = pieces.join(" ");
  const label = nameValues([pieces])[0];
  if (label.length > LONGEST_NAME || NOT_AN_OPTION.test(text)) return null;
  return {
    kind: "checkbox",
    anchor: face,
    parts: [box, face],
    label,
    isDoubtful: !MONEY.test(text),
    values: [
      { name: "No", text: "", isEnabled: true },
      { name: "Yes", text, isEnabled: true },
    ],
    current: (isNative ? box.checked : box.ariaChecked === "true") ? "Yes" : "No",
    choose: () => (isNative ? tick(box) : press(box)),
  };
}

function inputControl(box) {
  if (!isShown(box) || box.readOnly || isDisabled(box) || box.matches("[role=combobox], [aria-hidden=true]"))
    return null;
  const type = (text) => {
    box.focus({ preventScroll: true });
    enter(box, "value", text);
    box.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, composed: true }));
    box.blur();
  };
  const stated = statedLabels(box, [box]).some(tidy);
  const label = !stated && /\b(?:qty|quantity)\b/.test(wordsOf(box)) ? "" : labelOf(box, [box], []);
  return { kind: "input", anchor: box, parts: [box], label, values: [], current: box.value, choose: type };
}

const INPUT_BOX = "textarea, input:is(:not([type]), [type=text], [type=number], [type=tel], [type=range], [type=date])";

function fieldControls(elements) {
  const matching = (selector) => elements.filter((element) => element.matches(selector));
  const byOwner = Map.groupBy(matching("input[type=radio]"), (radio) => radio.form ?? radio.getRootNode());
  const sharedParent = (radio) => [...lineage(radio)].find((node) => node.querySelectorAll("[type=radio]").length > 1);
  const radioGroups = [...byOwner.values()].flatMap((radios) => [
    ...Map.groupBy(radios, (radio) => radio.name || sharedParent(radio)).values(),
  ]);
  return [
    ...matching("select").map(selectControl),
    ...radioGroups.map(radioControl),
    ...matching("input[type=checkbox], [role=checkbox], [role=switch]").map(checkboxControl),
    ...matching(INPUT_BOX).map(inputControl),
  ].filter(Boolean);
}
