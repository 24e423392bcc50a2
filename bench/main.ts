import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Argument, Command, Option } from 'commander';
import type { Bench, Case } from './bench-case';
import { basics } from './cases/basics';
import { admission, api, jobs } from './cases/calls';
import { bigHerd, fairness, herd, jobHerd, python, threeHerds } from './cases/herds';
import { capacity } from './cases/capacity';
import { interfaces } from './cases/interfaces';
import { large } from './cases/large';
import { backfill, oldCursor, outage } from './cases/outage';
import { replicaKill } from './cases/replica-kill';
import { sustained } from './cases/sustained';
import { rate, tenants } from './cases/tenants';
import { drawCurves } from './curves';
import { Report } from './report';

const DEFAULT = {
  herd,
  python,
  'big-herd': bigHerd,
  jobs,
  api,
};
/** Each mostly waits, for minutes. */
const SLOW = {
  'job-herd': jobHerd,
  'three-herds': threeHerds,
  sustained,
  basics,
  outage,
  fairness,
  rate,
  tenants,
  admission,
  'old-cursor': oldCursor,
  backfill,
  interfaces,
  capacity,
  'replica-kill': replicaKill,
};
const LARGE = { large };
const CASES: Record<string, Case> = { ...DEFAULT, ...SLOW, ...LARGE };

interface Options {
  large?: boolean;
  slow?: boolean;
  peer: Bench['peer'];
  curves?: string;
}

async function run(chosen: string[], options: Options): Promise<void> {
  const { slow, peer, curves } = options;
  const named = [...chosen, ...Object.keys({ ...(slow && SLOW), ...(options.large && LARGE) })];
  const bench = { report: new Report(), peer };
  for (const name of named.length > 0 ? named : Object.keys(DEFAULT)) {
    bench.report.progress(`case ${name}`);
    await CASES[name]?.(bench);
  }
  console.log(
    `\n${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n\n${bench.report.table()}`,
  );
  if (curves) writeFileSync(curves, drawCurves(bench.report.curves));
  process.exit(bench.report.isShort ? 1 : 0);
}

void new Command('npm run bench --')
  .description(
    'Measures neverlost beside its peer. Needs Linux, and the machine to itself. Exits 1 if a target is missed.',
  )
  .addArgument(
    new Argument('[cases...]', `default: ${Object.keys(DEFAULT).join(', ')}`).choices(Object.keys(CASES)),
  )
  .option('--slow', `run ${Object.keys(SLOW).join(', ')}`)
  .option('--large', 'run large: a herd of 20,000, then 50,000 schedules, in about 50 minutes')
  .addOption(
    new Option('--peer <version>', 'of built-in Schedules, unless `herd` has chosen; `sustained` tries both')
      .choices(['V1', 'V2'])
      .default('V1'),
  )
  .option('--curves <file>', 'draw the lag curves of `herd` and `big-herd` as SVG')
  .action(run)
  .parseAsync();
