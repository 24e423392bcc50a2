import {
  ApplicationFailure,
  condition,
  makeContinueAsNewFunc,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import type { Tenant } from '../domain/tenant';
import {
  addKeyUpdate,
  changeTenantUpdate,
  MAX_KEYS,
  revokeKeyUpdate,
  TENANT_MEMO,
  TENANT_REFUSALS,
} from './messages/tenant';

const CHANGES_PER_HISTORY = 50;

/** Holds one tenant's settings and key hashes. Its starter puts `initial` in the memo too. */
export async function tenant(initial: Tenant): Promise<never> {
  let state = initial;
  let changes = 0;

  // The memo is written in the task that answers the update, so a read after the answer sees it.
  function save(fields: Partial<Tenant>): Tenant {
    state = { ...state, ...fields };
    changes += 1;
    upsertMemo({ [TENANT_MEMO]: state });
    return state;
  }

  setHandler(changeTenantUpdate, ({ quotas, suspended, alertWebhook }) =>
    save({
      quotas: { ...state.quotas, ...quotas },
      suspended: suspended ?? state.suspended,
      alertWebhook: alertWebhook === null ? undefined : (alertWebhook ?? state.alertWebhook),
    }),
  );
  setHandler(addKeyUpdate, (key) => save({ keys: [...state.keys, key] }), {
    validator: (_key) => {
      if (state.keys.length >= MAX_KEYS) {
        throw ApplicationFailure.nonRetryable('The tenant has too many keys', TENANT_REFUSALS.tooManyKeys);
      }
    },
  });
  setHandler(revokeKeyUpdate, (keyId) => save({ keys: state.keys.filter(({ id }) => id !== keyId) }), {
    validator: (keyId) => {
      if (!state.keys.some(({ id }) => id === keyId)) {
        throw ApplicationFailure.nonRetryable('The tenant has no such key', TENANT_REFUSALS.unknownKey);
      }
    },
  });

  await condition(() => changes >= CHANGES_PER_HISTORY);
  const { typedSearchAttributes } = workflowInfo();
  return makeContinueAsNewFunc<typeof tenant>({ memo: { [TENANT_MEMO]: state }, typedSearchAttributes })(
    state,
  );
}
