import { caller } from './http';

/** One process's metrics. `value` adds up the series of a name whose labels contain all the given texts. */
export async function scrape(url: string, adminKey: string) {
  const { status, body } = await caller(url, adminKey).get('/metrics');
  if (status !== 200) throw new Error(`${url}/metrics answered ${status}`);
  const lines = (body as string).split('\n').filter((line) => line && !line.startsWith('#'));
  const nameOf = (line: string) => line.split(/[{ ]/)[0];
  return {
    text: body as string,
    names: new Set(lines.map(nameOf)),
    value: (name: string, ...labels: string[]) =>
      lines
        .filter((line) => nameOf(line) === name && labels.every((label) => line.includes(label)))
        .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0),
  };
}
