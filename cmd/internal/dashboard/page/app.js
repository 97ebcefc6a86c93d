import { byId, duration, isOpen } from "./dom.js?token=TOKEN";
import { drawPanels, drawTiles } from "./panels.js?token=TOKEN";
import { drawReport } from "./report.js?token=TOKEN";
import { drawTimeline } from "./timeline.js?token=TOKEN";

const betweenPolls = 150, betweenRetries = 2000;
const state = { version: 0, rows: [], totals: null, report: 0, lost: false, chosen: null };

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${response.status}`);
  return response.json();
}

function merge(changes) {
  const rows = state.rows.filter((row) => row.id >= changes.first);
  for (const row of changes.rows) rows[row.id - changes.first] = row;
  Object.assign(state, { version: changes.version, totals: changes.totals, rows });
}

// A task's time is its sub-agent's.
const isRunningTool = (row) => row.kind === "tool" && row.state === "running" && row.title !== "task";

// Returns the state to colour by, what is happening, and since when.
function activity() {
  const { totals, rows } = state, open = rows.filter(isOpen);
  if (totals.ending) return [totals.failed ? "failed" : totals.report ? "done" : "idle", totals.ending];
  if (state.lost) return ["failed", "The connection to the program is lost. This is the last that it said."];
  const asking = open.find((row) => row.state === "waiting");
  if (asking) return ["waiting", `Waiting for your answer in the terminal: ${asking.title} ${asking.summary ?? ""}`, asking.start];
  const steps = open.filter((row) => row.kind === "reply" || isRunningTool(row));
  const step = steps[0], others = steps.length > 1 ? `, and ${steps.length - 1} more` : "";
  if (step) {
    const what = step.kind === "reply" ? `Asking the model${step.summary ? `: ${step.summary.toLowerCase()}` : ""}` : `Running ${step.title} ${step.summary ?? ""}`;
    return ["running", (step.agent ? `Sub-agent ${step.agent}: ` : "") + what + others, step.start];
  }
  const last = rows.at(-1);
  if (open.length || totals.report) return ["running", last?.kind === "note" ? `Working: ${last.summary}` : "Working", last?.start];
  return last?.kind === "stop" ? ["failed", `Stopped, ${last.summary}`] : ["idle", "Waiting for a request"];
}

function drawStatus() {
  if (!state.totals) return;
  const [kind, text, since] = activity(), { totals, rows } = state;
  const whole = (start) => Math.floor((Date.now() - start) / 1000) * 1000;
  byId("status").className = kind;
  byId("status").firstChild.className = `dot ${kind}`;
  if (byId("doing").textContent !== text) byId("doing").textContent = text;
  byId("for").textContent = since && whole(since) > 0 ? duration(whole(since)).replace(".0", "") : "";
  // The totals hold what has ended, so the steps in progress are added here.
  const open = totals.ending || state.lost ? [] : rows.filter(isOpen), replies = open.filter((row) => row.kind === "reply");
  const soFar = (steps) => steps.reduce((total, row) => total + whole(row.start), 0);
  drawTiles({
    ...totals,
    asking: replies.length,
    worked: totals.worked + soFar(totals.report && !totals.ending && !state.lost ? [rows[0]] : open.filter((row) => row.kind === "request")),
    in_model: totals.in_model + soFar(replies),
    in_tools: totals.in_tools + soFar(open.filter(isRunningTool)),
    on_user: totals.on_user + soFar(open.filter((row) => row.state === "waiting")),
  });
}

// Until the user chooses, a run of a spec shows its activity, and then its result.
function drawTabs() {
  const view = state.chosen ?? (state.report && state.totals.ending ? "report" : "activity");
  byId("tabs").hidden = !state.report;
  byId("tiles").hidden = view === "report" && !state.totals.billed.requests;
  for (const name of ["report", "activity"]) {
    byId(name).hidden = name !== view;
    byId(`show-${name}`).ariaPressed = name === view;
  }
}

async function update() {
  const changes = await get(`state?token=TOKEN&since=${state.version}`), { totals } = changes;
  if (totals.report !== state.report) drawReport(await get("report?token=TOKEN"));
  merge(changes);
  Object.assign(state, { report: totals.report, lost: false });
  document.title = `${totals.title} · coding-agent`;
  byId("title").textContent = totals.title;
  byId("place").textContent = [totals.place, totals.model].filter(Boolean).join(" · ");
  drawTabs();
  drawStatus();
  drawTimeline(state.rows);
  drawPanels(state.rows, changes.files, totals);
}

for (const name of ["report", "activity"]) {
  byId(`show-${name}`).onclick = () => {
    state.chosen = name;
    drawTabs();
  };
}

const clock = setInterval(drawStatus, 500);
while (!state.totals?.ending) {
  try {
    await update();
    await sleep(betweenPolls);
  } catch (error) {
    console.error(error);
    state.lost = true;
    await sleep(betweenRetries);
  }
}
clearInterval(clock);
