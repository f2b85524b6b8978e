// Draws the whole shop from its JSON API.
const PAINTS = { Navy: "#27406b", Moss: "#5b7550", White: "#fff" };
const api = (name, query) => fetch(`/api/${name}?${new URLSearchParams(query)}`).then((answer) => answer.json());

function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function topBar() {
  const panel = h("div", { class: "x-fly" });
  const open = async () =>
    panel.replaceChildren(...(await api("menu", {})).map(({ name, href }) => h("a", { href }, name)));
  const menu = h("div", { class: "x-menu", onmouseenter: open, onmouseleave: () => panel.replaceChildren() },
    h("button", { "aria-haspopup": "true" }, "Departments ▾"), panel);
  return h("div", { class: "x-top" }, h("a", { class: "x-logo", href: "/" }, "zestly"), menu,
    h("a", { href: "/story" }, "Our story"), h("a", { href: "/bag" }, "Bag"));
}

function cookieBanner() {
  const close = () => { localStorage.cookies = "seen"; veil.remove(); };
  const veil = h("div", { class: "x-veil" }, h("div", { role: "dialog", "aria-label": "Cookies" },
    h("p", {}, "We use cookies to remember your bag."),
    h("button", { onclick: close }, "Reject all"), h("button", { onclick: close }, "Accept all")));
  return localStorage.cookies ? "" : veil;
}

function list(view, title, query) {
  const tiles = h("div", { class: "x-tiles" });
  const end = h("div", { class: "x-end" });
  let page = 0;
  const watcher = new IntersectionObserver(([entry]) => entry.isIntersecting && load());
  async function load() {
    watcher.disconnect();
    const { cards, more } = await api("list", { ...query, page: ++page });
    tiles.append(...cards.map((card) => h("a", { class: "x-tile", href: card.href },
      h("img", { src: card.image, alt: "" }), h("div", {}, card.title), h("b", {}, `${card.price} €`))));
    if (more) watcher.observe(end);
  }
  document.title = `${title} · Zestly`;
  view.append(h("h1", {}, title), tiles, end);
  load();
}

async function product(view, id) {
  const item = await api("item", { id });
  if (!item) return text(view, "Page not found", "We looked everywhere.");
  const chosen = { ...item.combinations[0] };
  const amount = h("div", { class: "x-amount" });
  const code = h("span", {});
  const buttons = [];
  let latest = 0;

  async function choose(choice) {
    Object.assign(chosen, choice);
    for (const { name, value, button } of buttons) {
      const wanted = Object.entries({ ...chosen, [name]: value });
      button.disabled = !item.combinations.some((one) => wanted.every(([key, text]) => one[key] === text));
      button.setAttribute("aria-pressed", chosen[name] === value);
    }
    const mine = ++latest;
    const answer = await api("price", { id, ...chosen });
    if (mine !== latest) return;
    amount.textContent = `${answer.price} €`;
    code.textContent = answer.sku;
  }

  const groups = Object.entries(item.options).map(([name, values]) => h("div", { class: "x-pick" },
    h("div", { class: "x-name" }, name),
    h("div", {}, ...values.map((value) => {
      const onclick = () => choose({ [name]: value });
      const button = name === "Colour"
        ? h("button", { onclick, class: "x-dot", "aria-label": value, style: `background:${PAINTS[value]}` })
        : h("button", { onclick }, value);
      buttons.push({ name, value, button });
      return button;
    }))));
  document.title = `${item.title} · Zestly`;
  view.append(h("div", { class: "x-item" }, h("img", { src: item.image, alt: item.title }), h("div", {},
    h("h1", {}, item.title), amount, ...groups,
    h("button", { class: "x-buy", onclick: () => fetch("/bag/add", { method: "POST" }) }, "Add to bag"),
    h("p", {}, "In stock, ships tomorrow"), h("p", {}, item.text), h("p", {}, `Brand: ${item.brand}`),
    h("p", {}, `MPN: ${item.mpn}`), h("p", {}, "SKU: ", code))));
  choose({});
}

function text(view, title, words) {
  document.title = `${title} · Zestly`;
  view.append(h("h1", {}, title), h("p", {}, words));
}

const view = h("div", { class: "x-view" });
const [, section, name] = location.pathname.split("/");
document.getElementById("root").append(topBar(), view, cookieBanner());
if (!section) list(view, "Fresh picks", {});
else if (section === "browse") list(view, name[0].toUpperCase() + name.slice(1), { category: name });
else if (section === "i") product(view, name);
else if (section === "story") text(view, "Our story", "Zestly is a simulated shop. Nothing can be bought here.");
else text(view, "Page not found", "We looked everywhere.");
