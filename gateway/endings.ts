import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import type { temporal } from '@temporalio/proto';
import { ENDINGS, type Report } from '../domain/hand-off';
import { withinDeadline } from '../temporal-config/deadline';
import { durationOf } from '../temporal-config/timestamp';
import type { Call } from './call';

const WRITE_TIMEOUT_MS = 10_000;
/** Keeps an ending that is part of normal work out of the server's failure metrics. */
const BENIGN = 1;

export function payloadsOf(value: unknown): { payloads: Payload[] } {
  return { payloads: [defaultPayloadConverter.toPayload(value)] };
}

/** A write goes through even if the worker hangs up meanwhile: what it reported has happened. */
export function write<T>(
  { client }: Call,
  send: (service: Call['client']['workflowService'], namespace: string) => Promise<T>,
): Promise<T> {
  return withinDeadline(client, WRITE_TIMEOUT_MS, () =>
    send(client.workflowService, client.options.namespace),
  );
}

async function fail(
  call: Call,
  taskToken: Uint8Array,
  failure: temporal.api.failure.v1.IFailure,
): Promise<void> {
  await write(call, (service, namespace) =>
    service.respondActivityTaskFailed({ namespace, taskToken, failure }),
  );
}

/** Gives an early task back to the server, whose own retry timer hands it over again after `delayMs`. */
export function park(call: Call, taskToken: Uint8Array, delayMs: number): Promise<void> {
  return fail(call, taskToken, {
    message: 'Parked until it is due',
    applicationFailureInfo: { type: ENDINGS.early, category: BENIGN, nextRetryDelay: durationOf(delayMs) },
  });
}

/** Ends a delivery for good, as far as the server is concerned. What follows is up to the run. */
export function end(
  call: Call,
  taskToken: Uint8Array,
  ending: Exclude<keyof typeof ENDINGS, 'early'>,
  report?: Report,
): Promise<void> {
  return fail(call, taskToken, {
    message: report?.error?.message ?? `Not delivered: ${ending}`,
    stackTrace: report?.error?.stack,
    applicationFailureInfo: {
      type: ENDINGS[ending],
      nonRetryable: true,
      category: ending === 'failed' ? undefined : BENIGN,
      details: report && payloadsOf(report),
    },
  });
}
