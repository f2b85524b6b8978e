// Readies a loaded page for its screenshot, and lists its elements as the tracker would describe them.
async ({ maxHeight, maxElements }) => {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const attribute = (element, name) => Element.prototype.getAttribute.call(element, name)?.slice(0, 200) || "";
  const classesOf = (element) => [...element.classList].filter((name) => name.length <= 200).slice(0, 64);
  const childrenOf = Object.getOwnPropertyDescriptor(Element.prototype, "children").get; // a form's fields hide its own
  const root = document.documentElement;

  // Lazy images load once they have been in view.
  for (let top = innerHeight; top < Math.min(root.scrollHeight, maxHeight); top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await pause(100);
  }
  scrollTo({ top: 0, behavior: "instant" });
  await Promise.race([pause(3000), Promise.allSettled([...document.images].map((image) => image.decode()))]);

  // A first visit meets a consent banner, which would cover what most shoppers see.
  const banners = ["id", "class"].flatMap((name) => [`[${name}*=cookie i]`, `[${name}*=consent i]`]);
  for (const element of document.body.querySelectorAll(banners.join())) {
    if (getComputedStyle(element).position == "fixed") element.style.setProperty("display", "none", "important");
  }

  const rankOf = (target) => {
    const classes = classesOf(target);
    let rank = 0;
    for (let element = target; element && rank < 1000; element = element.previousElementSibling) {
      const others = classesOf(element);
      const alike = !classes.length || !others.length || others.some((name) => classes.includes(name));
      if (alike && element.localName == target.localName) rank++;
    }
    return rank;
  };

  // In the order of an event's path: through open shadow roots, and from a slot to what it shows.
  const below = (element) => {
    if (element.shadowRoot) return element.shadowRoot.children;
    const assigned = element instanceof HTMLSlotElement ? element.assignedElements() : [];
    return assigned.length ? assigned : element.localName == "svg" ? [] : childrenOf.call(element);
  };

  const nodes = [];
  const visit = (element, parent) => {
    const style = getComputedStyle(element);
    if (nodes.length >= maxElements || style.display == "none") return;
    const { left, top, width, height } = element.getBoundingClientRect();
    const index = nodes.length;
    const [id, name, type] = ["id", "name", "type"].map((name) => attribute(element, name));
    nodes.push({
      parent,
      element: { tag: element.localName, id, name, type, classes: classesOf(element) },
      rank: rankOf(element),
      box: style.visibility == "visible" && width && height ? [left + scrollX, top + scrollY, width, height] : null,
    });
    for (const child of below(element)) visit(child, index);
  };
  visit(document.body, null);
  const wellFormed = (_, value) => (typeof value == "string" ? value.toWellFormed() : value);
  return JSON.stringify({ width: root.clientWidth, height: Math.max(root.scrollHeight, innerHeight), nodes }, wellFormed);
}
