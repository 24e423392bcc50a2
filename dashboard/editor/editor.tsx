import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isApiError, type NeverlostClient, type PreviewRequest, type Schedule } from '../../sdk/client';
import { announce, useAction } from '../action';
import { owns } from '../components/field';
import { fieldErrorsOf, Form, InputError, Submit } from '../components/form';
import { Unread } from '../components/loaded';
import { Heading } from '../components/page';
import { PACE_MS, useLive } from '../live';
import { go, href, route } from '../route';
import { call } from '../session';
import { changedFields, type Draft, draftOf, merged, NEW_DRAFT, requestOf, timingOf } from './draft';
import { PreviewCard, usePreview } from './preview';
import { Policies, Timing, Work } from './sections';

/** PUT would replace a schedule that has the id, so this looks first. */
async function checkIdIsFree(client: NeverlostClient, id: string): Promise<void> {
  if (!/^\w/.test(id)) throw new InputError('id', 'is required, and starts with a letter or digit');
  try {
    await client.schedules.get(id);
  } catch (error) {
    if (isApiError(error, 'not_found')) return;
    throw error;
  }
  throw new InputError('id', 'is taken by another schedule: choose another id, or edit that one');
}

/** An edit that leaves an interval's timing alone keeps its grid, which a preview knows nothing of. */
function previewOf(draft: Draft, stored?: Schedule): PreviewRequest {
  const timing = timingOf(draft);
  const keepsGrid = stored?.every && JSON.stringify(timing) === JSON.stringify(timingOf(draftOf(stored)));
  return keepsGrid && stored.nextFireAt ? { ...timing, startAt: stored.nextFireAt } : timing;
}

function Editor({ schedule }: { schedule?: Schedule }): VNode {
  const [base, setBase] = useState(schedule);
  const [draft, setDraft] = useState(base ? draftOf(base) : NEW_DRAFT);
  const timing = previewOf(draft, base);
  const preview = usePreview(timing);
  useEffect(() => document.getElementsByName(route.value.query.at ?? '')[0]?.focus(), []);

  async function takeInTheirEdit(client: NeverlostClient, from: Schedule): Promise<never> {
    const theirs = await client.schedules.get(from.id);
    const changed = changedFields(draftOf(from), draftOf(theirs));
    setDraft((mine) => merged(draftOf(from), mine, draftOf(theirs)));
    setBase(theirs);
    throw new Error(
      `Not saved: someone changed ${changed.join(', ') || 'this schedule'} while you were editing. ` +
        'The form now has their changes, with yours on top. Check it, and save again.',
    );
  }

  const action = useAction(() =>
    call(async (client) => {
      const id = draft.id.trim();
      if (!base) await checkIdIsFree(client, id);
      await client.schedules.put(id, requestOf(draft), { ifMatch: base?.etag }).catch((error: unknown) => {
        if (base && isApiError(error, 'precondition_failed')) return takeInTheirEdit(client, base);
        throw error;
      });
      announce(`${id} is saved.`);
      go(['schedules', id]);
    }),
  );

  const section = {
    draft,
    change(fields: Partial<Draft>): void {
      setDraft((last) => ({ ...last, ...fields }));
      const refused = Object.keys(fieldErrorsOf(action.error));
      if (Object.keys(fields).some((name) => refused.some((path) => owns(name, path)))) action.forget();
    },
  };
  const back = base ? ['schedules', base.id] : ['schedules'];
  const buttons = (
    <>
      <a class="button" href={href(back)}>
        Discard
      </a>
      <Submit action={action} label={base ? 'Save changes' : 'Create schedule'} />
    </>
  );
  return (
    <>
      <Heading title={base ? `Edit ${base.id}` : 'New schedule'} parent={[base?.id ?? 'Schedules', back]} />
      <div class="editor">
        <Form
          action={action}
          fields={Object.keys(draft)}
          errors={fieldErrorsOf(preview.error)}
          buttons={buttons}
        >
          <Work {...section} isNew={!base} />
          <Timing {...section} />
          <div class="preview">
            <PreviewCard live={preview} timing={timing} />
          </div>
          <Policies {...section} />
        </Form>
      </div>
    </>
  );
}

export function NewSchedule(): VNode {
  return <Editor />;
}

export function EditSchedule({ id }: { id: string }): VNode {
  const live = useLive((client) => client.schedules.get(id), id, PACE_MS.once);
  return live.data ? (
    <Editor schedule={live.data} />
  ) : (
    <Unread title={id} live={live} ifMissing="There is no such schedule." />
  );
}
