import path from "node:path";
import { z } from "zod";
import { TaskbayError } from "./errors";
import { vaultKeySchema } from "./vault-key";
import { isLoopbackHost, webAddressSchema } from "./web-address";

const HOUR_MS = 3_600_000;

const list = z
  .string()
  .default("")
  .transform((text) => text.split(/[\s,]+/).filter(Boolean));
const addressList = list.pipe(z.array(webAddressSchema));

function amount(unit: string, fallback: number, least: number, most: number): z.ZodType<number> {
  const rule = `must be a number of ${unit} from ${least} to ${most}`;
  return z.coerce.number(rule).min(least, rule).max(most, rule).default(fallback);
}

function count(least: number, most: number): z.ZodCoercedNumber {
  const rule = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number(rule).int(rule).min(least, rule).max(most, rule);
}

const seconds = (fallback: number, least: number): z.ZodType<number> =>
  amount("seconds", fallback, least, 86_400);

/** A URL adds a slash to a bare host, but in an issuer that slash counts, so it stays only where it was typed. */
const issuerSchema = z
  .string()
  .transform((typed) => ({ address: typed, slash: typed.endsWith("/") }))
  .pipe(z.object({ address: webAddressSchema, slash: z.boolean() }))
  .transform(({ address, slash }) =>
    slash ? address : address.replace(/\/(\.well-known\/openid-configuration)?$/, ""),
  );

const databaseAddress = z
  .url({ protocol: /^postgres(ql)?$/, error: "must be a postgres:// address" })
  .refine((address) => URL.parse(address)?.pathname.slice(1) !== "", "must end with the name of a database");

const settings = z.object({
  A2A_DATABASE_URL: databaseAddress.optional(),
  A2A_DATABASE_LISTEN_URL: databaseAddress.optional(),
  A2A_DATABASE_CONNECTIONS: count(2, 1000).default(10),
  A2A_DATA_DIR: z.string().default(".taskbay"),
  A2A_ARTIFACT_DATA_DIR: z.string().optional(),
  A2A_S3_BUCKET: z
    .string()
    .regex(/^[\w.-]+$/, "must be the name of a bucket, not an address")
    .optional(),
  A2A_S3_PREFIX: z
    .string()
    .default("")
    .transform((typed) => typed.replace(/^\/+|\/+$/g, "")),
  A2A_S3_ENDPOINT: webAddressSchema.optional(),
  A2A_S3_REGION: z.string().toLowerCase().default("us-east-1"),
  A2A_S3_ACCESS_KEY_ID: z.string().optional(),
  A2A_S3_SECRET_ACCESS_KEY: z.string().optional(),
  A2A_METRICS_TOKEN: z.string().min(16, "must have at least 16 characters").optional(),
  A2A_SHUTDOWN_SECONDS: seconds(25, 0),
  A2A_REGISTERED_AGENTS: addressList,
  A2A_ALLOWED_AGENT_ORIGINS: addressList,
  A2A_SEND_TIMEOUT_SECONDS: seconds(600, 1),
  A2A_SEND_ATTEMPTS: count(1, 1000).default(10),
  A2A_CARD_REFRESH_SECONDS: seconds(60, 1),
  A2A_POLLS_PER_SECOND: amount("polls", 10, 0.001, 10_000),
  A2A_LEASE_SECONDS: seconds(10, 2),
  A2A_LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["debug", "info", "warn", "error", "silent"]))
    .default("info"),
  A2A_PUBLIC_URL: webAddressSchema
    .refine((address) => `${new URL(address).origin}/` === address, "must have no path or query")
    .optional(),
  A2A_OIDC_ISSUER: issuerSchema.optional(),
  A2A_OIDC_CLIENT_ID: z.string().optional(),
  A2A_OIDC_CLIENT_SECRET: z.string().optional(),
  A2A_SIGN_IN_HOURS: amount("hours", 12, 0.001, 24 * 90),
  A2A_TOKEN_LAPSE_DAYS: amount("days", 30, 0.001, 366),
  A2A_VAULT_KEYS: list.pipe(z.array(vaultKeySchema)),
  A2A_AUDIT_CHECKPOINT_SECONDS: seconds(60, 1),
  A2A_RATE_LIMIT_READS: count(1, 1e9).default(12_000),
  A2A_RATE_LIMIT_WRITES: count(1, 1e9).default(6000),
  A2A_RATE_LIMIT_ANONYMOUS: count(1, 1e9).default(300),
  A2A_PROXY_HOPS: count(0, 10).optional(),
  A2A_SMTP_URL: z
    .url({ protocol: /^smtps?$/, hostname: /./, error: "must be an smtp:// or smtps:// address" })
    .optional(),
  A2A_SMTP_FROM: z
    .string()
    .regex(/^[^\s@<>]+@[^\s@<>]+$|^[^<>\r\n]*<[^\s@<>]+@[^\s@<>]+>$/, "must be an e-mail address")
    .optional(),
  A2A_NOTIFY_BUNDLE_SECONDS: seconds(30, 0),
  A2A_NOTIFY_ATTEMPTS: count(1, 1000).default(25),
});
type Settings = z.infer<typeof settings>;

