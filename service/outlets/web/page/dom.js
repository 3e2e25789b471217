// Small tools for all views. Text from the daemon only ever becomes text nodes.

export const byId = id => document.getElementById(id);

function make(create, tag, children) {
    const [name, ...classes] = tag.split(".");
    const made = create(name);
    if (classes.length > 0) made.classList.add(...classes);
    const attributes = children.length > 0 && children[0].constructor === Object ? children.shift() : {};
    setAttributes(made, attributes);
    made.append(...children);
    return made;
}

// `tag` may carry classes, as in "td.number". A plain object before the children holds attributes.
export const element = (tag, ...children) => make(name => document.createElement(name), tag, children);
export const shape = (tag, ...children) => make(name => document.createElementNS("http://www.w3.org/2000/svg", name), tag, children);

// A null takes the attribute away.
export function setAttributes(target, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value === null) target.removeAttribute(name);
        else target.setAttribute(name, value);
    }
}

export function styled(target, style) {
    Object.assign(target.style, style);
    return target;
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

export const quiet = text => element("p.quiet", text);
export const marks = {accept: "● accept", reject: "○ reject", mixed: "◐ mixed", empty: "– empty", fault: "✕ fault"};
export const spoken = name => name.replace(/_/g, " ");
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function clock(time) {
    const date = new Date(time);
    return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}
