// The report on a shift, a day or a range, of one lane or of all.

import {address, Panel} from "./api.js";
import {byId, element, fill, quiet} from "./dom.js";
import {here, keepInPlace, showPlaceIn} from "./place.js";

const form = byId("period");

function tableOf({title, heads, text_columns: textColumns, rows}) {
    const rowOf = (tag, cells) => element("tr", ...cells.map((cell, column) =>
        element(column < textColumns ? tag : `${tag}.number`, {"data-head": heads[column]}, cell)));
    return [element("h3", title), element("div.wide",
        element("table", element("thead", rowOf("th", heads)), element("tbody", ...rows.map(cells => rowOf("td", cells)))))];
}

function showTables({error, message, name, period, tables}) {
    fill(byId("tables"), error ? [quiet(message)] : [element("h2", `Report for ${here().lane ? `${here().lane}, ` : ""}${name}`), quiet(period),
        ...tables.length > 0 ? tables.flatMap(tableOf) : [element("p", "Nothing was recorded then.")]]);
}

// Null while the form lacks something.
function spanOf({period, date, shift, from, to}) {
    if (period === "range") return from ? {from, to} : null;
    if (period === "date") return !date ? null : shift ? {shift: `${date} ${shift}`} : {day: date};
    return period === "today" || period === "yesterday" ? {day: period} : {shift: period};
}

const panel = new Panel("report", showTables);

export function showReport({status, lane, place, isNew}) {
    fill(form.elements.shift, [element("option", {value: ""}, "all"), ...status.shifts.names.map(name => element("option", name))]);
    showPlaceIn(form, place);
    for (const label of form.querySelectorAll("[data-period]")) label.hidden = label.dataset.period !== place.period;
    const span = spanOf(place);
    const question = {lane: lane && lane.name, ...span};
    for (const id of ["print", "totals-csv", "alarms-csv"]) byId(id).hidden = !span;
    byId("totals-csv").href = address("report.csv", question);
    byId("alarms-csv").href = address("report.csv", {...question, alarms: 1});
    if (isNew || !span) panel.forget();
    if (!span) return showTables({error: "incomplete", message: "Choose a time, by the plant's clock."});
    // A long range takes the daemon some seconds.
    panel.periodMs = place.period === "range" ? Infinity : 5000;
    panel.follow(question);
}

keepInPlace(form);
byId("print").onclick = () => print();
