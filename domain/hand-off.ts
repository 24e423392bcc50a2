/** What the run workflow and the gateway agree on about one delivery of a run to a worker. */

/**
 * The span in which a delivery may reach a worker. It is judged by the instant at which the Temporal
 * server started the task, so the gateway, the run and its schedule all come to the same answer,
 * whatever their own clocks say.
 */
export interface Gate {
  opensAt: number;
  closesAt?: number;
}

export function passage(gate: Gate, startedAt: number): 'early' | 'open' | 'expired' {
  if (startedAt < gate.opensAt) return 'early';
  return startedAt < (gate.closesAt ?? Infinity) ? 'open' : 'expired';
}

/** This close to its instant a run is no longer withdrawn, since a worker could take it meanwhile. */
export const WITHDRAWAL_MARGIN_MS = 300;

export interface HandOff {
  attempt: number;
  gate: Gate;
  /** As in `RunInput`. */
  untimed?: boolean;
}

/** The activity id carries the hand-off, so it can be read from a poll or a Describe with no payload decoded. */
export function activityIdOf({ attempt, gate, untimed }: HandOff, sequence: number): string {
  return [
    'attempt',
    attempt,
    sequence,
    gate.opensAt,
    gate.closesAt ?? '',
    ...(untimed ? ['untimed'] : []),
  ].join('~');
}

export function handOffOf(activityId: string): HandOff {
  const [, attempt, , opensAt, closesAt, untimed] = activityId.split('~');
  const gate = { opensAt: Number(opensAt ?? 0), closesAt: closesAt ? Number(closesAt) : undefined };
  return { attempt: Number(attempt ?? 1), gate, untimed: untimed ? true : undefined };
}

/** The failure types by which the gateway ends a delivery. Only `early` is retried by the server. */
export const ENDINGS = {
  /** Parked until its gate opens. */
  early: 'neverlost.Early',
  /** Its gate had closed. */
  expired: 'neverlost.Expired',
  /** It passed its gate, and then the gateway could not give it to the worker. */
  returned: 'neverlost.Returned',
  /** The worker shut down in good order before the handler ended. */
  interrupted: 'neverlost.Interrupted',
  /** The handler failed. */
  failed: 'neverlost.Failed',
} as const;

/** Added by the gateway to every heartbeat and report. A workflow cannot learn these otherwise. */
export interface Stamp {
  startedAt: number;
  worker: string;
}

export interface Report extends Stamp {
  endedAt: number;
  result?: unknown;
  /** Why the result was dropped. */
  note?: string;
  error?: { message: string; type?: string; stack?: string };
  nonRetryable?: boolean;
}
