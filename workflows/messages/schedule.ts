import { defineQuery, defineSignal, defineUpdate } from '@temporalio/workflow';
import type { Command, Reply } from '../../domain/schedule/command';
import type { EndedRun } from '../../domain/schedule/plan';
import type { ScheduleHeader, ScheduleProgress } from '../../domain/schedule/snapshot';
import type { ScheduleState } from '../../domain/schedule/state';

export interface ScheduleMemo {
  schedule: ScheduleHeader;
  progress: ScheduleProgress;
}

/** A new schedule starts with only its names, and a `put` as its first update. The rest is carried by continue-as-new. */
export interface ScheduleInput {
  tenantId: string;
  scheduleId: string;
  state?: ScheduleState;
  ended?: EndedRun[];
}

export type ScheduleWorkflow = (input: ScheduleInput) => Promise<void>;

/** `memo` is the schedule as the command left it. It is missing when the schedule is deleted. */
export const commandSchedule = defineUpdate<{ reply: Reply; memo?: ScheduleMemo }, [Command]>('command');

/** The failure type of a command turned away because the schedule is about to continue as new. Send it again. */
export const BUSY = 'neverlost.Busy';

/** From a carried run to its schedule. */
export const runEnded = defineSignal<[EndedRun]>('runEnded');

/** Prompts a look at the calendar and at every open run. Harmless at any time. */
export const wakeSchedule = defineSignal('wake');

export const scheduleState = defineQuery<ScheduleState | undefined>('state');
