// The editor of the event list.
import { createButton, h, createIconButton, redraw } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { ignoreRepeatClicks } from "../tasks/clicks.js";
import { createCardPages } from "./card-pages.js";
import { EVENT_ACTIONS } from "./event-actions.js";
import { refreshFields, revealField, createSelectField, createTextField } from "./fields.js";

const EVENTS_PER_PAGE = 25;

/** @param {string} action */
const isKnownAction = (action) => Object.hasOwn(EVENT_ACTIONS, action);
/** @param {string} action */
const getActionLabel = (action) => (isKnownAction(action) ? t(`events.do.${action}`) : action);

/** @param {number} number */
function getEventAction(number) {
  const [key, text] = [`event${number}.do`, store.get(`event${number}.do`)];
  return isKnownAction(text) ? text : (session.parseResult.canonical[key] ?? text);
}

/**
 * Adds an event to the end of the list, as one step that can be undone.
 * @param {Record<string, string>} values by key, without the prefix: `{ do: "pause", at: "2023-08-05" }`
 * @returns {string} its prefix
 */
function addEvent(values) {
  const prefix = `event${(store.listNumbers("event").at(-1) ?? 0) + 1}.`;
  store.set(Object.fromEntries(Object.entries(values).map(([name, value]) => [prefix + name, value])));
  return prefix;
}

/**
 * @param {number} number
 * @param {string[]} dags to choose from, if there is a choice
 * @param {() => void} onRemoved
 */
function createEventCard(number, dags, onRemoved) {
  const [prefix, action] = [`event${number}.`, getEventAction(number)];
  const remove = ignoreRepeatClicks(() => {
    store.removeAll(prefix);
    onRemoved();
  });
  return h(
    "div",
    {
      class: "card fields",
      role: "group",
      "aria-label": t("events.event", { number, action: getActionLabel(action) }),
    },
    h(
      "div",
      { class: "card-title" },
      h("strong", {}, getActionLabel(action)),
      createIconButton("close", t("events.remove", { number }), remove),
    ),
    createTextField(`${prefix}at`, t("events.at")),
    dags.length > 1 &&
      createSelectField(
        `${prefix}dag_id`,
        "dag_id",
        dags.map((id, i) => [i || store.get(`${prefix}dag_id`) === id ? id : "", id]),
      ),
    isKnownAction(action) && EVENT_ACTIONS[action](prefix),
    h("div", { class: "slot", "data-command": prefix }), // Filled by tasks/commands.js.
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  const list = h("div", { class: "slot" });
  const pages = createCardPages("event", EVENTS_PER_PAGE, renderEvents);

  /** @param {string} action */
  function addDefaultEvent(action) {
    const { dag = "", dags = [] } = session.overview ?? {};
    const { at = "" } = session.overview ? session.call("nextEventTime") : {};
    const first = dag === dags[0];
    const schedule = action === "edit" && first ? store.get("schedule") : "";
    const prefix = addEvent({
      do: action,
      at,
      dag_id: first ? "" : dag,
      "set.schedule": schedule,
      ...session.call("eventValues", { text: action }).values,
    });
    renderEvents();
    revealField(`${prefix}at`);
  }

  const addButtons = Object.keys(EVENT_ACTIONS).map((action) =>
    createButton(
      t("events.add", { action: getActionLabel(action) }),
      ignoreRepeatClicks(() => addDefaultEvent(action)),
      "small",
    ),
  );

  const drainButton = addButtons[Object.keys(EVENT_ACTIONS).indexOf("drain")];

  function renderEvents() {
    drainButton.hidden = !session.overview?.canDrain;
    const [numbers, dags] = [pages.selectNumbers(store.listNumbers("event")), session.overview?.dags ?? []];
    const renderKey = [numbers, numbers.map(getEventAction), dags.length > 1 && dags, loadCount];
    redraw(list, renderKey, () => {
      refreshFields();
      return numbers.map((number) => createEventCard(number, dags, () => addButtons[0].focus()));
    });
  }

  // Another scenario may have the same events with other keys.
  let loadCount = 0;
  store.subscribe(({ fromAddress, navigate }) => void (loadCount += Number(Boolean(fromAddress || navigate))));
  element.append(
    h("p", { class: "hint" }, t("events.hint")),
    list,
    pages.moreButton,
    h("div", { class: "buttons" }, addButtons),
  );
  const renderWhenIdle = session.deferWhenBusy(renderEvents);
  session.on("read", renderWhenIdle);
  session.on("shown", renderWhenIdle);
  renderEvents();
  return {
    summary() {
      const numbers = store.listNumbers("event");
      return numbers.length > 2
        ? t("events.count", { count: numbers.length })
        : numbers.map((number) => getActionLabel(getEventAction(number))).join(t("page.separator"));
    },
  };
}
