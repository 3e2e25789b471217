// Asking the daemon.

export const query = parameters => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
export const address = (path, parameters) => `api/${path}?${query(parameters)}`;

// A refusal comes back as {error, message}, and so does silence.
export async function get(path, parameters = {}, patienceMs = 60000) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), patienceMs);
    try {
        return await (await fetch(address(path, parameters), {signal: abort.signal})).json();
    } catch (error) {
        return {error: "silence", message: "The daemon did not answer."};
    } finally {
        clearTimeout(timer);
    }
}

const loading = {error: "loading", message: "Loading"};

// Keeps a part of the page in step with one address. It never shows the answer to another question.
export class Panel {
    constructor(path, show, periodMs = 0) {
        Object.assign(this, {path, show, periodMs, question: null, asking: null, askedAt: 0, isDue: false});
    }

    forget() {
        this.question = this.asking = null;
    }

    async follow(parameters) {
        const question = address(this.path, parameters);
        if (question !== this.question) this.show(loading);
        else if (this.asking || !(this.isDue || performance.now() >= this.askedAt + this.periodMs)) return;
        const asking = get(this.path, parameters);
        Object.assign(this, {question, asking, askedAt: performance.now()});
        const answer = await asking;
        if (this.asking !== asking) return;
        this.asking = null;
        this.isDue = Boolean(answer.error) && !["bad_request", "not_found"].includes(answer.error);
        this.show(answer);
    }
}
