import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { Choices, Field, FieldError, type FieldProps, useFieldError } from '../components/field';
import { Card } from '../components/page';
import { READER_ZONE } from '../format';
import type { Draft, FieldName, Label } from './draft';
import { ANCHORS, DEFAULT_WINDOWS, DST_GAPS, DST_REPEATS, KINDS, MISFIRES, OVERLAPS } from './policies';

export interface SectionProps {
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
}

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')].map((zone) => <option value={zone} />);

function binder({ draft, change }: SectionProps): (name: FieldName) => Omit<FieldProps, 'label'> {
  return (name) => ({ name, value: draft[name], onChange: (value) => change({ [name]: value }) });
}

function LabelRows({ draft: { labels }, change }: SectionProps): VNode {
  const id = useId();
  const error = useFieldError('labels');
  const input = (label: Label, row: number, part: 0 | 1): VNode => (
    <input
      aria-label={`${part ? 'Value' : 'Name'} of label ${row + 1}`}
      aria-invalid={Boolean(error)}
      aria-describedby={error && id}
      placeholder={part ? 'value' : 'name'}
      value={label[part]}
      onInput={({ currentTarget }) =>
        change({ labels: labels.with(row, label.with(part, currentTarget.value) as Label) })
      }
    />
  );
  return (
    <fieldset class="wide">
      <legend>Labels</legend>
      {labels.map((label, row) => (
        <div class="label-row">
          {input(label, row, 0)}
          {input(label, row, 1)}
          <button
            type="button"
            aria-label={`Remove label ${row + 1}`}
            onClick={() => change({ labels: labels.toSpliced(row, 1) })}
          >
            Remove
          </button>
        </div>
      ))}
      <FieldError id={id} message={error} />
      <button type="button" class="plain" onClick={() => change({ labels: [...labels, ['', '']] })}>
        Add a label
      </button>
    </fieldset>
  );
}

export function Work(props: SectionProps & { isNew: boolean }): VNode {
  const bind = binder(props);
  return (
    <Card title="What runs">
      <div class="fields padded">
        <Field
          {...bind('id')}
          label="Id"
          readOnly={!props.isNew}
          hint="Letters, digits and . _ : - only. Fixed once saved."
        />
        <Field {...bind('description')} label="Description" hint="Optional. A search finds its words." />
        <Field {...bind('handler')} label="Handler" isCode hint="The name that your workers register." />
        <Field
          {...bind('queue')}
          label="Queue"
          isCode
          placeholder="default"
          hint="The queue that they poll."
        />
        <Field
          {...bind('payload')}
          label="Payload"
          isCode
          isWide
          rows={3}
          placeholder="{}"
          hint="JSON, given to every run."
        />
        <LabelRows {...props} />
      </div>
    </Card>
  );
}

export function Timing(props: SectionProps): VNode {
  const bind = binder(props);
  const isCron = props.draft.kind === 'cron';
  return (
    <Card title="When">
      <div class="fields padded">
        <Choices {...bind('kind')} label="Timing" of={KINDS} />
        {isCron ? (
          <Field
            {...bind('cron')}
            label="Cron expression"
            isCode
            hint="minute, hour, day of month, month, day of week"
          />
        ) : (
          <Field {...bind('every')} label="Every" isCode hint="Such as 30s, 15m or 1h30m." />
        )}
        <Field
          {...bind('timezone')}
          label="Time zone"
          list="zones"
          hint={isCron ? 'Such as America/New_York, or UTC.' : 'Needed only with dates to skip.'}
        />
        <datalist id="zones">{ZONES}</datalist>
        {!isCron && <Choices {...bind('anchor')} label="Counted from" of={ANCHORS} />}
        <details class="wide">
          <summary>Start, end, holidays and clock changes</summary>
          <div class="fields">
            <Field
              {...bind('startAt')}
              label="Start"
              type="instant"
              hint={`Nothing fires earlier. In ${READER_ZONE}.`}
            />
            <Field
              {...bind('endAt')}
              label="End"
              type="instant"
              hint={`Nothing fires later. In ${READER_ZONE}.`}
            />
            <Field {...bind('maxRuns')} label="Most runs" hint="The schedule ends after this many." />
            <Field
              {...bind('spread')}
              label="Spread"
              hint="Delays each run by one fixed offset below this, such as 5m."
            />
            <Field
              {...bind('skipDates')}
              label="Dates to skip"
              isWide
              hint="Local dates with no fire, such as 2027-12-25, 2028-01-01."
            />
            {isCron && <Field {...bind('dstGap')} label="If the clocks skip the time" options={DST_GAPS} />}
            {isCron && <Field {...bind('dstRepeat')} label="If the time comes twice" options={DST_REPEATS} />}
          </div>
        </details>
      </div>
    </Card>
  );
}

export function Policies(props: SectionProps): VNode {
  const bind = binder(props);
  const { draft, change } = props;
  const defaultWindow = DEFAULT_WINDOWS[draft['misfire.policy']];
  const choosePolicy = (policy: string): void =>
    change({
      'misfire.policy': policy,
      ...(draft['misfire.window'] === defaultWindow && { 'misfire.window': '' }),
      // As in the API: to run every fire, none may be skipped.
      ...(policy === 'RUN_ALL' && draft.overlap === 'FORBID' && { overlap: 'QUEUE' }),
    });
  return (
    <Card title="When things go wrong">
      <div class="fields padded">
        <Choices {...bind('overlap')} label="Overlap: a fire is due while a run is open" of={OVERLAPS} />
        <Choices
          {...bind('misfire.policy')}
          onChange={choosePolicy}
          label="Misfire: the platform reaches a fire late"
          of={MISFIRES}
        />
        <Field
          {...bind('misfire.window')}
          label="Misfire window"
          placeholder={defaultWindow}
          hint="Older fires are recorded as missed, and you are alerted."
        />
        <Field
          {...bind('retry.maxAttempts')}
          label="Most attempts"
          placeholder="3"
          hint="A run fails when this many have failed: 1 to 10."
        />
        <details class="wide">
          <summary>Backoff and timeouts</summary>
          <div class="fields">
            <Field
              {...bind('retry.initialBackoff')}
              label="First backoff"
              placeholder="30s"
              hint="The wait before the second attempt."
            />
            <Field
              {...bind('retry.multiplier')}
              label="Multiplier"
              placeholder="4"
              hint="Each wait is this many times the last."
            />
            <Field
              {...bind('retry.maxBackoff')}
              label="Longest backoff"
              placeholder="1h"
              hint="Waits stop growing here."
            />
            <Field
              {...bind('retry.jitter')}
              label="Jitter"
              placeholder="0.2"
              hint="Each wait varies by this share: 0 to 1."
            />
            <Field
              {...bind('timeout')}
              label="Timeout"
              placeholder="24h"
              hint="An attempt ends after this long."
            />
            <Field
              {...bind('heartbeatTimeout')}
              label="Heartbeat timeout"
              placeholder="1m"
              hint="Or after this much silence from its worker. May be off."
            />
          </div>
        </details>
      </div>
    </Card>
  );
}
