// Small tools for all views. Text from the daemon only ever becomes text nodes.

export const byId = id => document.getElementById(id);

// `tag` may carry classes, as in "td.number".
export function element(tag, ...children) {
    const [name, ...classes] = tag.split(".");
    const made = document.createElement(name);
    made.classList.add(...classes);
    made.append(...children);
    return made;
}

// Leaves alone what has not changed, so that a refresh takes no focus or selection away.
export function fill(parent, children) {
    children.forEach((child, place) => {
        const old = parent.childNodes[place];
        if (!old) parent.append(child);
        else if (!old.isEqualNode(child)) old.replaceWith(child);
    });
    while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

export function button(label, action) {
    const made = element("button", label);
    made.onclick = action;
    return made;
}

export const address = (path, parameters) => `api/${path}?${new URLSearchParams(parameters)}`;

// A refusal comes back as {error, message}. Silence throws.
export async function get(path, parameters = {}, patienceMs = 15000) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), patienceMs);
    try {
        return await (await fetch(address(path, parameters), {signal: abort.signal})).json();
    } finally {
        clearTimeout(timer);
    }
}

export const marks = {accept: "● accept", reject: "○ reject", mixed: "◐ mixed", empty: "– empty", fault: "✕ fault"};

export function clock(time) {
    const date = new Date(time);
    return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}
