// What one lane is doing now.

import {Panel} from "./api.js";
import {faceOf} from "./cards.js";
import {byId, counted, element, fill, marks, quiet} from "./dom.js";
import {Histogram} from "./histogram.js";
import {decisionsOf, hasLimit} from "./limits.js";
import {showNozzles} from "./nozzles.js";
import {PairView} from "./pair.js";
import {portraitsOf} from "./portraits.js";
import {showTrends} from "./trends.js";

let lane = null;

function showHistograms(pieces) {
    const parent = byId("histograms");
    parent.replaceChildren();
    if (pieces.error) return;
    const limited = pieces.subjects.filter(hasLimit);
    const shown = [...limited.length > 0 ? limited : pieces.subjects.filter(({name}) => name === "sum"),
        {name: `size in ${pieces.size_unit}`, values: pieces.sizes}];
    const sections = shown.map(({name, values}) => element("section",
        element("h2", `The last ${counted(values.length, "piece")} by ${name} `, element("span.quiet", "■ accepted □ rejected")), element("div")));
    parent.append(...sections);
    const accepted = decisionsOf(pieces);
    shown.forEach((subject, place) => new Histogram(sections[place].lastChild).draw(subject, accepted));
}

function showGallery({pieces = [], message = "None yet."}) {
    const titleOf = piece => [piece.class, marks[piece.decision]].filter(Boolean).join(": ");
    const rows = [...new Set(pieces.map(titleOf))].flatMap(title => portraitsOf(title, pieces.filter(piece => titleOf(piece) === title)));
    fill(byId("gallery"), rows.length > 0 ? rows : [quiet(message)]);
}

const latest = new PairView(byId("pair"), 500);
const trends = new Panel("trend", trend => showTrends(trend, lane), 1500);
const histograms = new Panel("pieces", showHistograms, 1500);
const gallery = new Panel("gallery", showGallery, 2500);

export function showLive(state) {
    lane = state.lane;
    if (state.isNew) [latest.panel, trends, histograms, gallery].forEach(panel => panel.forget());
    fill(byId("lane-card"), faceOf(lane, state.status.alarms));
    showNozzles(lane);
    latest.follow(lane);
    trends.follow({lane: lane.name});
    histograms.follow({lane: lane.name});
    gallery.follow({lane: lane.name, limit: 12});
}
