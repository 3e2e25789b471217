// One lane's trends and its histogram.

import {byId} from "./dom.js";

const colour = name => getComputedStyle(document.body).getPropertyValue(name);
const charts = {};

const limitLines = {
    id: "limits",
    afterDraw({ctx, chartArea, scales}, _, {lines = []}) {
        ctx.save();
        ctx.fillStyle = colour("--ink");
        ctx.font = "bold 13px system-ui, sans-serif";
        lines.forEach(([name, value], place) => {
            const x = scales.x.getPixelForValue(value);
            const isOnTheRight = x > (chartArea.left + chartArea.right) / 2;
            ctx.fillRect(x - 1, chartArea.top - 16, 2, chartArea.height + 16);
            ctx.textAlign = isOnTheRight ? "right" : "left";
            ctx.fillText(`${name.replace("_", " ")} ${value}`, x + (isOnTheRight ? -6 : 6), chartArea.top - 5 + 16 * place);
        });
        ctx.restore();
    },
};

function draw(id, type, datasets, x, lines) {
    const options = {
        animation: false,
        maintainAspectRatio: false,
        events: [],
        layout: {padding: {top: lines ? 18 : 0}},
        elements: {point: {radius: 0}, line: {borderWidth: 2}},
        plugins: {legend: {display: false}, limits: {lines}},
        scales: {x: Object.assign({type: "linear", offset: false, grid: {offset: false}}, x), y: {beginAtZero: true, ticks: {maxTicksLimit: 5}}},
    };
    const chart = charts[id] = charts[id] || new Chart(byId(id), {type, options, plugins: [limitLines]});
    chart.options = options;
    chart.data.datasets = datasets;
    chart.update();
}

function drawTrend(id, slotSeconds, ...series) {
    const seconds = Math.max(series[0].length * slotSeconds, 60);
    const step = seconds <= 120 ? 15 : seconds <= 360 ? 60 : 180;
    const datasets = series.map((values, place) => ({
        data: values.map((y, slot) => ({x: (slot + 1 - values.length) * slotSeconds, y})),
        borderColor: colour(place === 0 ? "--accept" : "--reject"),
        backgroundColor: colour("--accept"),
        borderDash: place === 0 ? [] : [5, 3],
        // On a slow line a value has no neighbours to be joined with.
        pointRadius: values.map((_, slot) => values[slot - 1] === null || values[slot + 1] === null ? 2 : 0),
    }));
    const callback = x => x === 0 ? "now" : step < 60 ? `${x} s` : `${x / 60} min`;
    draw(id, "line", datasets, {min: -Math.ceil(seconds / step) * step, max: 0, ticks: {stepSize: step, callback}});
}

function drawHistogram(trend, {limits, recipe_hash: recipeHash}) {
    const bars = 40;
    const names = Object.keys(limits);
    const quantity = names.some(name => name.endsWith("sum")) ? "sum" : "grade";
    const lines = names.filter(name => name.endsWith(quantity)).map(name => [name, limits[name]]);
    const values = trend.recipe_hash === recipeHash ? trend[`${quantity}s`] : [];
    const width = (1.05 * Math.max(0, ...values, ...lines.map(line => line[1])) || 1) / bars;
    const data = Array.from({length: bars}, (_, bar) => ({x: (bar + 0.5) * width, y: 0}));
    for (const value of values) data[Math.floor(value / width)].y += 1;
    byId("histogram-title").textContent = `The last ${values.length} pieces by ${quantity}`;
    draw("histogram", "bar", [{data, backgroundColor: colour("--reject"), categoryPercentage: 1}],
        {min: 0, max: bars * width, ticks: {maxTicksLimit: 6, includeBounds: false}}, lines);
}

export function showTrend(trend, lane) {
    drawTrend("rate", trend.slot_s, trend.pairs_per_s);
    drawTrend("grade", trend.slot_s, trend.grade);
    drawTrend("latency", trend.slot_s, trend.latency_ms, trend.worst_latency_ms);
    drawHistogram(trend, lane);
}
