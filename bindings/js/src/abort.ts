/** Ends a wait when a signal says so, even if what is waited for takes no notice of it. */

/** `pending`, or else a rejection with the signal's reason. */
export function unlessAborted<T>(pending: T, signal: AbortSignal | undefined): T | Promise<T> {
  if (!signal) return pending;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    Promise.resolve(pending)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** `events`, until the signal ends them. */
export async function* abortable<T>(
  events: Iterable<T> | AsyncIterable<T>,
  signal: AbortSignal,
): AsyncGenerator<T, void> {
  const source = (async function* () {
    yield* events;
  })();
  try {
    for (;;) {
      const next = await unlessAborted(source.next(), signal);
      if (next.done) return;
      yield next.value;
    }
  } finally {
    // A source that is stuck would never finish closing.
    const closed = source.return().catch(() => {});
    if (!signal.aborted) await closed;
  }
}
