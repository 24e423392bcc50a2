import { TZ_VERSION } from '../../domain/calendar/zone';
import { secretIdOf } from '../process-metrics';
import { type Finding, judgeAgreement, judgeClock, judgeTzAge } from './finding';

const SCRAPE_TIMEOUT_MS = 10_000;

interface Examined {
  url: string;
  findings: Finding[];
  secretId?: string;
  tzVersion?: string;
}

async function examine(url: string, adminKey: string | undefined): Promise<Examined> {
  const failed = (says: string, fix: string): Examined => ({
    url,
    findings: [{ check: 'process', says, fix }],
  });
  const askedAt = Date.now();
  let answer: { status: number; text: string };
  try {
    const response = await fetch(new URL('/metrics', url), {
      headers: { authorization: `Bearer ${adminKey ?? ''}` },
      signal: AbortSignal.timeout(SCRAPE_TIMEOUT_MS),
    });
    answer = { status: response.status, text: await response.text() };
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    return failed(
      `${url} does not answer: ${message}`,
      'Start it, or give the URL of its API or status port.',
    );
  }
  const answeredAt = Date.now();
  if (answer.status === 401 || answer.status === 403) {
    return failed(
      `${url} refuses the admin key.`,
      'Give it, and this command, the same NEVERLOST_ADMIN_KEY.',
    );
  }
  const labels = (name: string): string[] =>
    [...answer.text.matchAll(new RegExp(`^neverlost_info.*[{,]${name}="(\\w+)"`, 'gm'))].map(
      (match) => match[1] ?? '',
    );
  const value = (name: string): number =>
    Number(new RegExp(`^neverlost_${name} (.+)`, 'm').exec(answer.text)?.[1]);
  const roles = labels('role').join(', ');
  if (!roles) return failed(`${url} is not neverlost.`, 'Give the URL of an API or status port.');

  const isReady = value('ready') === 1;
  const readiness = {
    check: 'process',
    says: `${url} (${roles}) is ${isReady ? '' : 'not '}ready.`,
    fix: isReady ? undefined : 'Its /readyz and its log say why.',
  };
  const clock = judgeClock(url, { askedAt, theirs: value('clock_seconds') * 1000, answeredAt });
  return {
    url,
    findings: [readiness, clock],
    secretId: labels('secret_id')[0],
    tzVersion: labels('tz_version')[0],
  };
}

/** Reads each process's metrics, and compares the processes with each other and with this shell. */
export async function checkProcesses(
  urls: string[],
  { adminKey, secret }: { adminKey?: string; secret?: string },
): Promise<Finding[]> {
  const processes = await Promise.all(urls.map((url) => examine(url, adminKey)));
  const valuesOf = (field: 'secretId' | 'tzVersion', own: string | undefined): Map<string, string> => {
    const entries = [...processes.map((each) => [each.url, each[field]]), ['this shell', own]];
    return new Map(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  };
  const secrets = valuesOf('secretId', secret && secretIdOf(secret));
  const zones = valuesOf('tzVersion', undefined);

  const findings = processes.flatMap((each) => each.findings);
  if (secrets.size > 1)
    findings.push(judgeAgreement('secret', secrets, 'Give every process the same NEVERLOST_SECRET.'));
  if (zones.size > 1) findings.push(judgeAgreement('tz data', zones, 'Run the same build everywhere.'));
  return [...findings, judgeTzAge([...zones.values()].sort()[0] ?? TZ_VERSION, Date.now())];
}
