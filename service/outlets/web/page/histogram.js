// How pieces spread over one measure, with its limits. Accepted pieces are solid, and rejected ones hollow.

import {fill, setAttributes, shape} from "./dom.js";
import {ends} from "./limits.js";

const margin = {left: 44, right: 14, top: 38, bottom: 22};
const barPixels = 12;
const text = (x, y, anchor, content) => shape("text", {x, y, "text-anchor": anchor}, content);

// Runs from 0 to a little beyond the values and the limits. A limit far below the largest value would lie on
// its end, so it then goes by the square root.
export class Axis {
    constructor(subject) {
        const limits = ends.filter(end => end in subject).map(end => subject[end]);
        this.end = 1.04 * Math.max(...subject.values, ...limits) || 1;
        this.power = limits[0] > 0 && limits[0] < this.end / 20 ? 0.5 : 1;
    }

    shareOf(value) {
        return Math.min(value / this.end, 1) ** this.power;
    }

    valueAt(share) {
        return Math.min(Math.max(share, 0), 1) ** (1 / this.power) * this.end;
    }
}

// A round number that is at least so large.
export function roundStep(least) {
    const step = 10 ** Math.floor(Math.log10(least));
    return step * [1, 2, 5, 10].find(times => step * times >= least);
}

// Each holds its left edge. None reaches across a limit.
function barsOf(subject, accepted, axis, count) {
    const isWhole = subject.unit !== "" && subject.values.every(Number.isInteger);
    const even = Array.from({length: count + 1}, (_, bar) => axis.valueAt(bar / count)).map(edge => isWhole ? Math.ceil(edge) : edge);
    const atLimits = [subject.min, subject.max * (1 + Number.EPSILON) + Number.MIN_VALUE].filter(edge => edge < axis.end);
    const edges = [...new Set([...even, ...atLimits])].sort((a, b) => a - b);
    const bars = edges.slice(1).map((to, bar) => ({from: edges[bar], to, accept: 0, reject: 0}));
    subject.values.forEach((value, piece) => bars.find(bar => value < bar.to)[accepted[piece] ? "accept" : "reject"]++);
    return bars;
}

export class Histogram {
    constructor(parent) {
        this.plot = shape("g");
        this.limits = {};
        for (const end of ends) this.limits[end] = shape("g.limit", {"data-end": end});
        this.svg = parent.appendChild(shape("svg.histogram", {role: "group"}, this.plot, ...Object.values(this.limits)));
    }

    shareAt(clientX) {
        const {left, width} = this.svg.getBoundingClientRect();
        return (clientX - left - margin.left) / (width - margin.left - margin.right);
    }

    // Where `showsUnset`, a limit that is not set stands at its end of the axis.
    draw(subject, accepted, axis = new Axis(subject), showsUnset = false) {
        const {width, height} = this.svg.getBoundingClientRect();
        const span = Math.max(width - margin.left - margin.right, barPixels);
        const floor = height - margin.bottom;
        const x = value => margin.left + span * axis.shareOf(value);
        const bars = barsOf(subject, accepted, axis, Math.min(Math.floor(span / barPixels), 60));
        const half = Math.ceil(Math.max(...bars.map(bar => bar.accept + bar.reject), 1) / 2);
        const tall = count => (floor - margin.top) * count / (2 * half);

        const shapes = [0, half, 2 * half].flatMap(count => [
            shape("path.grid", {d: `M${margin.left} ${floor - tall(count)}h${span}`}), text(margin.left - 6, floor - tall(count) + 4, "end", count)]);
        const step = roundStep(axis.valueAt(70 / span));
        for (let tick = 0, nextX = 0; x(tick * step) < width - 30; tick++) {
            if (x(tick * step) < nextX) continue;
            shapes.push(shape("path.grid", {d: `M${x(tick * step)} ${floor}v5`}), text(x(tick * step), height - 4, "middle", +(tick * step).toPrecision(9)));
            nextX = x(tick * step) + 70;
        }
        for (const bar of bars) {
            let y = floor;
            for (const decision of ["accept", "reject"].filter(each => bar[each] > 0)) {
                y -= Math.max(tall(bar[decision]), 2);
                shapes.push(shape(`rect.${decision}`, {x: x(bar.from), y, width: Math.max(x(bar.to) - x(bar.from) - 2, 1), height: Math.max(tall(bar[decision]), 2)}));
            }
        }
        fill(this.plot, shapes);
        setAttributes(this.svg, {"aria-label": `Histogram of ${subject.name}`});

        ends.forEach((end, row) => {
            const isSet = end in subject;
            const place = x(isSet ? subject[end] : row * axis.end);
            const isOnTheRight = place > width / 2;
            this.limits[end].classList.toggle("unset", !isSet);
            fill(this.limits[end], !isSet && !showsUnset ? [] : [
                shape("rect.grip", {x: place - 20, y: 0, width: 40, height: floor}),
                shape("path", {d: `M${place} ${2 + 16 * row}V${floor}`}),
                text(place + (isOnTheRight ? -6 : 6), 14 + 16 * row, isOnTheRight ? "end" : "start", isSet ? `${end} ${subject[end]}` : `no ${end}`),
            ]);
        });
    }
}
