// The Tasks tab: the grid at an instant, the selected cell, the pools' slots and the graph, kept in sync.
import { createButton, h, redraw } from "../../ui/dom.js";
import { revealField } from "../form/fields.js";
import { t } from "../../ui/labels.js";
import { IDLE_DELAY_MS } from "../../ui/visibility.js";
import { scheduleTask } from "../../ui/task-queue.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { mountDetails } from "./details.js";
import { mountPoolSizes } from "./pools.js";
import { renderWaitChain, createRemedySearch } from "./reasons.js";
import { callTaskView, getTaskViewState, selectCell, renderStateLabel } from "./view-state.js";
import { mountScrubber } from "./scrubber.js";
import { getCurrentDagPrefix } from "./section.js";
import { mountScrollView } from "./scroll-view.js";

/** The task instances that one slice indexes: a few milliseconds of work. */
const INDEX_BUDGET = 20_000;

const MAX_OFFSET = 1e6;
/** @type {Record<string, [columns: number, rows: number]>} */
const MOVES = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Home: [-MAX_OFFSET, 0],
  End: [MAX_OFFSET, 0],
  PageUp: [0, -15],
  PageDown: [0, 15],
  Enter: [0, 0],
};

/** Adds to the current DAG a few tasks that compete for a pool and depend on the past. */
function addExample() {
  const prefix = getCurrentDagPrefix();
  const keys = {
    tasks: "extract >> [clean, check] >> load",
    "default_args.depends_on_past": "true",
    "default_args.duration": "10m",
    "default_args.pool": "etl",
    "task.clean.duration": "25m",
    "task.clean.priority_weight": "5",
  };
  const pools = /\betl\b/.test(store.get("pools"))
    ? store.get("pools")
    : [store.get("pools"), "etl:2"].filter(Boolean).join(", ");
  store.set({ ...Object.fromEntries(Object.entries(keys).map(([key, value]) => [prefix + key, value])), pools });
}

function createEmptyState() {
  const type = () => revealField(`${getCurrentDagPrefix()}tasks`);
  return h(
    "div",
    { class: "tasks-empty" },
    h("h3", {}, t("tasks.empty_title")),
    h("p", {}, t("tasks.empty_text")),
    h("code", {}, "extract >> [clean, check] >> load"),
    h(
      "div",
      { class: "buttons chrome" },
      createButton(t("tasks.try_example"), addExample, "primary"),
      createButton(t("tasks.type_own"), type),
    ),
  );
}

/**
 * @param {HTMLElement} parent
 * @param {string} name of the labels
 */
function appendSection(parent, name) {
  const title = h(
    "div",
    { class: "block-title" },
    h("h3", {}, t(`tasks.${name}`)),
    h("span", { class: "hint" }, t(`tasks.${name}_hint`)),
  );
  return parent.appendChild(h("section", { class: `task-block ${name}` }, title));
}

