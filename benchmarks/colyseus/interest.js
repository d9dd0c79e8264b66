// Area of interest, which Colyseus leaves to the game: a grid that feeds each client's StateView.

import { StateView } from "@colyseus/schema";

const HYSTERESIS = 1.1; // a player leaves the view this much further out than it enters
const REFRESH_TICKS = 4; // each view is refreshed this often, a share of them in every tick

const cellKey = (column, row) => column * 4096 + row;
const squaredDistance = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2;

export class Interest {
  constructor(bodies, radius) {
    this.bodies = bodies;
    this.radius = radius;
    this.cells = new Map();
  }

  join(body) {
    body.sees = new Set([body]);
    body.client.view = new StateView();
    body.client.view.add(body.player);
  }

  refresh(tick) {
    for (const cell of this.cells.values()) cell.length = 0;
    for (const body of this.bodies) {
      const key = cellKey(Math.floor(body.x / this.radius), Math.floor(body.y / this.radius));
      if (!this.cells.has(key)) this.cells.set(key, []);
      this.cells.get(key).push(body);
    }
    for (let index = tick % REFRESH_TICKS; index < this.bodies.length; index += REFRESH_TICKS) {
      this.dropFar(this.bodies[index]);
      this.addNear(this.bodies[index]);
    }
  }

  dropFar(body) {
    for (const other of body.sees) {
      if (squaredDistance(body, other) <= (this.radius * HYSTERESIS) ** 2) continue;
      body.sees.delete(other);
      body.client.view.remove(other.player);
    }
  }

  addNear(body) {
    const column = Math.floor(body.x / this.radius);
    const row = Math.floor(body.y / this.radius);
    for (let near = 0; near < 9; near++) {
      const key = cellKey(column - 1 + (near % 3), row - 1 + Math.floor(near / 3));
      for (const other of this.cells.get(key) ?? []) {
        if (squaredDistance(body, other) > this.radius ** 2 || body.sees.has(other)) continue;
        body.sees.add(other);
        body.client.view.add(other.player);
      }
    }
  }
}
