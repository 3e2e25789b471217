// A lane's results, from the journal or from the archive. The place holds the filter, and the page as `before`.

import {address, get, Panel} from "./api.js";
import {byId, clock, element, fill, marks, setAttributes} from "./dom.js";
import {isClassified} from "./limits.js";
import {notesOf} from "./pair.js";
import {go, here, keepInPlace, link, showPlaceIn} from "./place.js";

const form = byId("filter");
const rows = byId("listing").tBodies[0];
// What is listed: {key, path, filter, size, results, older, newest, archived, isBusy}. Each question has its own.
let list = null;

function timesOf(when, {shifts, time}) {
    if (when === "current" || when === "last") return {from: shifts[when].from, to: shifts[when].to};
    return when > 0 ? {from: new Date(Date.parse(time) - 3600e3 * when).toISOString()} : {};
}

// The daemon searches only so far at a time. This goes on until the page is full, or is no longer wanted.
async function search(own, bounds) {
    const way = bounds.oldest_first ? "after" : "before";
    const found = {results: [], newest: 0, next: bounds[way]};
    do {
        const answer = await get(own.path, {...own.filter, ...bounds, [way]: found.next, limit: own.size - found.results.length, brief: 1});
        if (answer.error || own !== list) return answer;
        Object.assign(found, {results: [...found.results, ...answer.results], newest: Math.max(found.newest, answer.newest), next: answer[way]});
        if (!own.results) note(`Searching, with ${found.results.length} found so far`);
    } while (found.next && found.results.length < own.size && !byId("results").hidden);
    return found;
}

const note = text => fill(byId("listing-note"), [element("span", text)]);
const isUnderHand = () => rows.matches(":hover") || rows.querySelector(":focus-visible") !== null || byId("evidence").open;

function rowOf(result, place) {
    const number = (head, value, digits) => element("td.number", {"data-head": head}, ...value === undefined ? [] : [value.toFixed(digits)]);
    const show = element("a.button", {href: link({...place, seq: result.seq}), "aria-label": `Show frame ${result.frame}`}, "Show");
    return element("tr", {"data-seq": result.seq}, element("td", ...list.archived.includes(result.seq) ? [show] : []),
        element("td.time", clock(result.time)), element("td.text.frame", result.frame), element(`td.decision.${result.decision}`, marks[result.decision]),
        number("sum", result.sum, 0), number("grade", result.grade, 3), number("ms", result.latency_us && result.latency_us / 1000, 1),
        element("td.text", notesOf(result)));
}

function draw() {
    const place = here();
    const {results = [], older} = list;
    const isHeld = rows.children.length > 0 && isUnderHand();
    if (!isHeld) fill(rows, results.map(result => rowOf(result, place)));
    // They stay buttons when they can do nothing, so that neither their places nor the focus move.
    for (const [id, canAct] of Object.entries({newest: place.before, newer: place.before, older})) {
        setAttributes(byId(id), {"aria-disabled": !canAct});
    }
    if (list.results) note(results.length === 0 ? "None." : place.before ? "" : isHeld ? "Held still while you point at it" : "Live");
}

// Adds what has come since the last time.
async function refresh(own, lane, before) {
    own.isBusy = true;
    const found = own.results && before ? {results: [], newest: 0} : await search(own, {before, after: own.newest});
    const all = [...found.results || [], ...own.results || []];
    const results = all.slice(0, own.size);
    const seqs = results.map(result => result.seq);
    const {has = []} = own.path === "evidence" ? {has: seqs} : lane.archive && seqs.length > 0 ? await get("archive", {lane: lane.name, has: seqs.join()}) : {};
    Object.assign(own, {isBusy: false});
    if (own !== list) return;
    if (found.error) return note(found.message);
    Object.assign(own, {results, archived: has, newest: Math.max(own.newest, found.newest), older: own.older || found.next || all.length > own.size});
    draw();
}

function showGroups({groups = []}) {
    const timeOfDay = time => new Date(time).toLocaleTimeString();
    const day = time => new Date(time).toDateString() === new Date().toDateString() ? "" : `${new Date(time).toLocaleDateString([], {month: "short", day: "numeric"})}, `;
    const {lane, view} = here();
    fill(byId("groups"), groups.length < 2 ? [] : groups.map(({before, count, from, to}) =>
        element("a.button", {href: link({lane, view, before, size: count})}, `${day(from)}${timeOfDay(from)} – ${timeOfDay(to)}`)));
    markGroup();
}

function markGroup() {
    for (const group of byId("groups").children) setAttributes(group, {"aria-current": group.hash === link({...here(), seq: ""}) ? "page" : null});
}

const groups = new Panel("archive", showGroups, Infinity);

export function showResults({status, lane, place, isNew}) {
    const isArchive = place.view === "archive";
    const key = link({...place, seq: ""}) + (place.when ? status.shifts.current.name : "");
    if (isNew || list.key !== key) {
        const filter = {lane: lane.name, decision: place.decision, frame: place.frame, ...timesOf(place.when, status)};
        const size = Math.min(parseInt(place.size) || (isArchive ? 50 : 20), 1000);
        list = {key, path: isArchive ? "evidence" : "results", filter, size, newest: 0, archived: []};
        byId("download").href = address(`${list.path}.csv`, filter);
        showPlaceIn(form, place);
        rows.replaceChildren();
        note("Loading");
        draw();
    }
    if (isNew) groups.forget();
    if (isArchive) groups.follow({lane: lane.name});
    byId("listing").classList.toggle("classified", isClassified(lane));
    byId("groups").hidden = !isArchive;
    markGroup();
    if (!list.isBusy) refresh(list, lane, place.before);
}

// From what is in view, which a held list may have left behind.
const seqAt = row => Number(row.dataset.seq);

byId("newest").onclick = () => go({before: ""});
byId("older").onclick = () => list.older && rows.lastChild && go({before: seqAt(rows.lastChild)});
byId("newer").onclick = async () => {
    const own = list;
    const {before} = here();
    if (!before) return;
    const {results, next} = await search(own, {after: before - 1, oldest_first: 1});
    if (own === list && results) go({before: next ? next + 1 : ""});
};
keepInPlace(form, {before: "", size: ""});
