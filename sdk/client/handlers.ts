import type { Delivery as AnyDelivery } from '../../domain/run/run';

/** A handler's first argument: one attempt at one run. */
export type Delivery<Payload = unknown> = Omit<AnyDelivery, 'payload'> & { payload: Payload };

export interface HandlerContext {
  /** Aborts when the run is cancelled, the attempt times out, or the worker's grace period ends. */
  signal: AbortSignal;
}

// A method, so that a handler may narrow its payload and still be a `Handler`.
interface Handles<Payload, Result> {
  handle(run: Delivery<Payload>, context: HandlerContext): Result | Promise<Result>;
}
export type Handler<Payload = unknown, Result = unknown> = Handles<Payload, Result>['handle'];
export type Handlers = Record<string, Handler>;

export type PayloadOf<H> = H extends (run: infer Run, context: never) => unknown
  ? Run extends { payload: infer Payload }
    ? Payload
    : unknown
  : never;

/** The API's default payload is `{}`, so one may be left out only where that would do. */
export type PayloadField<Payload> =
  Record<never, never> extends Payload ? { payload?: Payload } : { payload: Payload };

/** `Body`, with `handler` naming one of `H` and `payload` being what that handler takes. */
export type Addressed<Body, H> = Omit<Body, 'handler' | 'payload'> &
  { [Name in keyof H & string]: { handler: Name } & PayloadField<PayloadOf<H[Name]>> }[keyof H & string];

/** Gives the handlers' second argument its type, and keeps each one's payload type for the client. */
export function defineHandlers<H extends Handlers>(handlers: H): H {
  return handlers;
}
