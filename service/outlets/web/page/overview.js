// The lanes' cards and the alarms.

import {byId, clock, element, fill, marks} from "./dom.js";

const spoken = name => name.replace(/_/g, " ");
const pairsIn = counts => Object.keys(marks).reduce((total, decision) => total + counts[decision], 0);

function stateOf(lane, alarms) {
    if (!lane.ready) return element("p.state.stop", "■ Not ready", element("small", spoken(lane.not_ready)));
    if (alarms.some(alarm => !alarm.lane || alarm.lane === lane.name)) return element("p.state.warning", "▲ Alarm");
    if (lane.last_minute.fault > 0.05 * pairsIn(lane.last_minute)) return element("p.state.warning", "▲ Many faults");
    return element("p.state", lane.last_seconds.pairs_per_s > 0 ? "✓ Sorting" : "… Waiting");
}

function sharesOf(lane) {
    const recent = lane.last_minute;
    const pairs = pairsIn(recent);
    const shares = element("div.shares", element("span"), element("span"), element("small", "minute"), element("small", "total"));
    for (const [decision, mark] of Object.entries(marks)) {
        if (decision === "mixed" && !lane.pieces) continue;
        const percent = pairs > 0 ? 100 * recent[decision] / pairs : 0;
        const bar = element(`i.${decision}`);
        bar.style.width = `${percent}%`;
        const figure = percent > 0 && percent < 1 ? "<1" : Math.round(percent);
        shares.append(element("span", mark), element("span.bar", bar), element("b", pairs > 0 ? `${figure}%` : "–"),
            element(`small.total-${decision}`, lane[decision].toLocaleString()));
    }
    return shares;
}

function partsOf(lane, alarms) {
    const rate = lane.last_seconds.pairs_per_s;
    return [
        element("div", element("h2", lane.name), element("p.quiet", `recipe ${lane.recipe}`)),
        stateOf(lane, alarms),
        element("p.rate", rate.toFixed(rate < 100 ? 1 : 0), " ", element("small", "pairs a second")),
        sharesOf(lane),
        ...lane.pieces ? [element("p.quiet",
            `pieces: ${lane.pieces.accept.toLocaleString()} accepted, ${lane.pieces.reject.toLocaleString()} rejected`)] : [],
    ];
}

export function showCards(lanes, alarms) {
    const cards = byId("cards");
    cards.classList.toggle("many", lanes.length > 6);
    while (cards.children.length > lanes.length) cards.lastChild.remove();
    lanes.forEach((lane, place) => {
        const card = cards.children[place] || cards.appendChild(element("a.card"));
        card.href = `#${encodeURIComponent(lane.name)}`;
        fill(card, partsOf(lane, alarms));
    });
}

// Those that stop a lane come first.
export function showAlarms(alarms, lanes) {
    const stops = alarm => lanes.some(lane => lane.name === alarm.lane && lane.not_ready === alarm.name);
    fill(byId("alarms"), [...alarms].sort((a, b) => stops(b) - stops(a)).map(alarm => element(stops(alarm) ? "li.stop" : "li",
        element("b", `${stops(alarm) ? "■" : "▲"} ${alarm.lane ? `${alarm.lane}: ` : ""}${spoken(alarm.name)}`),
        element("time", `since ${clock(alarm.since)}`),
        element("p", alarm.message))));
}
