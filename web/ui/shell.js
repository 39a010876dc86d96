// Mounts the lists of features.js: tabs, collapsible sections and plain slots.
import { createAlert, h, redraw } from "./dom.js";
import { onFieldsRefreshed, refreshFields } from "../features/form/fields.js";
import { t } from "./labels.js";
import { createTabList } from "./tab-list.js";
import { waitForTask } from "./task-queue.js";
import { session } from "../state/session.js";
import { store } from "../state/store.js";

/**
 * @typedef {object} Mounted What `mount` may return.
 * @property {() => void} [update] A tab's: called while it is visible, after each simulation and each change of a view key.
 * @property {() => string} [summary] A section's: a short summary of its content, shown beside its title.
 * @typedef {{ mount(element: HTMLElement): Mounted | void }} Feature
 * @typedef {() => Feature | Promise<Feature>} Loader
 * @typedef {{ id: string, title: string, load: Loader }} Tab `title` is a label's id.
 * @typedef {Tab} Section
 */

/**
 * @param {HTMLElement} element
 * @param {Loader} load
 * @returns {Promise<Mounted>}
 */
async function mountInto(element, load) {
  let feature;
  try {
    feature = await load();
  } catch {
    element.append(createAlert(t("page.part_failed")));
  }
  const mounted = feature?.mount(element) ?? {};
  refreshFields();
  return mounted;
}

/**
 * @param {HTMLElement} parent
 * @param {Loader[]} loaders
 */
export function mountSlots(parent, loaders) {
  return Promise.all(loaders.map((load) => mountInto(parent.appendChild(h("div", { class: "slot" })), load)));
}

/**
 * @param {HTMLElement} parent
 * @param {Section[]} sections
 */
export function mountSections(parent, sections) {
  return Promise.all(
    sections.map(async ({ id, title, load }) => {
      const [body, badge] = [h("div", { class: "fields" }), h("span", { class: "badge" })];
      parent.append(h("details", { id: `section-${id}` }, h("summary", {}, h("span", {}, t(title)), badge), body));
      await waitForTask();
      const { summary } = await mountInto(body, load);
      const showSummary = () => {
        const text = summary?.() ?? "";
        redraw(badge, text, () => text);
      };
      onFieldsRefreshed(showSummary);
      showSummary();
    }),
  );
}

/**
 * @param {HTMLElement} parent
 * @param {Tab[]} tabs
 */
export function mountTabs(parent, tabs) {
  const openTab = (/** @type {number} */ index) => store.set({ tab: index ? tabs[index].id : "" }, { navigate: true });
  const getActiveIndex = () =>
    Math.max(
      0,
      tabs.findIndex(({ id }) => id === store.get("tab")),
    );
  const tabList = createTabList(
    tabs.map(({ id, title }) => ({ id: `tab-${id}`, title: t(title), panelId: `panel-${id}` })),
    openTab,
  );
  const panels = tabs.map(({ id }) =>
    h("div", { role: "tabpanel", id: `panel-${id}`, "aria-labelledby": `tab-${id}` }),
  );
  /** @type {Mounted[]} */
  const mounted = [];

  async function showActiveTab() {
    const index = getActiveIndex();
    parent.hidden = !session.overview;
    tabList.select(index);
    panels.forEach((panel, i) => (panel.hidden = i !== index));
    if (!session.overview) return;
    if (!mounted[index]) {
      mounted[index] = {};
      mounted[index] = await mountInto(panels[index], tabs[index].load);
    }
    if (session.isLarge) await waitForTask();
    if (index === getActiveIndex() && session.overview) mounted[index].update?.();
  }

  tabList.element.setAttribute("aria-labelledby", "views-title");
  tabList.element.hidden = tabs.length < 2;
  parent.append(tabList.element, ...panels);
  session.on("shown", showActiveTab);
  showActiveTab();
}
