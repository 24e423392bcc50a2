import { calendarOf } from '../../../domain/calendar/calendar';
import { preview, previewSchema } from '../../../domain/calendar/preview';
import cases from '../../cron-cases.json';

test.each(cases)('$name', ({ name, fires, ...fields }) => {
  const request = previewSchema.parse({ ...fields, count: fires.length });
  expect(preview(request, 0).fires).toEqual(fires);

  const calendar = calendarOf(request, 0);
  const afterAt = Date.parse(fields.after);
  fires.map(Date.parse).forEach((at, index, all) => {
    expect([calendar.count(afterAt, at - 1), calendar.count(afterAt, at)]).toEqual([index, index + 1]);
    expect([calendar.last(afterAt, at - 1), calendar.last(afterAt, at)]).toEqual([all[index - 1], at]);
  });
});
