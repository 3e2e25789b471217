// The bar that every screen has, and its list.

import {byId, clock, counted, element, fill, spoken} from "./dom.js";

export function showAlarms({alarms, lanes}) {
    const stops = alarm => lanes.some(lane => lane.name === alarm.lane && lane.not_ready === alarm.name);
    const titleOf = alarm => `${alarm.lane ? `${alarm.lane}: ` : ""}${spoken(alarm.name)}`;
    const worstFirst = [...alarms].sort((a, b) => stops(b) - stops(a) || b.since.localeCompare(a.since));
    const stopped = lanes.filter(lane => !lane.ready).length;
    const [first] = worstFirst;

    const count = [stopped > 0 && `■ ${stopped} not ready`, alarms.length > 0 && `▲ ${counted(alarms.length, "alarm")}`];
    fill(byId("alarm-count"), [element("span", count.filter(Boolean).join(" ") || "No alarms")]);
    byId("alarm-bar").className = stopped > 0 ? "stop" : first ? "warning" : "";
    byId("first-alarm").textContent = first ? `${titleOf(first)}: ${first.message}` : "";
    fill(byId("alarms"), worstFirst.map(alarm => element(stops(alarm) ? "li.stop" : "li.warning",
        element("b", `${stops(alarm) ? "■" : "▲"} ${titleOf(alarm)}`),
        element("time", `since ${clock(alarm.since)}`),
        element("p", alarm.message))));
}
