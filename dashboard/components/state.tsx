import type { VNode } from 'preact';
import type { Run, Schedule } from '../../sdk/client';
import { localTime } from '../format';
import { Icon, type IconName } from './icon';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'calm';
export type Look = [label: string, tone: Tone, icon: IconName];

export const RUN_LOOKS: Record<Run['state'], Look> = {
  SCHEDULED: ['Scheduled', 'calm', 'clock'],
  QUEUED: ['Queued', 'busy', 'dots'],
  RUNNING: ['Running', 'busy', 'play'],
  RETRYING: ['Retrying', 'warn', 'again'],
  SUCCEEDED: ['Succeeded', 'good', 'check'],
  FAILED: ['Failed', 'bad', 'cross'],
  CANCELED: ['Cancelled', 'calm', 'dash'],
  SKIPPED_OVERLAP: ['Skipped', 'warn', 'skip'],
  MISSED: ['Missed', 'bad', 'bang'],
};

export const SCHEDULE_LOOKS: Record<Schedule['status'], Look> = {
  ACTIVE: ['Active', 'good', 'play'],
  PAUSED: ['Paused', 'warn', 'pause'],
  ENDED: ['Ended', 'calm', 'stop'],
};

export function labelsOf(looks: Record<string, Look>): Record<string, string> {
  return Object.fromEntries(Object.entries(looks).map(([value, [label]]) => [value, label]));
}

export function State({ look: [label, tone, icon] }: { look: Look }): VNode {
  return (
    <span class={`state ${tone}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

/** Oldest on the left, as time is read. */
export function Outcomes({ runs }: { runs: Schedule['recentRuns'] }): VNode {
  if (runs.length === 0) return <span class="muted">No runs yet</span>;
  const inWords = runs.map(({ state }) => RUN_LOOKS[state][0]).join(', ');
  return (
    <span class="strip" role="img" aria-label={`Newest first: ${inWords}`}>
      {runs.toReversed().map(({ id, state, scheduledAt }) => {
        const [label, tone, icon] = RUN_LOOKS[state];
        return (
          <span key={id} class={tone} title={`${label}, ${localTime(scheduledAt)}`}>
            <Icon name={icon} />
          </span>
        );
      })}
    </span>
  );
}
