import { Random } from '../../support/random';
import { Definitions } from './definitions';
import { History } from './history';
import type { Step } from './world';

export interface Findings {
  decisions: number;
  /** How often each kind of thing happened, to show that the histories reach it. */
  seen: Record<string, number>;
  failures: Array<{ seed: number; message: string }>;
}

export function liveHistories(firstSeed: number, count: number, trace?: (step: Step) => void): Findings {
  const definitions = new Definitions(new Random(1));
  const findings: Findings = { decisions: 0, seen: {}, failures: [] };
  const note = (kind: string) => (findings.seen[kind] = (findings.seen[kind] ?? 0) + 1);
  const onStep = (step: Step) => {
    const { news, decision } = step;
    findings.decisions += 1;
    for (const { state } of news.ended) note(state);
    for (const { message } of decision.messages) note(message.type);
    for (const { input } of decision.starts) {
      note(input.verdict?.reason ?? input.identity.trigger);
      if (input.identity.covers) note('covers');
    }
    if (
      step.before.staged?.withdrawing &&
      decision.state.open.some(({ id }) => id === step.before.staged?.id)
    )
      note('withdrawalIgnored');
    trace?.(step);
  };
  for (let seed = firstSeed; seed < firstSeed + count; seed += 1) {
    try {
      new History(seed, definitions, onStep).live();
    } catch (error) {
      findings.failures.push({ seed, message: (error as Error).message });
    }
  }
  return findings;
}
