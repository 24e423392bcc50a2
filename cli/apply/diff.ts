import { describeTiming } from '../../domain/calendar/describe';
import { nextFires, upcomingFires } from '../next-fires';
import { type Line, styled } from '../terminal/output';
import { shortened } from '../terminal/table';
import { localTime } from '../terminal/time';
import type { FieldChange, Step } from './plan';

const MAX_VALUE_LENGTH = 200;

/** A step as `--json` gives it. */
export interface StepReport {
  action: Step['action'];
  id: string;
  fields?: FieldChange[];
  nextFires: { before: string[]; after: string[] };
}

function isPausedAfter({ body, current }: Step): boolean {
  return body?.paused ?? current?.status === 'PAUSED';
}

export function reportOf(step: Step, now: number): StepReport {
  const { action, id, body, current } = step;
  const fields = action === 'update' ? step.fields : undefined;
  const staysEnded =
    current?.status === 'ENDED' && current.maxRuns && current.maxRuns >= (body?.maxRuns ?? Infinity);
  const before = current ? upcomingFires(current, now) : [];
  const after = body && !isPausedAfter(step) && !staysEnded ? nextFires(body, now, current) : [];
  return { action, id, fields, nextFires: { before, after } };
}

function fieldLines({ field, before, after }: FieldChange): Line {
  const shown = (value: unknown): string =>
    value === undefined ? '(none)' : shortened(JSON.stringify(value), MAX_VALUE_LENGTH);
  return [`    ${field}: `, styled('red', shown(before)), ' → ', styled('green', shown(after))];
}

function firesLine(name: string, fires: string[], timezone: string | undefined, isPaused: boolean): Line {
  const times = fires.map((fire) => localTime(fire, timezone)).join(', ');
  return [styled('dim', `    ${name} `), times || (isPaused ? 'none, as it is paused' : 'none')];
}

export function diffLines(step: Step, now: number): Line[] {
  const { before, after } = reportOf(step, now).nextFires;
  const { id, body, current } = step;
  const was = (name: string): Line =>
    firesLine(name, before, current?.timezone, current?.status === 'PAUSED');
  const will = (name: string): Line => firesLine(name, after, body?.timezone, isPausedAfter(step));
  switch (step.action) {
    case 'create':
      return [
        [styled('green', `+ ${id}`), `  ${step.body.handler}: ${describeTiming(step.body)}`],
        will('next:'),
      ];
    case 'delete':
      return [
        [styled('red', `- ${id}`), `  ${step.current.handler}: ${describeTiming(step.current)}`],
        was('was next:'),
      ];
    case 'update': {
      const fires =
        before.join() === after.join()
          ? [will('next, as before:')]
          : [was('next before:'), will('next after: ')];
      return [styled('yellow', `~ ${id}`), ...step.fields.map(fieldLines), ...fires];
    }
  }
}
