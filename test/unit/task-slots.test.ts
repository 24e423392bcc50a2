import { TaskSlots, WORKFLOW_SLOTS } from '../../workers/task-slots';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function askFor(slots: TaskSlots, count: number, isSticky: boolean, signal = new AbortController().signal) {
  const granted: unknown[] = [];
  for (let n = 0; n < count; n++) {
    slots.reserveSlot({ isSticky }, AbortSignal.any([signal])).then(
      (permit: unknown) => granted.push(permit),
      () => undefined,
    );
  }
  return granted;
}

test('each queue has slots of its own, and a released one is given out again', async () => {
  const slots = new TaskSlots(() => false);
  const [shared, sticky] = [askFor(slots, 100, false), askFor(slots, 100, true)];
  await jest.advanceTimersByTimeAsync(0);
  expect(Math.min(shared.length, sticky.length)).toBeGreaterThan(1);
  expect(shared.length + sticky.length).toBe(WORKFLOW_SLOTS);

  slots.releaseSlot({ permit: shared[0] as object });
  await jest.advanceTimersByTimeAsync(0);
  expect(shared.length + sticky.length).toBe(WORKFLOW_SLOTS + 1);
});

test('a herd slows the shared queue alone, until it has drained', async () => {
  const drainedAt = Date.now() + 700;
  const slots = new TaskSlots(() => Date.now() < drainedAt);
  const [shared, sticky] = [askFor(slots, 10, false), askFor(slots, 10, true)];
  await jest.advanceTimersByTimeAsync(650);
  expect([shared.length, sticky.length]).toEqual([3, 10]);
  await jest.advanceTimersByTimeAsync(300);
  expect(shared).toHaveLength(6);
});

test("in a herd, a task gives its turn back unless it was a run's end", async () => {
  const slots = new TaskSlots(() => true);
  const granted = askFor(slots, 10, false);
  const slotInfo = { type: 'workflow', workflowType: 'run', isSticky: false } as const;
  await jest.advanceTimersByTimeAsync(210);
  slots.releaseSlot({ permit: granted[0] as object, slotInfo });
  await jest.advanceTimersByTimeAsync(0);
  expect(granted).toHaveLength(2);

  slots.noteRunEnded();
  const permit = await slots.reserveSlot({ isSticky: true }, new AbortController().signal);
  slots.releaseSlot({ permit, slotInfo: { ...slotInfo, workflowType: 'schedule', isSticky: true } });
  slots.releaseSlot({ permit: granted[1] as object, slotInfo });
  await jest.advanceTimersByTimeAsync(50);
  expect(granted).toHaveLength(2);
});

test('a request that was given up holds no slot', async () => {
  const slots = new TaskSlots(() => false);
  const held = askFor(slots, WORKFLOW_SLOTS, true);
  const stop = new AbortController();
  const abandoned = askFor(slots, 100, true, stop.signal);
  await jest.advanceTimersByTimeAsync(0);
  stop.abort();
  const next = askFor(slots, 1, true);
  while (held.length > 0) {
    slots.releaseSlot({ permit: held.pop() as object });
    await jest.advanceTimersByTimeAsync(0);
  }
  expect([abandoned.length, next.length]).toEqual([0, 1]);
});
