// A pair's pictures and pieces: the latest, or one from the archive.

import {Panel} from "./api.js";
import {byId, clock, counted, element, fill, marks, styled} from "./dom.js";
import {isClassified} from "./limits.js";
import {amend} from "./place.js";

export function notesOf(result) {
    const {pieces = [], piece_counts: counts} = result;
    const accepted = counts ? counts.accept : pieces.filter(piece => piece.decision === "accept").length;
    const all = counts ? counts.accept + counts.reject : pieces.length;
    return [result.late && "late", result.suspect && `suspect: ${result.suspect}`, result.message,
        all > 1 && `${accepted} of ${all} pieces accepted`,
        all === 1 && pieces[0].class && `${pieces[0].class}, score ${pieces[0].score.toFixed(3)}`, result.closing && "the stream broke off"].filter(Boolean).join("; ");
}

// The daemon says which features a piece has.
function tableOf(pieces, features) {
    const fraction = value => value.toFixed(3);
    const columns = features.flatMap(({name, unit, by_class: isByClass}) => isByClass
        ? Object.keys(pieces[0].classes || {}).map(kind => [`${name} of ${kind}`, piece => fraction(piece.sum && piece.grade * piece.classes[kind] / piece.sum)])
        : name in pieces[0] ? [[name, piece => unit ? String(piece[name]) : fraction(piece[name])]] : []);
    return element("table", element("tr", element("th", "decision"), ...columns.map(([name]) => element("th.number", name))),
        ...pieces.map(piece => element("tr",
            element(`td.${piece.decision}`, [marks[piece.decision], piece.class, piece.cut && "cut"].filter(Boolean).join(", ")),
            ...columns.map(([, value]) => element("td.number", value(piece))))));
}

function summaryOf({result, in_picture: stack, lossy, message}, lane) {
    if (!result) return [element("span.quiet", message)];
    const facts = [`frame ${result.frame}`, clock(result.time),
        "sum" in result && !isClassified(lane) && `sum ${result.sum} · grade ${result.grade.toFixed(3)}`, notesOf(result)];
    return [
        ...lossy ? [element("b.warning", "≈ A lossy copy, with nothing drawn on it"), element("span", " · ")] : [],
        ...stack ? [element("b", `${stack.accepted} of ${stack.pieces} pieces accepted`), element("span", ` in ${stack.rows} rows. The last strip: `)] : [],
        element("b", marks[result.decision]),
        element("span", ` · ${facts.filter(Boolean).join(" · ")}`),
    ];
}

export class PairView {
    constructor(parent, periodMs) {
        parent.append(byId("pair-view").content.cloneNode(true));
        this.part = name => parent.querySelector(`.${name}`);
        this.panel = new Panel("pictures", answer => this.show(answer), periodMs);
    }

    // With no `seq`, the latest pair. That holds still while its pieces are being read.
    follow(lane, seq) {
        const isHeld = this.part("pieces").open && !this.part("pieces").hidden && this.lane.name === lane.name && !seq;
        this.lane = lane;
        if (!isHeld) this.panel.follow({lane: lane.name, seq});
    }

    show(answer) {
        const mostRows = 100;
        const {result: {pieces = []} = {}, legend = {}} = answer;
        fill(this.part("pair-result"), summaryOf(answer, this.lane));
        this.part("frames").classList.toggle("bulk", Boolean(this.lane.pieces));
        for (const side of ["front", "back"]) {
            const [image, caption] = this.part(side).children;
            const {picture, message} = answer[side] || {};
            this.part(side).hidden = !answer[side];
            image.hidden = !picture;
            if (picture) image.src = picture;
            caption.textContent = message ? `${side}: ${message}` : side;
        }
        const [title, table] = this.part("pieces").children;
        this.part("pieces").hidden = pieces.length === 0;
        title.textContent = pieces.length > mostRows ? `The first ${mostRows} of ${pieces.length} pieces` : counted(pieces.length, "piece");
        fill(table, pieces.length > 0 ? [tableOf(pieces.slice(0, mostRows), this.lane.features)] : []);
        fill(this.part("legend"), Object.entries(legend).map(([meaning, background]) => element("li", styled(element("i"), {background}), meaning)));
    }
}

const dialog = byId("evidence");
const archived = new PairView(dialog, Infinity);

export function showEvidence(lane, seq) {
    if (!lane || !seq) return dialog.close();
    if (!dialog.open) dialog.showModal();
    archived.follow(lane, seq);
}

byId("close").onclick = dialog.oncancel = () => amend({seq: ""});
