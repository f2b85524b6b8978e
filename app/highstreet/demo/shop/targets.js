// What the tracker would send for a click on each element that the selectors name.
(selectors) => {
  const describe = (element) => {
    const { top, left } = element.getBoundingClientRect();
    const [id, name, type] = ["id", "name", "type"].map((key) => element.getAttribute(key) ?? undefined);
    const classes = [...element.classList];
    return { tag: element.localName, id, name, type, classes, top: Math.round(top), left: Math.round(left) };
  };
  const chainOf = (element) => [describe(element), ...(element == document.body ? [] : chainOf(element.parentElement))];
  const targetOf = (element) => {
    const { width, height } = element.getBoundingClientRect();
    const alike = [...element.parentElement.children].filter(
      (other) => other.localName == element.localName && other.className == element.className,
    );
    return {
      chain: chainOf(element),
      width: Math.round(width),
      height: Math.round(height),
      rank: alike.indexOf(element) + 1,
      href: element.getAttribute("href") ?? "",
    };
  };
  const targets = selectors.map((selector) => [selector, [...document.querySelectorAll(selector)].map(targetOf)]);
  return JSON.stringify({ height: document.documentElement.scrollHeight, targets: Object.fromEntries(targets) });
}
