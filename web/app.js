// Starts the page. features.js lists its features.
import { syncWithHistory } from "./state/address.js";
import { mountHeadline } from "./features/answer/headline.js";
import { mountProblems } from "./features/answer/problems.js";
import { Core } from "./client/core.js";
import { selectModule } from "./client/modules.js";
import { getPreloads } from "./client/preload.js";
import { byId } from "./ui/dom.js";
import { startEmbed } from "./features/embed/embed.js";
import { ACTIONS, FINDINGS, SECTIONS, TABS } from "./features.js";
import { mountBasics, readEarlyInput } from "./features/form/basics.js";
import { loadLabels } from "./ui/labels.js";
import { chooseLanguage } from "./features/language/choose.js";
import { waitForTask } from "./ui/task-queue.js";
import { enableOffline } from "./features/offline/offline.js";
import { mountProjectWhenOpened } from "./features/project/entry.js";
import { session } from "./state/session.js";
import { mountSections, mountSlots, mountTabs } from "./ui/shell.js";
import { store } from "./state/store.js";

const root = document.documentElement;

function applyRootAttributes() {
  root.dataset.theme = store.get("theme").trim().toLowerCase();
  root.dataset.embed = store.embedded ? "1" : "";
}

async function startPage() {
  const language = root.lang; // boot.js chose it.
  const { module, messages } = getPreloads();
  const [core] = await Promise.all([Core.start(module, messages), loadLabels()]);
  const moduleName = selectModule();
  const earlyInput = readEarlyInput();
  session.attach(core);
  store.subscribe(applyRootAttributes);
  mountBasics();
  mountHeadline(byId("headline"));
  mountProblems(byId("problems"));
  syncWithHistory();
  store.set(earlyInput);
  const { embedded, isOverviewOpen } = store;
  if (embedded && (!isOverviewOpen || session.brokenLink)) mountTabs(byId("views"), startEmbed());
  const needsReload = () =>
    store.embedded !== embedded ||
    chooseLanguage() !== language ||
    (embedded && (store.isOverviewOpen !== isOverviewOpen || selectModule() !== moduleName));
  if (needsReload()) return location.reload(); // A restored draft can have another `lang` than its entry had.
  store.subscribe(({ fromAddress }) => fromAddress && needsReload() && location.reload());
  await mountProjectWhenOpened();
  root.dataset.state = "ready";
  if (embedded) return;
  // The first answer's frame comes before the rest of the page is built.
  await new Promise(requestAnimationFrame);
  await waitForTask();
  mountTabs(byId("views"), TABS);
  await waitForTask();
  await Promise.all([
    mountSections(byId("sections"), SECTIONS),
    mountSlots(byId("actions"), ACTIONS),
    mountSlots(byId("findings"), FINDINGS),
  ]);
  root.dataset.mounted = "true";
  enableOffline();
}

startPage();
