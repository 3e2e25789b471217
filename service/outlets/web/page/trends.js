// One lane's last quarter of an hour.

import {byId} from "./dom.js";
import {isClassified} from "./limits.js";

const colour = name => getComputedStyle(document.body).getPropertyValue(name);
const charts = {};

// With no series, its section is hidden.
function draw(id, slotSeconds, ...series) {
    byId(id).closest("section").hidden = series.length === 0;
    if (series.length === 0) return;
    const seconds = Math.max(series[0].length * slotSeconds, 60);
    const step = seconds <= 120 ? 15 : seconds <= 360 ? 60 : 180;
    const callback = x => x === 0 ? "now" : step < 60 ? `${x} s` : `${x / 60} min`;
    const chart = charts[id] = charts[id] || new Chart(byId(id), {type: "line"});
    chart.options = {
        animation: false,
        maintainAspectRatio: false,
        events: [],
        elements: {line: {borderWidth: 2}},
        plugins: {legend: {display: false}},
        scales: {
            x: {type: "linear", min: -Math.ceil(seconds / step) * step, max: 0, ticks: {stepSize: step, callback}},
            y: {beginAtZero: true, ticks: {maxTicksLimit: 5}},
        },
    };
    chart.data.datasets = series.map((values, place) => ({
        data: values.map((y, slot) => ({x: (slot + 1 - values.length) * slotSeconds, y})),
        borderColor: colour(place === 0 ? "--accept" : "--reject"),
        backgroundColor: colour("--accept"),
        borderDash: place === 0 ? [] : [5, 3],
        // On a slow line a value has no neighbours to be joined with.
        pointRadius: values.map((_, slot) => values[slot - 1] === null || values[slot + 1] === null ? 2 : 0),
    }));
    chart.update();
}

// An answer that is an error leaves the charts blank.
export function showTrends(trend, lane) {
    const values = key => trend[key] || [];
    const slot = trend.slot_s || 1;
    byId("rate-title").textContent = `${lane.pieces ? "Pieces" : "Pairs"} a second`;
    draw("rate", slot, values(lane.pieces ? "pieces_per_s" : "pairs_per_s"));
    draw("coverage", slot, ...lane.pieces ? [values("coverage").map(share => share && 100 * share)] : []);
    draw("grade", slot, ...isClassified(lane) ? [] : [values("grade")]);
    draw("latency", slot, values("latency_ms"), values("worst_latency_ms"));
}
