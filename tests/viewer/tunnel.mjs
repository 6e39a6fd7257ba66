// A server on loopback that passes requests on to a viewer, which can be changed for another.
import { once } from "node:events";
import { createServer } from "node:http";

export class Tunnel {
    /** Answers in the viewer's place, by the route's name. */
    standIns = {};
    #server = createServer(async (request, response) => {
        const route = request.url.slice(1);
        const standIn = this.standIns[route.split("?")[0]];
        if (standIn) return standIn(response);
        const answer = await fetch(this.target + route, { method: request.method });
        response.writeHead(answer.status, Object.fromEntries(answer.headers));
        response.end(Buffer.from(await answer.arrayBuffer()));
    });

    /** Returns its own address. */
    async open(target) {
        this.target = target;
        await once(this.#server.listen(0, "127.0.0.1"), "listening");
        return `http://127.0.0.1:${this.#server.address().port}/`;
    }

    close() {
        this.#server.close();
        this.#server.closeAllConnections();
    }
}
