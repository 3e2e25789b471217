// Asks for the status once a second, and shows the view that the address names.

import {showAlarms} from "./alarms.js";
import {get} from "./api.js";
import {showCards} from "./cards.js";
import {byId, clock, element, fill} from "./dom.js";
import {showLive} from "./live.js";
import {showEvidence} from "./pair.js";
import {here, link} from "./place.js";
import {showReport} from "./report.js";
import {showResults} from "./results.js";
import {showTuning} from "./tuning.js";

// Each is shown with {status, lane, place, isNew}, as it opens and with each new status.
const plantViews = {
    "": {title: "Lanes", id: "cards", show: showCards},
    report: {title: "Report", id: "report", show: showReport},
};
const laneViews = {
    "": {title: "Live", id: "live", show: showLive},
    results: {title: "Results", id: "results", show: showResults},
    archive: {title: "Archive", id: "results", show: showResults, needs: "archive"},
    tuning: {title: "Tuning", id: "tuning", show: showTuning},
    report: plantViews.report,
};

let status = null;
let lastAnswer = null;
let shown = null;

function show() {
    if (!status) return;
    const place = here();
    const lane = status.lanes.find(each => each.name === place.lane);
    const views = Object.entries(lane ? laneViews : plantViews).filter(([, {needs}]) => !needs || lane[needs]);
    const [name, view] = views.find(([each]) => each === place.view) || views[0];
    const linkTo = each => link({lane: lane && lane.name, view: each});
    const isNew = shown !== linkTo(name);
    shown = linkTo(name);

    byId("place").textContent = lane ? lane.name : "";
    fill(byId("tabs"), views.map(([each, {title}]) => element("a.button", {href: linkTo(each), "aria-current": each === name ? "page" : null}, title)));
    for (const each of document.querySelectorAll(".view")) each.hidden = each.id !== view.id;
    if (isNew) scrollTo(0, 0);
    showAlarms(status);
    view.show({status, lane, place, isNew});
    showEvidence(lane, place.seq);
}

function showConnection(isLost) {
    document.body.classList.toggle("lost", isLost);
    document.title = isLost ? "No connection: oresight" : "oresight";
    byId("lost").hidden = !isLost;
    byId("lost-detail").textContent = `${lastAnswer ? `What is shown is from ${clock(lastAnswer)}. ` : ""}Trying again every second.`;
    byId("daemon").textContent = isLost ? "" : `${status.backend} · ${clock(lastAnswer)}`;
    // A dialog would lie over the banner.
    if (isLost) showEvidence();
}

async function poll() {
    const answer = await get("status", {}, 3000);
    setTimeout(poll, 1000);
    if (answer.lanes) {
        status = answer;
        lastAnswer = Date.now();
        show();
    }
    showConnection(!answer.lanes);
}

history.scrollRestoration = "manual";
window.onhashchange = window.onresize = show;
poll();
