import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { findSeaweed } from "../../scripts/find-tools.mjs";
import { eventually } from "./eventually";
import { freePort } from "./ports";

/** Under CI a missing SeaweedFS fails the tests that need it. Elsewhere they are skipped. */
export const skipS3 = !findSeaweed() && process.env.CI !== "true";

const [BUCKET, ACCESS_KEY, SECRET_KEY] = ["taskbay", "test-key", "test-secret"];

/** A private SeaweedFS on loopback, with one bucket. `settings` point Taskbay at it. */
export async function startSeaweed() {
  if (!findSeaweed()) throw new Error("SeaweedFS is missing: put `weed` on PATH.");
  const folder = mkdtempSync(path.join(tmpdir(), "taskbay-s3-"));
  const credentials = [{ accessKey: ACCESS_KEY, secretKey: SECRET_KEY }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(path.join(folder, "s3.json"), JSON.stringify({ identities }));

  const flags = {
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.minFreeSpace": "64MiB",
    "filer.localSocket": path.join(folder, "filer.sock"),
    s3: true,
    "s3.config": path.join(folder, "s3.json"),
    "s3.ip.bind": "127.0.0.1",
    "s3.localSocket": path.join(folder, "s3.sock"),
    "s3.port.iceberg": 0,
  };
  for (const part of ["master", "volume", "filer", "s3"])
    for (const port of ["port", "port.grpc"]) flags[`${part}.${port}`] = await freePort();
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const child = spawn(findSeaweed(), ["server", ...args], { cwd: folder, stdio: "ignore" });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  async function stop() {
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }

  const endpoint = `http://127.0.0.1:${flags["s3.port"]}`;
  const client = new S3Client({
    endpoint,
    forcePathStyle: true,
    region: "us-east-1",
    maxAttempts: 1,
    credentials: { accessKeyId: ACCESS_KEY, secretAccessKey: SECRET_KEY },
  });
  try {
    await eventually(() => client.send(new CreateBucketCommand({ Bucket: BUCKET })));
    await eventually(() => client.send(new PutObjectCommand({ Bucket: BUCKET, Key: "ready", Body: "yes" })));
  } catch (error) {
    await stop();
    throw error;
  } finally {
    client.destroy();
  }
  const settings = {
    A2A_S3_BUCKET: BUCKET,
    A2A_S3_ENDPOINT: endpoint,
    A2A_S3_ACCESS_KEY_ID: ACCESS_KEY,
    A2A_S3_SECRET_ACCESS_KEY: SECRET_KEY,
  };
  return { settings, stop };
}
