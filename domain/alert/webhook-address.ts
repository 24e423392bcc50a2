import ipaddr from 'ipaddr.js';

/** All public IPv6 is in here. Outside it are forms that ipaddr.js calls unicast, such as `::7f00:1`. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Whether a webhook may reach this IP address: it is public, or in one of the CIDRs of `allow`. */
export function mayReach(address: string, allow: readonly string[]): boolean {
  if (!ipaddr.isValid(address)) return false;
  const ip = ipaddr.process(address);
  const isIn = ([network, bits]: [ipaddr.IPv4 | ipaddr.IPv6, number]): boolean =>
    ip.kind() === network.kind() && ip.match(network, bits);
  const isPublic = ip.range() === 'unicast' && (ip.kind() === 'ipv4' || isIn(GLOBAL_IPV6));
  return isPublic || allow.some((cidr) => isIn(ipaddr.parseCIDR(cidr)));
}

/**
 * The addresses that a URL's host stands for with no lookup. Parsing the URL has already turned
 * spellings such as `0x7f.1` and `2130706433` into plain ones.
 */
export function literalAddressesOf({ hostname }: URL): string[] | undefined {
  if (/(^|\.)localhost\.?$/.test(hostname)) return ['127.0.0.1', '::1'];
  const host = hostname.replace(/^\[(.*)\]$/, '$1');
  return ipaddr.isValid(host) ? [host] : undefined;
}

export function refusalOf({ hostname }: URL): string {
  return `${hostname} is not a public address, and the operator has not listed it in NEVERLOST_WEBHOOK_ALLOW`;
}

/** Why a webhook can never be posted to. A name passes: it is judged at each post, by where it then points. */
export function problemWithWebhook(webhook: string, allow: readonly string[]): string | undefined {
  const url = new URL(webhook);
  return literalAddressesOf(url)?.every((address) => !mayReach(address, allow)) ? refusalOf(url) : undefined;
}
