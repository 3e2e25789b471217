// Tries other limits on recent pieces. The sample holds still meanwhile, and nothing is sent to the daemon.

import {get} from "./api.js";
import {byId, counted, element, fill, marks, quiet, setAttributes} from "./dom.js";
import {Axis, Histogram, roundStep} from "./histogram.js";
import {accepts, decisionsOf, ends, hasLimit, recipeLines} from "./limits.js";
import {portraitsOf} from "./portraits.js";

const histogram = new Histogram(byId("tuning-chart"));
let lane = null;
let asking = null;
// A reply of /api/pieces, with `portraits`.
let sample = null;
// Its subjects, with the limits that are being tried.
let tried = [];

const chosen = () => byId("subject").selectedIndex;
const axis = () => new Axis(sample.subjects[chosen()]);

function outcomeOf(before, after) {
    if (before.length === 0) return "No piece has come yet with this recipe.";
    const percent = decisions => `${(100 * decisions.filter(Boolean).length / decisions.length).toFixed(1)}%`;
    const changed = to => after.filter((each, piece) => each === to && before[piece] !== to).length;
    return `Of the last ${counted(before.length, "piece")}, ${changed(true)} more would be accepted (■) and ${changed(false)} more rejected (□). ` +
        `The accepted share goes from ${percent(before)} to ${percent(after)}.`;
}

function showChanges() {
    const mostShown = 36;
    const valueOf = piece => piece.values[chosen()];
    const rows = ["accept", "reject"].flatMap(decision => {
        const changing = sample.portraits.filter(piece => piece.decision !== decision &&
            accepts(tried, place => piece.values[place], piece.unknown) === (decision === "accept")).sort((a, b) => valueOf(a) - valueOf(b));
        const spread = changing.filter((_, place) => place % Math.ceil(changing.length / mostShown) === 0);
        return changing.length === 0 ? [] : portraitsOf(`Would be ${marks[decision]}: ${changing.length} of the ${sample.portraits.length} with a picture`,
            spread, piece => tried[chosen()].unit ? valueOf(piece) : valueOf(piece).toFixed(3));
    });
    fill(byId("changes"), rows.length > 0 ? rows : [quiet(`None in the sample of ${counted(sample.portraits.length, "picture")}, which grows as the lane runs.`)]);
}

function draw() {
    const subject = tried[chosen()];
    const accepted = decisionsOf(sample, tried);
    histogram.draw(subject, accepted, axis(), true);
    for (const end of ends) {
        if (byId(end) !== document.activeElement) byId(end).value = end in subject ? subject[end] : "";
        setAttributes(histogram.limits[end], {"aria-valuemax": axis().end, "aria-valuenow": valueAt(end), "aria-valuetext": end in subject ? null : "none"});
    }
    const crossed = tried.find(({min, max}) => min > max);
    const tooLarge = tried.find(({unit, min, max}) => !unit && (min > 1 || max > 1));
    byId("outcome").textContent = outcomeOf(decisionsOf(sample), accepted);
    byId("recipe-lines").textContent = tooLarge ? `# Give the ${tooLarge.name} from 0 to 1, as in 0.15.`
        : crossed ? `# The least ${crossed.name} is above the most.` : recipeLines(tried, sample.accepted_classes);
    showChanges();
}

const valueAt = end => ({min: 0, max: axis().end, ...tried[chosen()]})[end];

// NaN takes the limit away.
function setLimit(end, value) {
    const subject = tried[chosen()];
    if (Number.isNaN(value)) delete subject[end];
    else subject[end] = Math.max(subject.unit ? Math.round(value) : value, 0);
    draw();
}

// To a round number. A limit that is moved off its own end of the axis is taken away.
function moveLimit(end, share) {
    const step = roundStep(axis().valueAt(Math.min(share + 0.002, 1)) - axis().valueAt(Math.min(share, 0.998)) || 1e-6);
    const isOff = end === "min" ? share <= 0 && tried[chosen()].feature !== "score" : share >= 1;
    const value = +(Math.round(axis().valueAt(share) / step) * step).toPrecision(9);
    setLimit(end, isOff ? NaN : Math.min(value, tried[chosen()].unit ? Infinity : 1));
}

function backToRecipe() {
    tried = sample.subjects.map(subject => ({...subject}));
    draw();
}

async function takeSample() {
    const question = asking = Promise.all([get("pieces", {lane: lane.name}), get("gallery", {lane: lane.name, limit: 1000})]);
    const [pieces, gallery] = await question;
    if (asking !== question) return;
    asking = null;
    if (pieces.error) return;
    const isSameRecipe = sample && sample.recipe_hash === pieces.recipe_hash;
    sample = {...pieces, portraits: gallery.recipe_hash === pieces.recipe_hash ? gallery.pieces : []};
    byId("tuning").inert = histogram.svg.parentNode.hidden = false;
    if (isSameRecipe) {
        tried.forEach((subject, place) => subject.values = sample.subjects[place].values);
        return draw();
    }
    fill(byId("subject"), sample.subjects.map(({name}) => element("option", name)));
    const limited = sample.subjects.map((subject, place) => hasLimit(subject) ? place : 0);
    byId("subject").selectedIndex = Math.max(...limited);
    backToRecipe();
}

export function showTuning(state) {
    lane = state.lane;
    if (state.isNew) {
        sample = asking = null;
        byId("tuning").inert = histogram.svg.parentNode.hidden = true;
        for (const id of ["changes", "recipe-lines", "subject"]) byId(id).replaceChildren();
        byId("outcome").textContent = "Loading";
    }
    const isWorthKeeping = sample && sample.recipe_hash === lane.recipe_hash && sample.sizes.length > 0 && sample.portraits.length > 0;
    if (!isWorthKeeping && !asking) takeSample();
}

for (const end of ends) {
    const handle = histogram.limits[end];
    setAttributes(handle, {role: "slider", tabindex: 0, "aria-label": end === "min" ? "At least" : "At most", "aria-valuemin": 0});
    handle.onpointerdown = event => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = event => handle.hasPointerCapture(event.pointerId) && moveLimit(end, histogram.shareAt(event.clientX));
    handle.onkeydown = event => {
        const way = {ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10}[event.key];
        if (!way) return;
        event.preventDefault();
        const from = valueAt(end);
        moveLimit(end, axis().shareOf(from) + way / 100);
        if (valueAt(end) === from && tried[chosen()].unit && end in tried[chosen()]) setLimit(end, from + Math.sign(way));
    };
    byId(end).oninput = () => setLimit(end, byId(end).valueAsNumber);
    byId(end).onblur = () => sample && draw();
}
byId("subject").onchange = draw;
byId("reset").onclick = backToRecipe;
byId("resample").onclick = takeSample;
addEventListener("resize", () => sample && !byId("tuning").hidden && draw());
