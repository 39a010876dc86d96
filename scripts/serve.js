#!/usr/bin/env node
// The npm package's `dagtime-serve`, and `./build.sh serve`.
import { parseArgs } from "node:util";
import { serve } from "./server.js";

const USAGE = `Usage: dagtime-serve [--port PORT]

Serves the dagtime page on 127.0.0.1 until it is interrupted.
PORT defaults to the environment variable PORT, or else 8080. 0 picks a free port.`;

try {
  const { values } = parseArgs({
    options: {
      port: { type: "string", short: "p", default: process.env.PORT || "8080" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
  } else {
    if (!/^\d+$/.test(values.port.trim())) throw new Error(`PORT must be an integer; got "${values.port}".`);
    console.log(`dagtime is at ${(await serve({ port: Number(values.port) })).url}`);
  }
} catch (error) {
  console.error(`dagtime-serve: ${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  process.exit(2);
}
