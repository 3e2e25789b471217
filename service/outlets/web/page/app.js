// Asks for the status once a second, and shows the view that the address names.

import {byId, clock, get} from "./dom.js";
import {showLane} from "./lane.js";
import {showAlarms, showCards} from "./overview.js";

let status = null;
let lastAnswer = null;

function show() {
    if (!status) return;
    const lane = status.lanes.find(each => location.hash === `#${encodeURIComponent(each.name)}`) || null;
    document.body.classList.toggle("overview", !lane);
    byId("place").textContent = lane ? lane.name : "";
    showAlarms(status.alarms.filter(alarm => !lane || !alarm.lane || alarm.lane === lane.name), status.lanes);
    showCards(lane ? [lane] : status.lanes, status.alarms);
    showLane(lane);
}

function showConnection(isLost) {
    document.body.classList.toggle("lost", isLost);
    document.title = isLost ? "No connection: oresight" : "oresight";
    byId("lost").hidden = !isLost;
    byId("lost-detail").textContent = `${lastAnswer ? `What is shown is from ${clock(lastAnswer)}. ` : ""}Trying again every second.`;
    byId("daemon").textContent = isLost ? "" : `${status.backend} · ${clock(lastAnswer)}`;
}

async function poll() {
    const answer = await get("status", {}, 3000).catch(() => ({}));
    setTimeout(poll, 1000);
    if (answer.lanes) {
        status = answer;
        lastAnswer = Date.now();
        show();
    }
    showConnection(!answer.lanes);
}

window.onhashchange = show;
poll();
