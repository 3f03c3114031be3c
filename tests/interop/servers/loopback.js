// Preloaded into a Node program: its servers listen on a free loopback port, whatever they ask for.
// With KEEP_PORTS set, they get the port that they ask for, still on loopback.

import dns from "node:dns";
import { Server } from "node:net";

const LOOPBACK = { address: "127.0.0.1", family: 4 };
const [listen, lookup] = [Server.prototype.listen, dns.lookup];

/** @param {string} _name @param {object} _options @param {(error: null, found: object[]) => void} answer */
const lookUpAtOnce = (_name, _options, answer) => answer(null, [LOOPBACK]);

Object.assign(Server.prototype, {
  /** @this {Server} @param {unknown[]} options */
  listen(...options) {
    const ready = options.find((option) => typeof option === "function");
    // Naming a host would put binding off until a look-up ends, and callers read the port at once.
    Object.assign(dns, { lookup: lookUpAtOnce });
    listen.call(this, { host: LOOPBACK.address, port: process.env.KEEP_PORTS ? Number(options[0]) : 0 }, () => ready?.());
    Object.assign(dns, { lookup });
    console.log(`listening ${/** @type {import("node:net").AddressInfo} */ (this.address()).port}`);
    return this;
  },
});
