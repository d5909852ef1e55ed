import { lookup } from "node:dns/promises";
import { isIPv6 } from "node:net";
import { Channel, type ChannelCredentials, connectivityState, credentials } from "@grpc/grpc-js";
import { CONNECT_TIMEOUT_MS, NotSent, type Outbound } from "./egress";
import { type EgressPolicy, whyAddressIsRefused } from "./egress-policy";
import { messageOf } from "./errors";
import { LIMITS } from "./limits";
import { literalAddress } from "./web-address";

/**
 * The egress guard for gRPC. The name is resolved here and the channel dials the very address that was checked.
 * It comes back connected, so whatever this throws, nothing was sent. The caller closes it.
 */
export async function openGrpcChannel(
  policy: EgressPolicy,
  { url, tls, signal }: Pick<Outbound, "url" | "tls" | "signal">,
): Promise<Channel> {
  const { origin, protocol, host, hostname, port } = new URL(url);
  const literal = literalAddress(hostname);
  const found = await lookup(literal ?? hostname, { all: true }).catch((error: unknown) => {
    throw new NotSent(`Could not connect: ${messageOf(error)}.`, false);
  });
  const refusal = found.map(({ address }) => whyAddressIsRefused(policy, origin, address)).find(Boolean);
  if (refusal) throw new NotSent(refusal, true);

  const secure = protocol === "https:";
  const deadline = Date.now() + CONNECT_TIMEOUT_MS;
  for (const { address } of found) {
    const target = `${isIPv6(address) ? `ipv6:[${address}]` : `ipv4:${address}`}:${port || (secure ? 443 : 80)}`;
    const channel = new Channel(target, secure ? overTls(tls) : credentials.createInsecure(), {
      "grpc.default_authority": host,
      "grpc.ssl_target_name_override": literal ?? hostname,
      "grpc.use_local_subchannel_pool": 1,
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.enable_channelz": 0,
      "grpc.max_receive_message_length": LIMITS.answerBytes,
    });
    if ((await connects(channel, deadline)) && !signal.aborted) return channel;
    channel.close();
  }
  throw new NotSent(
    `Could not connect to ${host} by gRPC ${secure ? "with TLS. Check the address and the certificates." : "without TLS. If it needs TLS, give its address with https."}`,
    false,
  );
}

function overTls(tls: Outbound["tls"]): ChannelCredentials {
  const [ca, key, cert] = [tls?.ca, tls?.key, tls?.cert].map((pem) => (pem ? Buffer.from(pem) : null));
  return credentials.createSsl(ca, key, cert);
}

async function connects(channel: Channel, deadline: number): Promise<boolean> {
  for (;;) {
    const state = channel.getConnectivityState(true);
    if (state === connectivityState.READY) return true;
    if (state === connectivityState.TRANSIENT_FAILURE) return false;
    const timedOut = await new Promise((resolve) => channel.watchConnectivityState(state, deadline, resolve));
    if (timedOut) return false;
  }
}
