/** Points in time, in whole milliseconds. Every range includes `fromAt` and excludes `untilAt`. */
export interface Series {
  first(fromAt: number, untilAt: number): number | undefined;
  count(fromAt: number, untilAt: number): number;
}

/** The newest point in a range, found by halving it. */
export function lastOf(series: Series, fromAt: number, untilAt: number): number | undefined {
  let newestAt = series.first(fromAt, untilAt);
  let emptyFromAt = untilAt;
  while (newestAt !== undefined && series.first(newestAt + 1, emptyFromAt) !== undefined) {
    const middleAt = Math.ceil((newestAt + emptyFromAt) / 2);
    const laterAt = series.first(middleAt, emptyFromAt);
    if (laterAt === undefined) emptyFromAt = middleAt;
    else newestAt = laterAt;
  }
  return newestAt;
}
