import type { FunctionComponent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Schedule } from '../../sdk/client';
import { announce, useIdempotencyKey } from '../action';
import { Checkbox, Field } from '../components/field';
import { Dialog, parsedJson } from '../components/form';
import { count, DAY_MS, instantAgo, READER_ZONE } from '../format';
import { go, href } from '../route';
import { call } from '../session';

interface Props {
  schedule: Schedule;
  onClose: () => void;
}

function RunNow({ schedule: { id, overlap, payload: own }, onClose }: Props): VNode {
  const key = useIdempotencyKey();
  const [payload, setPayload] = useState(JSON.stringify(own, null, 2));
  const [isBeside, setBeside] = useState(false);
  async function write(): Promise<void> {
    const body = {
      payload: parsedJson('payload', payload),
      overlap: isBeside ? ('ALLOW' as const) : undefined,
    };
    go(['runs', (await call((client) => client.schedules.runNow(id, body, key))).id]);
  }
  return (
    <Dialog title={`Run ${id} now`} confirm="Start run" fields={['payload']} write={write} onClose={onClose}>
      <p class="muted">This is one extra run. The next fire stays where it is.</p>
      <Field
        name="payload"
        label="Payload for this run"
        rows={5}
        isCode
        value={payload}
        onChange={setPayload}
      />
      {overlap !== 'ALLOW' && (
        <Checkbox label="Run beside any run that is still open" checked={isBeside} onChange={setBeside} />
      )}
    </Dialog>
  );
}

function Pause({ schedule: { id }, onClose }: Props): VNode {
  const [note, setNote] = useState('');
  async function write(): Promise<void> {
    await call((client) => client.schedules.pause(id, { note: note.trim() || undefined }));
    announce(`${id} is paused.`);
  }
  return (
    <Dialog title={`Pause ${id}`} confirm="Pause schedule" fields={['note']} write={write} onClose={onClose}>
      <p class="muted">Nothing fires until it is resumed. A run that is open goes on.</p>
      <Field name="note" label="Note" hint="Optional. Tell your team why." value={note} onChange={setNote} />
    </Dialog>
  );
}

function Resume({ schedule: { id, misfire }, onClose }: Props): VNode {
  const [catchUp, setCatchUp] = useState(misfire.policy === 'RUN_ALL');
  async function write(): Promise<void> {
    await call((client) => client.schedules.resume(id, { catchUp }));
    announce(`${id} is resumed.`);
  }
  return (
    <Dialog title={`Resume ${id}`} confirm="Resume schedule" write={write} onClose={onClose}>
      <Checkbox
        label="Catch up: treat the fires of the pause as late fires"
        checked={catchUp}
        onChange={setCatchUp}
      />
    </Dialog>
  );
}

function Backfill({ schedule: { id }, onClose }: Props): VNode {
  const key = useIdempotencyKey();
  const toTheMinute = (instant: string): string => `${instant.slice(0, 16)}:00Z`;
  const [from, setFrom] = useState(toTheMinute(instantAgo(DAY_MS)));
  const [to, setTo] = useState(toTheMinute(instantAgo(0)));
  async function write(): Promise<void> {
    const backfill = await call((client) => client.backfills.create(id, { from, to }, key));
    announce(`Backfilling ${count(backfill.count, 'fire')}.`);
  }
  return (
    <Dialog
      title={`Backfill ${id}`}
      confirm="Start backfill"
      fields={['from', 'to']}
      write={write}
      onClose={onClose}
    >
      <p class="muted">
        Runs each fire of a past range, in order, whether or not it ran before. Times are in {READER_ZONE}.
      </p>
      <Field name="from" label="From" type="instant" value={from} onChange={setFrom} />
      <Field name="to" label="Until, not including" type="instant" value={to} onChange={setTo} />
    </Dialog>
  );
}

function Delete({ schedule: { id }, onClose }: Props): VNode {
  async function write(): Promise<void> {
    await call((client) => client.schedules.delete(id));
    announce(`${id} is deleted.`);
    go(['schedules']);
  }
  return (
    <Dialog title={`Delete ${id}?`} confirm="Delete schedule" isDangerous write={write} onClose={onClose}>
      <p>Runs that have not started are cancelled. Its history stays. This cannot be undone.</p>
    </Dialog>
  );
}

export function ScheduleActions({ schedule }: { schedule: Schedule }): VNode {
  const [open, setOpen] = useState<{ Asked: FunctionComponent<Props> }>();
  const button = (label: string, Asked: FunctionComponent<Props>, style?: string): VNode => (
    <button class={style} onClick={() => setOpen({ Asked })}>
      {label}
    </button>
  );
  return (
    <>
      {button('Run now', RunNow, 'primary')}
      {schedule.pause ? button('Resume', Resume) : button('Pause', Pause)}
      <a class="button" href={href(['schedules', schedule.id, 'edit'])}>
        Edit
      </a>
      {schedule.anchor !== 'completion' && button('Backfill', Backfill)}
      {button('Delete', Delete, 'danger')}
      {open && <open.Asked schedule={schedule} onClose={() => setOpen(undefined)} />}
    </>
  );
}
