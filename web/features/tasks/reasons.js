// A task's chain of failed dependencies, and the remedies that a simulation has verified.
import { createButton, setChildren, h, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { ignoreRepeatClicks } from "./clicks.js";
import { applyChanges, getTaskViewState, selectCell } from "./view-state.js";

/** @import { LocalizedExplanation, LocalizedMessage } from "../../client/protocol.d.ts" */

/**
 * @param {LocalizedExplanation} why
 * @param {() => void} onFollowed
 */
export function renderWaitChain({ links, skipped, skippedAt, notes }, onFollowed) {
  const items = links.map((link) => {
    const follow = () => {
      selectCell(link.to);
      onFollowed();
    };
    const show =
      link.to &&
      h(
        "button",
        {
          type: "button",
          class: "link-button inline",
          "aria-label": t("tasks.show_task", { task: link.to.task }),
          onclick: follow,
        },
        t("tasks.show"),
      );
    return h("li", {}, renderMessage(link), " ", show);
  });
  if (skipped) items.splice(skippedAt, 0, h("li", { class: "hint" }, t("tasks.skipped_links", { count: skipped })));
  return [
    h("ol", { class: "chain" }, items),
    ...notes.map((note) => h("p", { class: "chain-note" }, renderMessage(note))),
  ];
}

/**
 * Searches for remedies in the worker. The next search or edit cancels the job.
 * @param {HTMLElement} element
 * @param {() => void} onApplied
 */
export function createRemedySearch(element, onApplied) {
  let cancel = () => {};
  /** Identifies the search whose remedies are displayed. */
  let searchKey = "";

  /** @param {import("../../client/core.js").ResponseOf<"taskWaysOut">} response */
  function showRemedies({ done, error, ways }) {
    const remedies = ways ?? [];
    redraw(element, [done, error, remedies], () => {
      const buttons = remedies.map((remedy) => {
        const onclick = ignoreRepeatClicks(() => (applyChanges(remedy.changes), onApplied()));
        return setChildren(createButton("", onclick, "primary"), renderMessage(remedy));
      });
      const caption =
        !done && !error
          ? t("tasks.trying")
          : remedies.length
            ? t("tasks.ways_out", { count: remedies.length })
            : t("tasks.no_way_out");
      return [h("span", { class: "hint" }, caption), ...buttons];
    });
  }

  return {
    /** @param {object} [request] Without a `task` it is about the whole DAG. */
    start(request = {}) {
      this.stop();
      element.hidden = false;
      const target = { ...getTaskViewState(), ...request };
      const key = JSON.stringify([session.serial, session.overview?.dag, target.at, target.run, target.task]);
      if (key !== searchKey) showRemedies({ done: false });
      searchKey = key;
      if (session.progress < 1) return;
      cancel = session.startJob("taskWaysOut", { ...target, pairs: store.pairs, budget: 1000 }, showRemedies);
    },
    stop() {
      cancel();
      element.hidden = true;
    },
  };
}
