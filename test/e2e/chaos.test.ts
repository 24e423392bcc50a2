import { Chaos } from '../chaos/chaos';
import { Stack } from '../support/stack';

test('the ledger holds while processes are killed and frozen', async () => {
  const stack = await Stack.start();
  try {
    const report = await new Chaos(stack, { seed: 1, faults: 8, schedules: 24, log: () => undefined }).run();

    expect(report.violations).toEqual([]);
    expect(report.parked.runs).toBeGreaterThan(0);
    expect(report.repeatedWrites).toBeGreaterThan(0);
  } finally {
    await stack.close();
  }
}, 600_000);
