// Duel as a Colyseus room, on the smallest number types that keep its precision.

import { Room } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { options, seeded } from "./harness.js";
import { Interest } from "./interest.js";

const SPEED = 6; // metres a second
const RADIUS = 0.5;
const RANGE = 60;
const MAX_REWIND = 0.4; // seconds
const BACKLOG = 4; // inputs
const COOLDOWN = Math.round(0.125 * options.rate); // ticks

export const counters = { ticks: 0, inputs: 0, shots: 0, rewound: 0, hits: 0 };

// The walk is in hundredths and the position in centimetres.
const Move = schema({ x: t.int8(), y: t.int8(), aim: t.angle(), fire: t.boolean() }, "Move");
const Player = schema({ x: t.int16(), y: t.int16(), aim: t.angle(), health: t.int8() }, "Player");
// A view makes Colyseus encode for each client apart, so it is used only where it is needed.
const Duel = schema({ players: options.side ? t.map(Player).view() : t.map(Player) }, "Duel");

/** What only the server knows of a player: its exact position, in metres, and its cooldown. */
class Body {
  constructor(number, client, inputs, [x, y]) {
    this.number = number;
    this.client = client;
    this.inputs = inputs;
    this.home = options.side ? [x, y] : [0, 0];
    this.x = x;
    this.y = y;
    this.cooldown = 0;
    this.shots = []; // fired in this tick: shooter, target, and the end in centimetres
    this.player = new Player({ x: 0, y: 0, aim: 0, health: 100 });
    this.publish();
  }

  publish() {
    this.player.x = Math.round(this.x * 100);
    this.player.y = Math.round(this.y * 100);
  }
}

export class DuelRoom extends Room {
  state = new Duel();
  inputs = this.defineInput(Move, { sanitize: { x: [-100, 100], y: [-100, 100] } });
  bodies = [];
  random = seeded("spawns");
  interest = options.side ? new Interest(this.bodies, options.radius) : null;

  onCreate() {
    this.rewind = this.allowRewindState({ maxRewindMs: MAX_REWIND * 1000 });
    this.rewind.attachAll(this.state.players, { fields: ["x", "y"] });
    this.setFixedTimestep((step) => this.tick(step), options.rate);
    // Only now: set any earlier, it starts a second clock that halves the tick rate.
    this.patchRate = null;
  }

  onJoin(client) {
    const within = (width) => (this.random() - 0.5) * width;
    const place = options.side ? [within(options.side), within(options.side)] : [within(18), 0];
    const body = new Body(this.bodies.length, client, this.inputs.get(client.sessionId), place);
    this.bodies.push(body);
    this.state.players.set(client.sessionId, body.player);
    this.interest?.join(body);
  }

  tick({ tick, dt }) {
    for (const body of this.bodies) {
      // One input a tick, so that everyone moves in every patch; two to work off a backlog.
      for (let steps = body.inputs.size > BACKLOG ? 2 : 1; steps && body.inputs.size; steps--) {
        this.step(body, body.inputs.next(), dt);
      }
    }
    if (options.shotsPerSecond) {
      this.respawn();
      this.sendShots();
    }
    this.interest?.refresh(tick);
    this.broadcastPatch();
    counters.ticks++;
  }

  step(body, move, dt) {
    const { x, y, aim } = move;
    const stride = (SPEED * dt) / Math.max(100, Math.sqrt(x * x + y * y));
    body.x += x * stride;
    body.y += y * stride;
    body.publish();
    body.player.aim = aim;
    body.cooldown = Math.max(0, body.cooldown - 1);
    if (move.fire && !body.cooldown) {
      body.cooldown = COOLDOWN;
      this.shoot(body, Math.cos(aim), Math.sin(aim));
    }
    counters.inputs++;
  }

  shoot(shooter, dx, dy) {
    const seen = this.rewind.lastSeenBy(shooter.client.sessionId);
    const aside = (x, y) => Math.abs((x - shooter.x) * dy - (y - shooter.y) * dx);
    let distance = RANGE;
    let victim = null;
    for (const body of shooter.sees ?? this.bodies) {
      // Only those who could have been on the ray are worth rewinding.
      if (body === shooter || aside(body.x, body.y) > RADIUS + SPEED * MAX_REWIND) continue;
      const x = seen.value(body.player, "x") / 100;
      const y = seen.value(body.player, "y") / 100;
      const halfChord = Math.sqrt(RADIUS ** 2 - aside(x, y) ** 2); // NaN for a miss
      const along = (x - shooter.x) * dx + (y - shooter.y) * dy;
      if (along + halfChord >= 0 && along - halfChord < distance) {
        distance = Math.max(0, along - halfChord);
        victim = body;
      }
    }
    const end = [shooter.x + dx * distance, shooter.y + dy * distance];
    shooter.shots.push(shooter.number, victim?.number ?? -1, end[0] * 100, end[1] * 100);
    if (victim) victim.player.health = Math.max(0, victim.player.health - 25);
    counters.shots++;
    counters.hits += victim !== null;
    counters.rewound += shooter.inputs.renderTime > 0;
  }

  respawn() {
    for (const body of this.bodies) {
      if (body.player.health > 0) continue;
      body.player.health = 100;
      [body.x, body.y] = body.home;
      body.publish();
    }
  }

  /** One binary message a tick for all its shots, since each message costs a system call. */
  sendShots() {
    const shooters = this.bodies.filter((body) => body.shots.length);
    const pack = (bodies) => new Uint8Array(Int16Array.from(bodies.flatMap((b) => b.shots)).buffer);
    if (this.interest) {
      for (const body of this.bodies) {
        const seen = shooters.filter((shooter) => body.sees.has(shooter));
        if (seen.length) body.client.sendBytes(0, pack(seen));
      }
    } else if (shooters.length) {
      this.broadcastBytes(0, pack(shooters), {});
    }
    for (const body of shooters) body.shots.length = 0;
  }
}
