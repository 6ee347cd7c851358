import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const fromRoot = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

export default defineConfig({
  base: "./",
  appType: "mpa",
  resolve: { alias: { "#bindgen": fromRoot("dist/bindgen/fairlead.js"), "@bindgen": fromRoot("dist/bindgen") } },
  build: {
    outDir: fromRoot("dist/web"),
    emptyOutDir: true,
    license: { fileName: "licenses.txt" },
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
  },
});
