// The page's features. A feature is a module that exports `mount(element)`, with a line in one of these lists,
// its stylesheet in style.css, and its labels in each language of labels/.
import * as dagFile from "./features/dagfile/button.js";
import * as examples from "./features/examples/button.js";
import * as exampleNote from "./features/examples/note.js";
import * as templates from "./features/form/templates.js";
import * as events from "./features/form/events.js";
import * as settings from "./features/form/settings.js";
import * as language from "./features/language/switch.js";
import * as runs from "./features/runs/tab.js";
import * as share from "./features/share/button.js";
import * as undo from "./features/undo/undo.js";

/** @import { Loader, Section, Tab } from "./ui/shell.js" */

/**
 * The `tab` key holds an id; the first is the default. Use `() => import("./x.js")` to load one when it is opened.
 * @type {Tab[]}
 */
export const TABS = [
  { id: "timeline", title: "tab.timeline", load: () => runs },
  { id: "tasks", title: "tasks.tab", load: () => import("./features/tasks/tab.js") },
  { id: "backward", title: "backward.tab", load: () => import("./features/backward/tab.js") },
  { id: "compare", title: "compare.tab", load: () => import("./features/compare/tab.js") },
  { id: "python", title: "tab.python", load: () => import("./features/dagfile/tab.js") },
];

/**
 * The collapsible sections of the sidebar.
 * @type {Section[]}
 */
export const SECTIONS = [
  { id: "templates", title: "templates.title", load: () => templates },
  { id: "tasks", title: "tasks.section", load: () => import("./features/tasks/section.js") },
  { id: "events", title: "events.title", load: () => events },
  { id: "settings", title: "settings.title", load: () => settings },
];

/**
 * The header's buttons, from left to right.
 * @type {Loader[]}
 */
export const ACTIONS = [() => undo, () => language, () => dagFile, () => examples, () => share];

/**
 * The features below the headline.
 * @type {Loader[]}
 */
export const FINDINGS = [
  () => exampleNote,
  () => import("./features/tasks/notices.js"),
  () => import("./features/findings/findings.js"),
];
