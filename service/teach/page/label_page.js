// Marks pieces with classes, and saves that as LabelMe documents. Users' text only ever becomes text nodes.

const byId = id => document.getElementById(id);
const {recording, is_stream: isStream, frames, pieces, groups} = JSON.parse(byId("data").textContent);
const unmarked = "__ignore__";
const mostClasses = 15;
const classes = [];
const marks = pieces.map(() => unmarked);
const earlierMarks = [];
const tiles = [];
let chosen = unmarked;
let isSaved = true;

function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

const countOf = name => marks.filter(mark => mark === name).length;

function showClasses() {
    [unmarked, ...classes].forEach((name, place) => {
        const button = byId("classes").children[place] || byId("classes").appendChild(element("button", {type: "button"}));
        button.onclick = () => choose(name);
        button.textContent = place === 0 ? "0: no mark" : `${place}: ${name} (${countOf(name)})`;
        button.setAttribute("aria-pressed", name === chosen);
    });
    for (const button of document.querySelectorAll("h2 button")) {
        button.textContent = chosen === unmarked ? "Take all marks away" : `Mark all as ${chosen}`;
    }
    byId("progress").textContent = `${marks.length - countOf(unmarked)} of ${marks.length} pieces are marked.`;
    byId("rename").disabled = chosen === unmarked;
    byId("undo").disabled = earlierMarks.length === 0;
}

function choose(name) {
    chosen = name;
    byId("problem").textContent = "";
    showClasses();
}

function setMarks(changes) {
    for (const [piece, name] of changes) {
        marks[piece] = name;
        tiles[piece].lastChild.textContent = name === unmarked ? "?" : name;
        tiles[piece].classList.toggle("marked", name !== unmarked);
        tiles[piece].style.setProperty("--hue", 210 + 137 * classes.indexOf(name));
    }
    isSaved = false;
    showClasses();
}

function mark(changes) {
    earlierMarks.push(changes.map(([piece]) => [piece, marks[piece]]));
    setMarks(changes);
}

// Gives the name as it is known. The rules are those of `teach`.
function addClass(text) {
    const name = text.trim();
    const known = [unmarked, ...classes].find(each => each.toLowerCase() === name.toLowerCase());
    if (known) return known;
    if (!name || name.includes(",") || new Blob([name]).size > 64) throw Error("A class needs a short name without a comma.");
    if (name.toLowerCase() === "unknown") throw Error("Results call a piece unknown that is like no class. Choose another name.");
    if (classes.length === mostClasses) throw Error(`There can be ${mostClasses} classes.`);
    classes.push(name);
    return name;
}

// To the name of another class, it joins that one.
function renameChosen(text) {
    const old = chosen;
    const place = classes.indexOf(old);
    classes.splice(place, 1);
    try {
        chosen = addClass(text);
    } catch (error) {
        classes.splice(place, 0, old);
        throw error;
    }
    byId("classes").replaceChildren();
    earlierMarks.length = 0;
    setMarks(marks.map((name, piece) => [piece, name === old ? chosen : name]));
}

async function showingProblems(work) {
    try {
        byId("problem").textContent = "";
        await work();
    } catch (error) {
        byId("problem").textContent = error.message;
    }
}

function save() {
    const documents = new Map(frames.map(({id, strips, width, height}) => [id, {imageWidth: width, imageHeight: height, strips, shapes: []}]));
    pieces.forEach(({frame, points}, piece) => documents.get(frame).shapes.push({label: marks[piece], shape_type: "polygon", points}));
    // A frame on which nothing is marked has nothing to teach.
    const marked = [...documents].filter(([, {shapes}]) => shapes.some(shape => shape.label !== unmarked));
    if (marked.length === 0) throw Error("No piece is marked yet.");
    const file = new Blob([JSON.stringify({frames: Object.fromEntries(marked)})], {type: "application/json"});
    element("a", {href: URL.createObjectURL(file), download: "labels.json"}).click();
    isSaved = true;
}

async function load(file) {
    const saved = await file.text().then(JSON.parse).then(json => new Map(Object.entries(json.frames))).catch(() => new Map());
    const changes = pieces.flatMap(({frame, points}, piece) => {
        const {shapes = []} = saved.get(frame) || {};
        const shape = shapes.find(each => String(each.points) === String(points));
        return shape ? [[piece, addClass(shape.label)]] : [];
    });
    if (changes.length === 0) throw Error("That file has no labels of these pieces.");
    mark(changes);
}

// Only one piece of a group is a stop for the Tab key.
function moveFocus(event) {
    const row = [...event.currentTarget.children];
    const columns = row.filter(tile => tile.offsetTop === row[0].offsetTop).length;
    const next = row[row.indexOf(event.target) + {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns}[event.key]];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
}

function sectionOf(group, place) {
    for (const piece of group) {
        const {frame, size, picture, back_picture: back} = pieces[piece];
        tiles[piece] = element("button", {className: "piece", tabIndex: piece === group[0] ? 0 : -1, onclick: () => mark([[piece, chosen]])},
            element("img", {src: picture, alt: "front"}), ...back ? [element("img", {src: back, alt: "back"})] : [],
            element("small", {title: `Frame ${frame}`}, `${size} px, in ${frame}`), element("span", {}, "?"));
    }
    return element("section", {},
        element("h2", {}, `Group ${place + 1}, with ${group.length} ${group.length === 1 ? "piece" : "pieces"}`, element("button", {onclick: () => mark(group.map(piece => [piece, chosen]))})),
        element("div", {className: "pieces", onkeydown: moveFocus}, ...group.map(piece => tiles[piece])));
}

byId("groups").append(...groups.map(sectionOf));
byId("frames").append(...frames.filter(frame => frame.picture).map(frame => element("img", {src: frame.picture, alt: `Frame ${frame.id}`})));
byId("file").textContent = `${recording.replace(/\/$/, "")}/labels.json`;
byId("command").textContent = `oresight teach --labelled ${recording}${isStream ? " --stream" : ""} --accept-class NAME --out FOLDER`;
byId("new-class").onsubmit = event => {
    event.preventDefault();
    showingProblems(() => {
        const name = event.target.elements.name.value;
        if (event.submitter === byId("rename")) renameChosen(name);
        else choose(addClass(name));
        event.target.reset();
    });
};
byId("undo").onclick = () => setMarks(earlierMarks.pop());
byId("save").onclick = () => showingProblems(save);
byId("load").onchange = event => event.target.files.length > 0 && showingProblems(() => load(event.target.files[0]));
document.onkeydown = event => {
    const name = /^\d$/.test(event.key) && [unmarked, ...classes][event.key];
    if (name && event.target.name !== "name" && !event.ctrlKey && !event.altKey) choose(name);
};
window.onbeforeunload = () => isSaved ? undefined : "The labels are not saved.";
showClasses();
