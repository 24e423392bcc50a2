/** `neverlost/sdk/client`. Nothing in this folder imports a Node module, so it runs in a browser. */
export type * from './api';
export { NeverlostClient } from './client';
export { ApiError, ConnectionError, isApiError, NeverlostError, SetupError } from './errors';
export { defineHandlers } from './handlers';
export type { Delivery, Handler, HandlerContext, Handlers, PayloadOf } from './handlers';
export type { Answer } from './retry';
export type { ConditionalCallOptions } from './schedules';
export type { CallOptions, ClientOptions, KeyedCallOptions } from './transport';
