// Every player, in one process, each on its own socket through the Colyseus SDK.
//
// All of them receive every patch, but only a sample decodes it. The server's work is the same,
// and one core can then keep real time for all of them.

import { Client } from "@colyseus/sdk";
import { options, report, seeded } from "./harness.js";

const DECODING_CLIENTS = 16;
const TURN_RATE = 1.5; // radians a second
const RENDER_DELAY_MS = 50;
const MAX_CATCH_UP = 8; // ticks

const counters = {
  patches: 0,
  shotsSeen: 0,
  decoded: 0,
  decodedBytes: 0,
  decodedPlayers: 0,
  decodedMoves: 0,
};

function countPatches(room, decodes) {
  const places = new WeakMap();
  const patch = room.serializer.patch.bind(room.serializer);
  room.serializer.patch = (bytes, cursor) => {
    counters.patches++;
    if (!decodes) return;
    counters.decoded++;
    counters.decodedBytes += bytes.length - cursor.offset; // without the 9-byte header
    patch(bytes, cursor);
    room.state.players?.forEach((player) => {
      const place = player.x * 65536 + player.y;
      counters.decodedPlayers++;
      counters.decodedMoves += places.get(player) !== place;
      places.set(player, place);
    });
  };
}

class Bot {
  constructor(room, number) {
    this.random = seeded(`bot ${number}`);
    // Only a shot needs a timestamp to rewind to.
    this.input = room.input({ renderDelay: RENDER_DELAY_MS, allowRewind: (move) => move.fire });
    this.aim = this.random() * 2 * Math.PI;
    this.turn = this.random() < 0.5 ? TURN_RATE : -TURN_RATE;
    this.reload = this.random();
    this.ticksToWalk = 0;
  }

  play() {
    const move = this.input.data;
    if (--this.ticksToWalk <= 0) {
      this.ticksToWalk = (0.5 + this.random()) * options.rate;
      const heading = this.random() * 2 * Math.PI;
      move.x = Math.round(100 * Math.cos(heading));
      move.y = Math.round(100 * Math.sin(heading));
    }
    this.aim += this.turn / options.rate;
    this.reload += options.shotsPerSecond / options.rate;
    move.aim = this.aim;
    move.fire = this.reload >= 1;
    this.reload %= 1;
    this.input.send();
  }
}

const client = new Client(`ws://127.0.0.1:${options.port}`);
const bots = [];
for (let number = 0; number < options.players; number++) {
  const room = await client.joinOrCreate("duel");
  countPatches(room, number < DECODING_CLIENTS);
  room.onMessage(0, (bytes) => (counters.shotsSeen += bytes.length / 8));
  bots.push(new Bot(room, number));
}

let next = performance.now();
function tick() {
  const period = 1000 / options.rate;
  next = Math.max(next, performance.now() - MAX_CATCH_UP * period) + period;
  for (const bot of bots) bot.play();
  setTimeout(tick, Math.max(0, next - performance.now()));
}
tick();
report({}, counters);
