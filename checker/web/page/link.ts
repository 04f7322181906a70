// A request as the fragment of a link: `v1=` and its JSON, deflated, in base64url with no padding.
// `checker/src/request/link.rs` writes the same, within the same limits.

import type { Request } from "./protocol.js";

const VERSION = 1;
const LARGEST_JSON = 4 << 20;
const LONGEST_FRAGMENT = 1_000_000;
const DAMAGED = "This link is damaged. It may have been cut short when it was copied.";

/** Its message is for the user. */
export class LinkError extends Error {}

/** What follows the `#`. */
export async function encode(request: Request): Promise<string> {
  const json = new Blob([JSON.stringify(request)]);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (json.size > LARGEST_JSON || fragment.length > LONGEST_FRAGMENT) {
    throw new LinkError("The input is too large for a link.");
  }
  return fragment;
}

export async function decode(fragment: string): Promise<Request> {
  // Punctuation that follows a link in a sentence is sometimes taken for a part of it.
  const [, version, packed] = /^v(\d{1,9})=([\w-]*)/.exec(fragment) ?? [];
  if (version === undefined || packed === undefined) throw new LinkError(DAMAGED);
  if (Number(version) !== VERSION) {
    throw new LinkError(`This link is in format ${version}, and this page reads format ${VERSION}. Try a newer page.`);
  }
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    return validated(JSON.parse(await inflate(bytes)));
  } catch (error) {
    throw error instanceof LinkError ? error : new LinkError(DAMAGED);
  }
}

function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > LARGEST_JSON) throw new Error("too large");
      controller.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(limit);
  return new Response(stream).text().catch(() => {
    throw new LinkError(size > LARGEST_JSON ? `This link holds more than ${LARGEST_JSON >> 20} MiB.` : DAMAGED);
  });
}

function validated(value: unknown): Request {
  const { texts, flags, infer } = value as Partial<Record<keyof Request, unknown>>;
  const areWords = (list: unknown): list is string[] =>
    Array.isArray(list) && list.every((item) => typeof item === "string");
  if (!areWords(texts) || texts.length < 1 || texts.length > 2 || !areWords(flags)) throw new LinkError(DAMAGED);
  if (infer === undefined) return { texts, flags };
  if (infer === "flags" || infer === "precondition") return { texts, flags, infer };
  throw new LinkError(DAMAGED);
}
