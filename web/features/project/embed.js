// The footer of an embedded overview, and its clock.
import { getCurrentSeconds } from "../../state/session.js";
import { h } from "../../ui/dom.js";
import { createOpenLink } from "../embed/embed.js";

/**
 * @import { ResponseOf } from "../../client/core.js"
 * @import { Project } from "./project.js"
 */

const REFRESH_INTERVAL_MS = 60_000;

export function createEmbedFooter() {
  /** @type {Project | undefined} Set if its link has no fixed `from`. */
  let followingProject;
  setInterval(() => document.hidden || followingProject?.change({ now: getCurrentSeconds() }), REFRESH_INTERVAL_MS);
  return {
    element: h("div", { class: "embed-footer" }, createOpenLink()),
    /**
     * @param {Project} project
     * @param {ResponseOf<"projectSummary">} [summary]
     */
    update(project, summary) {
      if (summary?.done) followingProject = summary.followsClock ? project : undefined;
    },
  };
}
