// The address holds all that says where a viewer is, as in #fine?view=results&decision=fault.

import {query} from "./api.js";

export function here() {
    const [, lane, rest] = location.hash.match(/^#?([^?]*)(.*)$/);
    return Object.fromEntries([...new URLSearchParams(rest), ["lane", new URLSearchParams(`lane=${lane}`).get("lane")]]);
}

export function link({lane = "", ...rest}) {
    return `#${encodeURIComponent(lane)}?${query(rest)}`.replace(/\?$/, "");
}

// Back returns to the place before.
export function go(changes) {
    location.hash = link({...here(), ...changes});
}

// For what changes with each key, and would fill the history.
export function amend(changes) {
    location.replace(link({...here(), ...changes}));
}

// Sets a form's fields from the place, except the one that is being typed in.
export function showPlaceIn(form, place) {
    for (const field of form.elements) {
        const isBeingTyped = field === document.activeElement && field.tagName === "INPUT";
        if (field.name && !isBeingTyped) field.value = place[field.name] || "";
    }
}

export function keepInPlace(form, alsoChanging = {}) {
    form.onsubmit = event => event.preventDefault();
    form.oninput = ({target}) => (target.tagName === "INPUT" ? amend : go)({...alsoChanging, [target.name]: target.value});
}
