// The accept limits. A subject is something that a limit can be set on, and has `min` and `max` where one is.

export const ends = ["min", "max"];
export const hasLimit = subject => ends.some(end => end in subject);

export const isClassified = lane => lane.features.some(({name}) => name === "score");

// As the daemon decides. `valueOf` takes a subject's place.
export function accepts(subjects, valueOf, isUnknown) {
    return !isUnknown && subjects.every(({min = -Infinity, max = Infinity}, place) => valueOf(place) >= min && valueOf(place) <= max);
}

// For each piece of a reply of /api/pieces.
export function decisionsOf(pieces, subjects = pieces.subjects) {
    return pieces.unknown.map((isUnknown, piece) => accepts(subjects, place => subjects[place].values[piece], isUnknown));
}

// Quoted, so that YAML takes no class for a number or a truth.
export function recipeLines(subjects, acceptedClasses) {
    const lines = acceptedClasses ? [`class: [${acceptedClasses.map(name => JSON.stringify(name)).join(", ")}]`] : [];
    for (const feature of new Set(subjects.map(subject => subject.feature))) {
        for (const end of ends) {
            const limited = subjects.filter(subject => subject.feature === feature && end in subject);
            if (limited.length === 0) continue;
            const byClass = limited.map(subject => `${JSON.stringify(subject.class)}: ${subject[end]}`).join(", ");
            lines.push(`${end}_${feature}: ${"class" in limited[0] ? `{${byClass}}` : limited[0][end]}`);
        }
    }
    return lines.length === 0 ? "accept: {}" : ["accept:", ...lines].join("\n  ");
}
