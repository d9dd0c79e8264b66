// What the server and the clients share: their options, seeded rolls, and the line protocol
// through which rival.py reads their counters.

import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

export const options = JSON.parse(process.argv[2]);

/** Returns a function that gives numbers from 0 up to 1, the same for the same name. */
export function seeded(name) {
  let count = 0;
  return () => createHash("sha256").update(`${name} ${count++}`).digest().readUInt32LE() / 2 ** 32;
}

/** Announces `ready`, answers each line of input with the counters, and exits when input ends. */
export function report(ready, counters) {
  const say = (values) => console.log(`report ${JSON.stringify(values)}`);
  say(ready);
  createInterface({ input: process.stdin })
    .on("line", () => {
      const { user, system } = process.cpuUsage();
      const seconds = performance.now() / 1000;
      say({ ...counters, seconds, user: user / 1e6, system: system / 1e6 });
    })
    .on("close", () => process.exit(0));
}
