// The measured process: one Duel room on a free loopback port.

import { Server } from "@colyseus/core";
import { Encoder } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { options, report } from "./harness.js";
import { counters, DuelRoom } from "./room.js";

// Room for every view's patch, so that the encoder never has to grow and encode again.
Encoder.BUFFER_SIZE = 65536 + options.players * 2048;

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("duel", DuelRoom);
await server.listen(0, "127.0.0.1");
report({ port: transport.server.address().port }, counters);
