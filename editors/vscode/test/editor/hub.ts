import { once } from "node:events";
import { createReadStream, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { basename, join } from "node:path";

export const modelId = "HuggingFaceTB/SmolLM2-135M";

const cache = process.env.PUSHDOWN_HOME ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "pushdown");
const folder = join(cache, "models", modelId);

interface Manifest {
  files: Record<string, { size: number; gitBlob?: string; sha256?: string }>;
}

/** Stands in for Hugging Face on loopback, with the files of the installed model. */
export class Hub {
  requests = 0;
  /** While set, a download of the weights stops after its first quarter, so that progress can be seen. */
  stalling = true;

  private readonly files = (JSON.parse(readFileSync(join(folder, "pushdown.json"), "utf8")) as Manifest).files;
  private readonly server = createServer(({ url = "", headers }, response) => {
    this.requests++;
    const file = this.files[basename(url)];
    if (url === `/api/models/${modelId}/tree/main`) {
      const listing = Object.entries(this.files).map(([path, { size, gitBlob, sha256 }]) => ({ path, size, oid: gitBlob, lfs: sha256 && { oid: sha256 } }));
      response.end(JSON.stringify(listing));
    } else if (file && url.includes(modelId)) {
      const start = Number(/\d+/.exec(headers.range ?? "")?.[0] ?? 0);
      const stall = this.stalling && url.endsWith(".safetensors");
      response.writeHead(206, { "Content-Range": `bytes ${start}-${file.size - 1}/${file.size}` });
      createReadStream(join(folder, basename(url)), { start, end: stall ? file.size >> 2 : undefined }).pipe(response, { end: !stall });
    } else {
      response.writeHead(404).end();
    }
  });

  async listen(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
