// The server's jobs. Your work lists them all, and the form shows the job that it last started.
// The server is asked for them again for as long as any is at work.

import { current, currentTab, set } from "./address.js";
import { showAlert } from "./alerts.js";
import { parse } from "./elements.js";
import { call, routeUrl } from "./server.js";

const POLL_MS = 400;
const RETRY_MS = 2000;

let [wholeList, formsList] = [null, null]; // their elements
let followed = null; // the number of the job that the form shows
let endedJobs = null; // their numbers, once the server has been asked
let latestRequest = 0;
let timer = null;

/** Change only what differs, so that a button keeps its focus, and a press on it is not lost. */
function update(element, jobs) {
  const shown = new Map([...element.children].map((job) => [job.dataset.job + job.dataset.state, job]));
  const wanted = jobs.map((job) => {
    const old = shown.get(job.dataset.job + job.dataset.state);
    const [report, fresh] = [old, job].map((each) => each?.querySelector(".report"));
    if (old && report.innerHTML !== fresh.innerHTML) report.innerHTML = fresh.innerHTML;
    return old ?? job.cloneNode(true);
  });
  for (const job of shown.values()) if (!wanted.includes(job)) job.remove();
  for (const [place, job] of wanted.entries()) if (!job.isConnected) element.insertBefore(job, element.children[place] ?? null);
}

/** Show on every page what a job has added. The page about judges also turns to a new judge. */
function showResults({ pack, judge }) {
  if (judge && currentTab() === "judge" && current().get("pack") === pack) set("judge", judge);
  window.emoeval.reload();
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++latestRequest;
  const response = await fetch(routeUrl("jobs"), { cache: "no-store" }).catch(() => null);
  if (response?.status === 403) return;
  const html = response?.ok ? await response.text().catch(() => null) : null;
  if (mine !== latestRequest) return;
  document.body.classList.toggle("unreachable", html === null);
  if (html === null) {
    timer = setTimeout(refresh, RETRY_MS);
    return;
  }
  const jobs = [...parse(html).querySelectorAll(".job")];
  if (wholeList) update(wholeList, jobs);
  if (formsList) update(formsList, jobs.filter(({ dataset }) => dataset.job === followed));
  const ended = jobs.map(({ dataset }) => dataset).filter(({ state }) => state === "ended");
  const justEnded = endedJobs && ended.find(({ job }) => !endedJobs.has(job));
  endedJobs = new Set(ended.map(({ job }) => job));
  document.body.classList.toggle("working", ended.length < jobs.length);
  if (justEnded) showResults(justEnded);
  if (ended.length < jobs.length) timer = setTimeout(refresh, POLL_MS);
}

/** Show a job that has just been started, in the form, and at the top of Your work if that is in sight. */
export async function followJob(number) {
  followed = String(number);
  endedJobs ??= new Set();
  await refresh();
  if (wholeList?.checkVisibility()) wholeList.firstElementChild?.scrollIntoView({ block: "nearest" });
}

export function listJobs(element) {
  wholeList = element;
  refresh();
}

export function watchJobs(element) {
  formsList = element;
  refresh();
}

document.addEventListener("click", async ({ target, detail }) => {
  // The second press of a double click on Cancel would land on the button that takes its place.
  if (!target.matches(".job [data-action]") || detail > 1 || target.ariaBusy) return;
  const [{ job }, { action }] = [target.closest(".job").dataset, target.dataset];
  target.ariaBusy = "true";
  const showFault = (message) => showAlert("job", message, { Close: () => showAlert("job", "") });
  try {
    const resumed = await (await call(routeUrl(`jobs/${job}/${action}`), { method: "POST" })).json();
    if (resumed && job === followed) followed = String(resumed);
    showFault("");
  } catch ({ message }) {
    showFault(message);
  }
  await refresh();
  target.ariaBusy = null;
});

// A job may have been started in another window.
addEventListener("focus", () => formsList && refresh());
