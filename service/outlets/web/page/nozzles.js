// The bank of nozzles, in which one that fires far less or far more than the others stands out.

import {byId, element, fill, spoken, styled} from "./dom.js";

const median = counts => [...counts].sort((a, b) => a - b)[counts.length >> 1];

// Feed thins out towards a belt's edges, so a nozzle is judged by those beside it. Small counts vary by chance.
function oddityOf(firings, nozzle) {
    const usual = median([...firings.slice(Math.max(nozzle - 3, 0), nozzle), ...firings.slice(nozzle + 1, nozzle + 4)]);
    const isAtAnEdge = nozzle === 0 || nozzle === firings.length - 1;
    if (usual >= 20 && firings[nozzle] < (isAtAnEdge ? 1 : usual / 4)) return "idle";
    return firings[nozzle] >= 40 && firings[nozzle] > 2.5 * Math.max(usual, median(firings)) ? "overworked" : null;
}

export function showNozzles({nozzles, last_minute: {firings}}) {
    byId("nozzles").hidden = !nozzles;
    if (!nozzles) return;
    const signs = {idle: "▽", overworked: "▲"};
    const most = Math.max(...firings, 1);
    const oddities = firings.map((_, nozzle) => oddityOf(firings, nozzle));
    fill(byId("bank"), firings.map((count, nozzle) => element(oddities[nozzle] ? "li.warning" : "li",
        {title: `Nozzle ${nozzle}: ${count} in the last minute, and ${nozzles.firings[nozzle].toLocaleString()} in all`},
        element("div", styled(element("i"), {height: `${100 * count / most}%`})), `${signs[oddities[nozzle]] || ""}${nozzle}`)));

    const odd = Object.entries(signs).map(([oddity, sign]) => {
        const numbers = oddities.flatMap((each, nozzle) => each === oddity ? [`${nozzle} (${firings[nozzle]})`] : []);
        return numbers.length > 0 && `${sign} ${oddity}: ${numbers.join(", ")}`;
    });
    const fates = Object.entries(nozzles.pieces).filter(([, count]) => count > 0).map(([fate, count]) => `${count.toLocaleString()} ${spoken(fate)}`);
    byId("bank-notes").textContent = [...odd, `the tallest bar is ${Math.max(...firings)}`, fates.length > 0 && `pieces since the start: ${fates.join(", ")}`]
        .filter(Boolean).join(" · ");
}
