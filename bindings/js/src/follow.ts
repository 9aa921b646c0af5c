/** Driving a stream from a source of deltas. */

export type Source<T> = AsyncIterable<T> | Iterable<T> | ReadableStream<T>;

/**
 * What `step` gives for each of `source`, unless that is `undefined`, and then what `end` gives.
 * An async generator would do the same, but its extra promises cost more than a delta does.
 */
export function follow<T, Result>(
  source: Source<T>,
  step: (delta: T) => Result | undefined,
  end: () => Result,
): AsyncIterableIterator<Result> {
  const deltas = iteratorOf(source);
  let isOver = false;
  const leave = async () => {
    const wasOver = isOver;
    isOver = true;
    if (!wasOver) await deltas.return?.();
    return { value: undefined, done: true } as const;
  };
  return {
    async next() {
      try {
        while (!isOver) {
          const delta = await deltas.next();
          if (isOver) break;
          isOver = Boolean(delta.done);
          const value = delta.done ? end() : step(delta.value);
          if (value !== undefined) return { value, done: false };
        }
        return await leave();
      } catch (error) {
        // The first fault is the one to report.
        await leave().catch(() => {});
        throw error;
      }
    },
    return: leave,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function iteratorOf<T>(source: Source<T>): AsyncIterator<T> | Iterator<T> {
  const open = (source as AsyncIterable<T>)?.[Symbol.asyncIterator];
  if (open) return open.call(source);
  // Not every browser can iterate a `ReadableStream`.
  const reader = (source as ReadableStream<T>)?.getReader?.();
  if (reader) {
    const cancel = () => reader.cancel().then(() => ({ value: undefined, done: true }) as const);
    return { next: () => reader.read() as Promise<IteratorResult<T>>, return: cancel };
  }
  if (Symbol.iterator in Object(source)) return (source as Iterable<T>)[Symbol.iterator]();
  throw new TypeError("the deltas must be an iterable, an async iterable or a ReadableStream");
}