/** Any sign of sign-in asks for all of it: starting as the local administrator instead would let everyone in. */
function checkSignIn(values: Settings, context: z.RefinementCtx): void {
  const provider = ["A2A_OIDC_ISSUER", "A2A_OIDC_CLIENT_ID", "A2A_OIDC_CLIENT_SECRET"] as const;
  const given = provider.find((name) => values[name]);
  if (!given) return;
  const refuse = (name: string, message: string): void =>
    context.addIssue({ code: "custom", path: [name], message });
  for (const name of [...provider, "A2A_PUBLIC_URL", "A2A_VAULT_KEYS"] as const)
    if (!values[name]?.length) refuse(name, `sign-in needs it, and ${given} asks for sign-in`);
  for (const name of ["A2A_OIDC_ISSUER", "A2A_PUBLIC_URL"] as const) {
    const url = URL.parse(values[name] ?? "");
    if (url?.protocol === "http:" && !isLoopbackHost(url.hostname))
      refuse(name, "must be https for sign-in, unless it is on this machine");
  }
}

/** The first of each pair is of no use without the second. */
const NEEDS = [
  ["A2A_DATABASE_LISTEN_URL", "A2A_DATABASE_URL"],
  ["A2A_SMTP_URL", "A2A_SMTP_FROM"],
  ["A2A_S3_ENDPOINT", "A2A_S3_BUCKET"],
  ["A2A_S3_PREFIX", "A2A_S3_BUCKET"],
  ["A2A_S3_ACCESS_KEY_ID", "A2A_S3_BUCKET"],
  ["A2A_S3_ACCESS_KEY_ID", "A2A_S3_SECRET_ACCESS_KEY"],
  ["A2A_S3_SECRET_ACCESS_KEY", "A2A_S3_ACCESS_KEY_ID"],
] as const;

function checkPairs(values: Settings, context: z.RefinementCtx): void {
  for (const [given, needed] of NEEDS)
    if (values[given] && !values[needed])
      context.addIssue({ code: "custom", path: [needed], message: `${given} needs it` });
}

export interface S3Config {
  bucket: string;
  /** With no slash at either end. */
  prefix: string;
  /** Null means Amazon's. */
  endpoint: string | null;
  region: string;
  /** Null means the SDK's own sources, such as the machine's role. */
  credentials: { accessKeyId: string; secretAccessKey: string } | null;
}

export interface OidcConfig {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** The origin at which people reach Taskbay. */
  publicUrl: string;
}

export interface Config {
  /** Null means local identity: whoever reaches the port is the local administrator. */
  oidc: OidcConfig | null;
  /** The origin for links that leave the console. Unless it is set, a server takes the one that it listens on. */
  publicUrl: string | null;
  /** The origin that agents are told to push to. Null, so no push, unless A2A_PUBLIC_URL is set. */
  pushUrl: string | null;
  /** For each agent. */
  pollsPerSecond: number;
  smtp: { url: string; from: string } | null;
  /** The least time between two messages to one destination. What comes up meanwhile goes out as one. */
  bundleMs: number;
  deliveryAttempts: number;
  signInMs: number;
  tokenLapseMs: number;
  /** The first one encrypts. Empty means the generated keys in the data directory. */
  vaultKeys: Buffer[];
  auditCheckpointMs: number;
  /** Requests a minute, for each caller. */
  rateLimits: { reads: number; writes: number; anonymous: number };
  /** How many proxies stand in front and each add to X-Forwarded-For. */
  proxyHops: number;
  /** Null means PGlite, in the data directory. */
  databaseUrl: string | null;
  /** Where signals are heard: the same database, past a pooler that would drop them. */
  listenUrl: string | null;
  dataDir: string;
  objectDir: string;
  /** Null means the object directory. */
  s3: S3Config | null;
  /** The most that one process opens, beside the one that listens for signals. */
  databaseConnections: number;
  /** Null means that no metrics are served. */
  metricsToken: string | null;
  /** How long a stopping process waits for commands that are on their way. */
  shutdownMs: number;
  registeredAgents: string[];
  allowedOrigins: string[];
  sendTimeoutMs: number;
  sendAttempts: number;
  cardRefreshMs: number;
  leaseMs: number;
  logLevel: string;
}

