import type { google } from '@temporalio/proto';

/** A protobuf timestamp or duration in whole milliseconds, rounded down as a workflow's clock is. */
export function epochMs(value: google.protobuf.ITimestamp | null | undefined): number {
  return Number(value?.seconds ?? 0) * 1000 + Math.floor((value?.nanos ?? 0) / 1e6);
}

export function durationOf(ms: number): google.protobuf.IDuration {
  const seconds = Math.floor(ms / 1000) as unknown as google.protobuf.IDuration['seconds'];
  return { seconds, nanos: Math.round((ms % 1000) * 1e6) };
}
