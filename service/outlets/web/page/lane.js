// One lane's pictures, results and evidence.

import {showTrend} from "./charts.js";
import {address, button, byId, clock, element, fill, get, marks} from "./dom.js";

let lane = null;

// Follows one address of the API. An answer to a question that has since changed is dropped.
class Panel {
    constructor(path, show, parameters = () => ({})) {
        Object.assign(this, {path, show, parameters, place: {}, asking: null, isSettled: false});
    }

    question() {
        return lane && Object.assign({lane: lane.name}, this.parameters(), this.place);
    }

    moveTo(place) {
        this.place = place;
        this.refresh();
    }

    async refresh() {
        const question = JSON.stringify(this.question());
        if (!lane || this.asking === question) return;
        this.asking = question;
        const answer = await get(this.path, this.question()).catch(() => ({error: "silence", message: "no answer"}));
        if (this.asking === question) this.asking = null;
        if (question !== JSON.stringify(this.question())) return;
        // What is in the past does not change.
        this.isSettled = Object.keys(this.place).length > 0 && answer.error !== "silence";
        this.show(answer, this);
    }
}

function piecesOf({pieces}) {
    const accepted = pieces.filter(piece => piece.decision === "accept").length;
    return `${accepted} of ${pieces.length} pieces accepted`;
}

const notesOf = result => [result.late && "late", result.suspect && `suspect: ${result.suspect}`, result.message,
    result.pieces && result.pieces.length > 0 && piecesOf(result), result.closing && "the stream broke off"].filter(Boolean).join("; ");

// The daemon says which features a piece has.
function showPieces(pieces) {
    const mostRows = 100;
    const fraction = value => value.toFixed(3);
    const columns = pieces.length === 0 ? [] : lane.features.flatMap(({name, unit, by_class: isByClass}) => isByClass
        ? Object.keys(pieces[0].classes || {}).map(kind => [`${name} of ${kind}`, piece => fraction(piece.sum && piece.grade * piece.classes[kind] / piece.sum)])
        : [[name, piece => unit ? String(piece[name]) : fraction(piece[name])]]);
    byId("pieces").hidden = pieces.length === 0;
    fill(byId("pieces"), [
        element("summary", pieces.length > mostRows ? `The first ${mostRows} of ${pieces.length} pieces` : `${pieces.length} pieces`),
        element("table", element("tr", element("th", "decision"), ...columns.map(([name]) => element("th.number", name))),
            ...pieces.slice(0, mostRows).map(piece => element("tr",
                element(`td.${piece.decision}`, marks[piece.decision] + (piece.cut ? ", cut" : "")),
                ...columns.map(([, value]) => element("td.number", value(piece)))))),
    ]);
}

function showPair(answer, panel) {
    const {result, legend = {}, in_picture: stack} = answer;
    const isArchived = "seq" in panel.place;
    byId("pair-title").textContent = isArchived ? "From the archive" : "Latest pair";
    byId("show-latest").hidden = !isArchived;
    fill(byId("pair-result"), !result ? [element("span.quiet", answer.message)] : [
        ...stack ? [element("b", `${stack.accepted} of ${stack.pieces} pieces accepted`), element("span", ` in ${stack.rows} rows. The last strip: `)] : [],
        element("b", marks[result.decision]),
        element("span", ["", `frame ${result.frame}`, clock(result.time), "sum" in result && `sum ${result.sum}`,
            "grade" in result && `grade ${result.grade.toFixed(3)}`, notesOf(result) || false].filter(part => part !== false).join(" · ")),
    ]);
    for (const side of ["front", "back"]) {
        const [image, caption] = byId(side).children;
        const {picture, message} = answer[side] || {};
        byId(side).hidden = !answer[side];
        image.hidden = !picture;
        if (picture) image.src = picture;
        caption.textContent = message ? `${side}: ${message}` : side;
    }
    showPieces(result && result.pieces || []);
    fill(byId("legend"), Object.entries(legend).map(([meaning, colour]) => {
        const swatch = element("i");
        swatch.style.background = colour;
        return element("li", swatch, meaning);
    }));
}

const pictures = new Panel("pictures", showPair);

function showEvidence(seq) {
    pictures.moveTo({seq});
    byId("pair").scrollIntoView();
}

function rowOf(result, hasPictures) {
    const number = (value, digits) => element("td.number", value === undefined ? "" : value.toFixed(digits));
    const row = element("tr", element("td", clock(result.time)), element("td.text", result.frame),
        element(`td.${result.decision}`, marks[result.decision]), number(result.sum, 0), number(result.grade, 3),
        number(result.latency_us && result.latency_us / 1000, 1), element("td.text", notesOf(result)));
    if (hasPictures) row.append(element("td", button("Show", () => showEvidence(result.seq))));
    row.dataset.seq = result.seq;
    return row;
}

function showListing(answer, panel) {
    const listing = byId(panel.path);
    if (answer.error) return fill(listing, [element("p.quiet", answer.message)]);
    const head = element("tr", ...["th Time", "th Frame", "th Decision", "th.number Sum", "th.number Grade", "th.number ms", "th Notes"]
        .map(cell => element(...cell.split(" "))));
    const rows = answer.results.map(result => rowOf(result, panel.path === "evidence"));
    panel.older = answer.before;
    const paging = element("p");
    if (rows.length === 0) paging.append(element("span.quiet", answer.before ? "None in this part of the journal." : "None."));
    if ("before" in panel.place) paging.append(button("Newest", () => panel.moveTo({})));
    if (answer.before) paging.append(button("Older", () => panel.moveTo({before: panel.older})));
    fill(listing, [element("table", head, ...rows), paging]);
}

const form = byId("filter");
const filter = () => ({decision: form.elements.decision.value, frame: form.elements.frame.value});
const results = new Panel("results", showListing, () => Object.assign({limit: 12}, filter()));
const evidence = new Panel("evidence", showListing, () => ({limit: 6}));
const trend = new Panel("trend", answer => answer.error || showTrend(answer, lane));
const panels = [pictures, trend, results, evidence];

function aimDownload() {
    const hours = form.elements.hours.value;
    const from = hours && new Date(Date.now() - 3600e3 * hours).toISOString();
    byId("download").href = address("results.csv", Object.assign({lane: lane.name, from}, filter()));
}

form.onsubmit = event => event.preventDefault();
form.oninput = () => {
    aimDownload();
    results.moveTo({});
};
byId("show-latest").onclick = () => pictures.moveTo({});

// `status` is null for no lane.
export function showLane(status) {
    const isAnother = !lane || !status || lane.name !== status.name;
    lane = status;
    byId("lane").hidden = !lane;
    if (!lane) return;
    aimDownload();
    for (const panel of panels) {
        if (isAnother) {
            Object.assign(panel, {place: {}, isSettled: false});
            panel.show({error: "loading", message: "Loading"}, panel);
        }
        if (!panel.isSettled) panel.refresh();
    }
}
