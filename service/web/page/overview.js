// The lanes' cards and the alarms.

import {byId, clock, element, fill, marks} from "./dom.js";

function stateOf(lane, alarms) {
    if (!lane.ready) return element("p.state.stop", "■ Not ready");
    if (alarms.some(alarm => !alarm.lane || alarm.lane === lane.name)) return element("p.state.warning", "▲ Alarm");
    return element("p.state", lane.last_minute.pairs_per_s > 0 ? "✓ Sorting" : "… Waiting");
}

function sharesOf(lane) {
    const recent = lane.last_minute;
    const pairs = Object.keys(marks).reduce((total, decision) => total + recent[decision], 0);
    const shares = element("div.shares", element("span"), element("span"), element("small", "minute"), element("small", "total"));
    for (const [decision, mark] of Object.entries(marks)) {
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
    const rate = lane.last_minute.pairs_per_s;
    return [
        element("div", element("h2", lane.name), element("p.quiet", `recipe ${lane.recipe}`)),
        stateOf(lane, alarms),
        element("p.rate", rate.toFixed(rate < 100 ? 1 : 0), " ", element("small", "pairs a second")),
        sharesOf(lane),
    ];
}

export function showCards(lanes, alarms) {
    const cards = byId("cards");
    while (cards.children.length > lanes.length) cards.lastChild.remove();
    lanes.forEach((lane, place) => {
        const card = cards.children[place] || cards.appendChild(element("a.card"));
        card.href = `#${encodeURIComponent(lane.name)}`;
        fill(card, partsOf(lane, alarms));
    });
}

export function showAlarms(alarms) {
    fill(byId("alarms"), alarms.map(alarm => element("li",
        element("b", `▲ ${alarm.lane ? `${alarm.lane}: ` : ""}${alarm.name.replace(/_/g, " ")}`),
        element("time", `since ${clock(alarm.since)}`),
        element("p", alarm.message))));
}
