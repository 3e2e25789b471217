// A card for each lane.

import {byId, counted, element, fill, marks, quiet, spoken, styled} from "./dom.js";
import {link} from "./place.js";

const pairsIn = counts => Object.keys(marks).reduce((total, decision) => total + counts[decision], 0);

// A slow line has no pair in its last seconds, and is sorting all the same.
const recentOf = lane => pairsIn(lane.last_minute) < 60 ? lane.last_minute : lane.last_seconds;

function stateOf(lane) {
    if (!lane.ready) return element("p.state.stop", "■ Not ready", element("small", spoken(lane.not_ready)));
    if (lane.last_minute.fault > 0.05 * pairsIn(lane.last_minute)) return element("p.state.warning", "▲ Many faults");
    return element("p.state", pairsIn(recentOf(lane)) > 0 ? "✓ Sorting" : "… Waiting");
}

function alarmsOf(lane, alarms) {
    const names = alarms.filter(alarm => alarm.lane === lane.name).map(alarm => spoken(alarm.name));
    if (names.length === 0) return element("p.own-alarms.quiet", "no alarm of its own");
    return element("p.own-alarms.warning", `▲ ${counted(names.length, "alarm")}: ${names.join(", ")}`);
}

function shareOf(decision, label, count, whole, total) {
    const percent = whole > 0 ? 100 * count / whole : 0;
    const figure = percent > 0 && percent < 1 ? "<1" : Math.round(percent);
    return [element("span", label), element("span.bar", styled(element(`i.${decision}`), {width: `${percent}%`})),
        element("b", whole > 0 ? `${figure}%` : "–"), element(`small.total-${decision}`, total.toLocaleString())];
}

// Where frames hold many pieces, it is the pieces that count, and the frames that failed.
function sharesOf(lane) {
    const recent = lane.last_minute;
    const ofPairs = (decision, label = marks[decision]) => shareOf(decision, label, recent[decision], pairsIn(recent), lane[decision]);
    const ofPieces = decision => shareOf(decision, marks[decision], recent.pieces[decision], recent.pieces.accept + recent.pieces.reject, lane.pieces[decision]);
    const rows = lane.pieces ? [ofPieces("accept"), ofPieces("reject"), ofPairs("fault", "✕ faulty pairs")]
        : ["accept", "reject", "empty", "fault"].map(decision => ofPairs(decision));
    return element("div.shares", element("span"), element("span"), element("small", "minute"), element("small", "total"), ...rows.flat());
}

export function faceOf(lane, alarms) {
    const {pairs_per_s: pairs, pieces_per_s: pieces, coverage} = recentOf(lane);
    const figure = rate => rate.toLocaleString(undefined, {maximumFractionDigits: rate < 1 ? 2 : rate < 100 ? 1 : 0});
    return [
        element("div", element("h2", lane.name), quiet(`recipe ${lane.recipe}`)),
        stateOf(lane),
        alarmsOf(lane, alarms),
        element("p.rate", figure(lane.pieces ? pieces : pairs), " ", element("small", `${lane.pieces ? "pieces" : "pairs"} a second`)),
        sharesOf(lane),
        ...lane.pieces ? [quiet(`${figure(pairs)} pairs a second · ${(100 * (coverage || 0)).toFixed(1)}% covered`)] : [],
    ];
}

export function showCards({status: {lanes, alarms}}) {
    const cards = byId("cards");
    cards.classList.toggle("many", lanes.length > 6);
    while (cards.children.length > lanes.length) cards.lastChild.remove();
    lanes.forEach((lane, place) => {
        const [face, links] = (cards.children[place] || cards.appendChild(element("div.card", element("a.face"), element("p.links")))).children;
        const button = (view, title) => element(`a.button.to-${view}`, {href: link({lane: lane.name, view})}, title);
        face.href = link({lane: lane.name});
        fill(face, faceOf(lane, alarms));
        fill(links, [button("results", "Results"), ...lane.archive ? [button("archive", "Archive")] : []]);
    });
}