/** @param {HTMLElement} element */
export function mount(element) {
  const [empty, main] = [createEmptyState(), h("div", { class: "tasks" })];
  element.append(empty, main);
  const scrubber = mountScrubber(main);

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [move, timeStep] = [MOVES[event.key], { ",": -1, ".": 1 }[event.key]];
    if (move) selectCell(callTaskView("taskMove", { columns: move[0], rows: move[1] }).cell);
    else if (timeStep) scrubber.step(timeStep);
    else if (event.key === "Escape") selectCell(null);
    else return;
    event.preventDefault();
  }

  const gridBlock = main.appendChild(h("section", { class: "task-grid" }));
  const grid = mountScrollView(gridBlock, "taskGrid", 400, {
    tabindex: 0,
    role: "application",
    "aria-label": t("tasks.grid"),
    onkeydown,
  });
  const focusGrid = () => /** @type {HTMLElement} */ (gridBlock.firstElementChild).focus({ preventScroll: true });
  const [legend, caption] = [h("div", { class: "task-legend" }), h("p", { class: "hint" })];
  const blockedNotice = h("div", { class: "slot" });
  main.append(h("div", { class: "task-key" }, legend, caption));
  const [cellRemedies, dagRemedies] = [h("div", { class: "ways-out chrome" }), h("div", { class: "ways-out chrome" })];
  const searches = {
    cell: createRemedySearch(cellRemedies, focusGrid),
    dag: createRemedySearch(dagRemedies, focusGrid),
  };
  const details = mountDetails(main, cellRemedies, focusGrid);
  main.append(blockedNotice); // Below the buttons, which must not move when one is pressed.
  const pools = mountPoolSizes(main);
  const gantt = mountScrollView(appendSection(main, "gantt"), "taskGantt", 4000, {});
  const graph = mountScrollView(appendSection(main, "graph"), "taskGraph", 400, {
    tabindex: 0,
    role: "group",
    "aria-label": t("tasks.graph"),
  });
  let previous = { serial: -1, dag: "", at: "", cell: "" };
  let timer = 0;
  let cancelIndexing = () => {};
  let drawDetails = () => {};
  const drawDetailsWhenIdle = session.deferWhenBusy(() => drawDetails());

  /** @param {boolean} isCellBlocked If true, the details panel already explains it. */
  function showBlockedNotice(isCellBlocked) {
    if (!session.overview) return;
    const { why, deadlock } = isCellBlocked ? {} : callTaskView("taskStuck");
    redraw(blockedNotice, why, () => {
      const title = h("strong", {}, t(deadlock ? "tasks.deadlock" : "tasks.stuck"));
      return (
        why &&
        h(
          "div",
          { class: `notice task-stuck ${deadlock ? "danger" : ""}`, role: "status" },
          title,
          renderWaitChain(why, focusGrid),
          dagRemedies,
        )
      );
    });
    if (why) searches.dag.start({ task: "" });
    if (isCellBlocked) searches.cell.start();
  }

  /** Draws the tab once the engine has indexed the simulation, which takes several slices for a large one. */
  function update() {
    cancelIndexing();
    drawDetails = () => {};
    const { done, error } = session.call("indexTasks", { budget: INDEX_BUDGET });
    element.ariaBusy = String(!done && !error);
    if (done || error) draw();
    else cancelIndexing = scheduleTask(update);
  }

  function draw() {
    // Without tasks, the response has only the `tasks` key.
    const position = /** @type {Required<import("../../client/protocol.d.ts").PositionResponse>} */ (
      callTaskView("taskPosition")
    );
    [empty.hidden, main.hidden] = [position.tasks > 0, !position.tasks];
    clearTimeout(timer);
    for (const search of Object.values(searches)) search.stop();
    if (!position.tasks) return;
    const { at, run, task } = getTaskViewState();
    const next = { serial: session.serial, dag: session.overview?.dag ?? "", at, cell: `${run} ${task}` };
    const newCell = task && (next.cell !== previous.cell || next.serial !== previous.serial) ? "cell" : "";
    const hasTimeChanged = next.at !== previous.at || next.dag !== previous.dag;
    scrubber.update(position);
    grid.draw(newCell || (hasTimeChanged || next.serial !== previous.serial ? "position" : ""));
    drawDetails = () => drawBelowGrid(position, next, newCell);
    if (next.serial === previous.serial) drawDetails();
    else drawDetailsWhenIdle();
  }

  /**
   * @param {Required<import("../../client/protocol.d.ts").PositionResponse>} position
   * @param {typeof previous} next
   * @param {string} newCell "cell" if the selected cell is to be revealed
   */
  function drawBelowGrid(position, next, newCell) {
    if (next.serial !== previous.serial || next.dag !== previous.dag) {
      const states = callTaskView("taskLegend");
      redraw(legend, states, () => states.map(renderStateLabel));
      caption.textContent = [
        t(position.runs ? "tasks.columns" : "tasks.no_runs", { zone: position.zone }),
        position.omittedRuns > 0 && t("tasks.omitted_runs", { count: position.omittedRuns }),
      ]
        .filter(Boolean)
        .join(t("page.separator"));
      pools.update();
    }
    const isCellBlocked = details.update()?.stuck ?? false;
    gantt.drawWhenSeen();
    graph.drawWhenSeen(newCell);
    if (next.at === previous.at || next.serial !== previous.serial) showBlockedNotice(isCellBlocked);
    else timer = window.setTimeout(showBlockedNotice, IDLE_DELAY_MS, isCellBlocked);
    previous = next;
  }

  return { update };
}
