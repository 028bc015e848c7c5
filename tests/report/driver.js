// Runs one scenario on the report, and replaces the page with what it saw, as JSON.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const names = () => texts(".entry .name");

async function follow(link) {
  const arrived = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  link.click();
  await arrived;
}

function searchFor(text) {
  const [field] = all("#search");
  field.value = text;
  field.dispatchEvent(new Event("input"));
  return names();
}

function sortBy(key) {
  all(`[data-sort=${key}]`)[0].click();
  return names();
}

const scenarios = {
  list() {
    const seen = { first: names(), byName: sortBy("name"), reversed: sortBy("name"), byFigure: sortBy("figure") };
    const background = () => getComputedStyle(document.body).backgroundColor;
    const before = background();
    all("#theme")[0].click();
    const requests = performance.getEntriesByType("resource").length;
    return { ...seen, found: searchFor("A.S sta"), themesDiffer: background() !== before, requests };
  },

  async code() {
    await follow(all(".entry")[0]);
    all("[data-role=d]").find((name) => name.textContent.startsWith("%")).dispatchEvent(new Event("mouseover", { bubbles: true }));
    const marked = all(".marked").map((name) => name.closest("[data-side]").dataset.side + name.dataset.role);
    const seen = { edits: texts(".edit"), marked, source: texts(".source").filter(Boolean) };
    const wasFolded = !texts("[data-side]").includes(".L9:");
    await follow(all("[data-role=b]")[1]);
    return { ...seen, wasFolded, target: texts(".target [data-side]")[1] };
  },

  async many() {
    const elements = all("#page *").length;
    const [list] = all("#list");
    list.scrollTop = list.scrollHeight;
    list.dispatchEvent(new Event("scroll"));
    const last = names().at(-1);
    searchFor("f4321");
    await follow(all(".entry")[0]);
    return { elements, last, opened: texts("h1")[0] };
  },

  async hostile() {
    const seen = { images: 0, pagesWithText: 0 };
    for (const entry of [null, 0, 1]) {
      if (entry !== null) await follow(all(".entry")[entry]);
      seen.images += all("img").length;
      seen.pagesWithText += Number(texts("#view")[0].includes("<img src=x onerror=alert(1)>"));
    }
    return seen;
  },
};

const { scenario } = document.getElementById("driver").dataset;
const seen = await Promise.resolve().then(scenarios[scenario]).catch((error) => ({ error: error.stack }));
document.body.textContent = JSON.stringify(seen);
