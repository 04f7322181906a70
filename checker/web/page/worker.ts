// Runs the WebAssembly of `src/lib.rs`, one job at a time. After a crash the page ends this worker.

import type { Job, Reply } from "./protocol.js";

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  run(): void;
}

class OutOfMemory extends Error {}

let instance: Promise<Exports> | undefined;

function reply(message: Reply): void {
  postMessage(message);
}

async function instantiate(module: WebAssembly.Module): Promise<Exports> {
  // Addresses are unsigned, but reach JavaScript as signed numbers.
  const text = (at: number, length: number) =>
    new TextDecoder().decode(new Uint8Array(exports.memory.buffer, at >>> 0, length));
  const host = {
    now: () => performance.now(),
    emit: (at: number, length: number) => {
      reply(JSON.parse(text(at, length)) as Reply);
    },
    panicked: (at: number, length: number) => {
      throw new Error(text(at, length));
    },
    out_of_memory: () => {
      throw new OutOfMemory();
    },
  };
  const exports = (await WebAssembly.instantiate(module, { host })).exports as unknown as Exports;
  return exports;
}

async function serve({ module, request, from }: Job): Promise<void> {
  const tv = await (instance ??= instantiate(module));
  const job = new TextEncoder().encode(JSON.stringify({ request, from }));
  const at = tv.reserve(job.length) >>> 0;
  new Uint8Array(tv.memory.buffer, at, job.length).set(job);
  tv.run();
  reply({ kind: "done", bytes: tv.memory.buffer.byteLength });
}

function crash(error: unknown): Reply {
  if (error instanceof OutOfMemory) {
    return { kind: "crashed", code: "out-of-memory", reason: "out of memory" };
  }
  // This is how browsers refuse a deeper stack or a new instance. Firefox has a class of its own for the first.
  if (error instanceof RangeError || (error instanceof Error && error.name === "InternalError")) {
    return { kind: "crashed", code: "out-of-memory", reason: `out of memory: ${error.message}` };
  }
  const message = error instanceof Error ? error.message : String(error);
  return { kind: "crashed", code: "fault", reason: `internal error: ${message}` };
}

addEventListener("message", (event: MessageEvent<Job>) => {
  serve(event.data).catch((error: unknown) => {
    reply(crash(error));
  });
});
