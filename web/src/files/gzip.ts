export function gzip(data: BlobPart): Promise<Blob> {
  return new Response(new Blob([data]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/** Refuses what unpacks to over `limit` bytes, since a short link could otherwise fill the memory. */
export function gunzipText(data: BlobPart, limit: number): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > limit) throw new RangeError("too large");
      controller.enqueue(chunk);
    },
  });
  return new Response(
    new Blob([data]).stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(bounded),
  ).text();
}
