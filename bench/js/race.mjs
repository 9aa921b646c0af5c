/**
 * The least time of each call, in seconds. The calls take turns, so that noise hits them alike, and
 * for long enough to be compiled.
 *
 * @type {(calls: Record<string, () => unknown>, seconds: number) => Record<string, number>}
 */
export function race(calls, seconds) {
  /** @type {Record<string, number>} */
  const times = {};
  const end = performance.now() + 1e3 * seconds;
  for (let turn = 0; turn < 5 || performance.now() < end; turn++) {
    for (const [name, call] of Object.entries(calls)) {
      const [usage, start] = [process.cpuUsage(), performance.now()];
      call();
      const wall = (performance.now() - start) / 1e3;
      const { user, system } = process.cpuUsage(usage);
      // Wall time counts other programs, and CPU time the collector's threads. Take the lesser.
      times[name] = Math.min(times[name] ?? Infinity, wall, (user + system) / 1e6 || wall);
    }
  }
  return times;
}
