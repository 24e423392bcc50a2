import { once } from 'node:events';
import { Command, InvalidArgumentError } from 'commander';
import { lastLinesOf } from '../support/program';
import { Stack } from '../support/stack';
import { Chaos } from './chaos';

const SHOWN_VIOLATIONS = 50;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

const options = new Command('npm run chaos --')
  .description('Kills and freezes real processes, then holds what handlers received to the ledger.')
  .option('--seed <number>', 'chooses the faults, schedules and changes', wholeNumber, 1)
  .option('--faults <number>', 'how many kills and freezes', wholeNumber, 200)
  .option('--schedules <number>', 'each fires about every 20 seconds', wholeNumber, 200)
  .option('--replicas <number>', 'processes of each role, if not one for all roles', wholeNumber)
  .option('--separate-roles', 'one process for each role')
  .option('--keep', 'after a violation, leave the stack up for a look until Ctrl-C')
  .addHelpText('after', '\nNEVERLOST_TEST_STORE=postgres runs it on PostgreSQL.')
  .parse()
  .opts();

async function main(): Promise<void> {
  const { seed, faults, schedules, replicas, separateRoles, keep } = options;
  const log = (line: string) => console.log(`${new Date().toISOString().slice(11, 23)} ${line}`);
  const stack = await Stack.start({ replicas, separateRoles });
  try {
    const startedAt = Date.now();
    const { violations, ...report } = await new Chaos(stack, { seed, faults, schedules, log }).run();
    console.log({ seed, faults, schedules, seconds: Math.round((Date.now() - startedAt) / 1000), ...report });
    for (const violation of violations.slice(0, SHOWN_VIOLATIONS)) console.log(`VIOLATION ${violation}`);
    console.log(`${violations.length} violations`);
    if (violations.length === 0) return;
    process.exitCode = 1;
    if (!keep) return;
    log(
      `Temporal is at ${stack.temporalAddress}, its Web UI at ${stack.uiUrl}, receipts in ${stack.dataDir}`,
    );
    await once(process, 'SIGINT');
  } catch (error) {
    for (const { name, pid } of stack.parts)
      console.error(`${name} is ${pid === undefined ? 'down' : 'up'}:\n${lastLinesOf(name)}`);
    throw error;
  } finally {
    await stack.close();
  }
}

void main();
