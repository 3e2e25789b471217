// Small pictures of pieces, from /api/gallery.

import {clock, element} from "./dom.js";

export function portraitsOf(title, pieces, captionOf = () => "") {
    const figureOf = piece => element("figure",
        element("img", {src: piece.picture, alt: `A piece at ${clock(piece.time)}`}), element("figcaption", captionOf(piece)));
    return [element("h3", title), element("div.portraits", ...pieces.map(figureOf))];
}