export function readConfig(
  env: Record<string, string | undefined>,
  flags: { dataDir?: string } = {},
): Config {
  const values = readSettings(env);
  const dataDir = path.resolve(flags.dataDir ?? values.A2A_DATA_DIR);
  const oidc = oidcFrom(values);
  const publicUrl = values.A2A_PUBLIC_URL ? new URL(values.A2A_PUBLIC_URL).origin : null;
  return {
    oidc,
    publicUrl,
    pushUrl: publicUrl,
    pollsPerSecond: values.A2A_POLLS_PER_SECOND,
    smtp: values.A2A_SMTP_URL ? { url: values.A2A_SMTP_URL, from: values.A2A_SMTP_FROM ?? "" } : null,
    bundleMs: values.A2A_NOTIFY_BUNDLE_SECONDS * 1000,
    deliveryAttempts: values.A2A_NOTIFY_ATTEMPTS,
    signInMs: values.A2A_SIGN_IN_HOURS * HOUR_MS,
    tokenLapseMs: values.A2A_TOKEN_LAPSE_DAYS * 24 * HOUR_MS,
    vaultKeys: values.A2A_VAULT_KEYS,
    auditCheckpointMs: values.A2A_AUDIT_CHECKPOINT_SECONDS * 1000,
    rateLimits: {
      reads: values.A2A_RATE_LIMIT_READS,
      writes: values.A2A_RATE_LIMIT_WRITES,
      anonymous: values.A2A_RATE_LIMIT_ANONYMOUS,
    },
    // Taskbay serves no TLS, so an https address means that there is a proxy.
    proxyHops: values.A2A_PROXY_HOPS ?? (oidc?.publicUrl.startsWith("https:") ? 1 : 0),
    databaseUrl: values.A2A_DATABASE_URL ?? null,
    listenUrl: values.A2A_DATABASE_LISTEN_URL ?? values.A2A_DATABASE_URL ?? null,
    dataDir,
    objectDir: path.resolve(values.A2A_ARTIFACT_DATA_DIR ?? path.join(dataDir, "objects")),
    s3: s3From(values),
    databaseConnections: values.A2A_DATABASE_CONNECTIONS,
    metricsToken: values.A2A_METRICS_TOKEN ?? null,
    shutdownMs: values.A2A_SHUTDOWN_SECONDS * 1000,
    registeredAgents: values.A2A_REGISTERED_AGENTS,
    allowedOrigins: values.A2A_ALLOWED_AGENT_ORIGINS.map((address) => new URL(address).origin),
    sendTimeoutMs: values.A2A_SEND_TIMEOUT_SECONDS * 1000,
    sendAttempts: values.A2A_SEND_ATTEMPTS,
    cardRefreshMs: values.A2A_CARD_REFRESH_SECONDS * 1000,
    leaseMs: values.A2A_LEASE_SECONDS * 1000,
    logLevel: values.A2A_LOG_LEVEL,
  };
}

function readSettings(env: Record<string, string | undefined>): Settings {
  const given = Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]);
  const result = settings
    .superRefine(checkSignIn)
    .superRefine(checkPairs)
    .safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  // Values stay out of the message: several of them are secrets.
  const lines = result.error.issues.map(({ path: [name, entry], message }) =>
    typeof entry === "number"
      ? `${String(name)}: entry ${entry + 1} ${message}`
      : `${String(name)}: ${message}`,
  );
  throw new TaskbayError("cannot_start", lines.join("\n"));
}

function s3From(values: Settings): S3Config | null {
  const { A2A_S3_BUCKET: bucket, A2A_S3_PREFIX: prefix, A2A_S3_REGION: region } = values;
  const { A2A_S3_ACCESS_KEY_ID: accessKeyId, A2A_S3_SECRET_ACCESS_KEY: secretAccessKey } = values;
  const credentials = accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : null;
  return bucket ? { bucket, prefix, region, endpoint: values.A2A_S3_ENDPOINT ?? null, credentials } : null;
}

function oidcFrom(values: Settings): OidcConfig | null {
  const { A2A_OIDC_ISSUER: issuer, A2A_PUBLIC_URL: publicUrl = "" } = values;
  const { A2A_OIDC_CLIENT_ID: clientId = "", A2A_OIDC_CLIENT_SECRET: clientSecret = "" } = values;
  return issuer ? { issuer, clientId, clientSecret, publicUrl: new URL(publicUrl).origin } : null;
}
