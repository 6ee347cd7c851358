import { packTar } from "modern-tar";
import type { BundleFile } from "../../binding/protocol";
import { gzip } from "./gzip";

/** Saves `NAME.tar.gz`, which unpacks to a folder `NAME`. A tar file keeps the modes, which guard secrets. */
export async function saveArchive(name: string, files: BundleFile[]): Promise<void> {
  const entries = files.flatMap(({ paths, mode, content }) => {
    const body = new TextEncoder().encode(content);
    return paths.map((path) => ({
      header: { name: `${name}/${path}`, mode: parseInt(mode, 8), size: body.length },
      body,
    }));
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await gzip(await packTar(entries)));
  link.download = `${name}.tar.gz`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
