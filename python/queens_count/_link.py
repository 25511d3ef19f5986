"""The caller's end of an executor: sends calls, hears of their ends, and notices if it has died."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from queue import Empty, SimpleQueue
from typing import Any

# After so many seconds without a call, the executor is given an empty one, to see whether it still takes any.
PROBE_SECONDS = 2.0


class Link:
    def __init__(self, executor: Executor) -> None:
        if isinstance(executor, type) or not hasattr(executor, "submit"):
            raise TypeError(
                "executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor() "
                f"or Dask's client.get_executor(), not {executor!r}"
            )
        self._executor = executor
        # If a worker of such a pool dies while a cancelled call is in its queue, Python 3.11 never ends the
        # other workers, and the program hangs at its exit. So nothing is cancelled there. Nor need it be: the
        # pool reports its own end, and its workers see the stop flag. The name also matches loky's pool.
        self._is_process_pool = any(kind.__name__ == "ProcessPoolExecutor" for kind in type(executor).__mro__)
        self._ended: SimpleQueue[Future[Any]] = SimpleQueue()
        self._last_call = time.monotonic()
        # A pool forks at its first call. If the checkpoint were open by then, its lock would outlive a killed
        # caller.
        self._probe: Future[Any] = self._submit(int)

    def send(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Submits a call, whose future `next_ended` will give."""
        future = self._submit(function, *arguments)
        future.add_done_callback(self._ended.put)
        return future

    def next_ended(self, seconds: float) -> Future[Any] | None:
        """The next future to end, if one does within so many `seconds`.

        When Dask loses its scheduler, its futures may never end. But it does refuse new calls, once it has
        given up reconnecting. So silence is answered with a call.
        """
        if not self._is_process_pool and time.monotonic() - self._last_call > PROBE_SECONDS:
            self.withdraw([self._probe])
            self._probe = self._submit(int)
        try:
            return self._ended.get(timeout=seconds)
        except Empty:
            return None

    def withdraw(self, futures: Iterable[Future[Any]], wait_seconds: float = 0.0) -> None:
        """Cancels the calls that have not begun.

        It does so on another thread, since Dask waits for its scheduler.
        """
        unfinished = [future for future in futures if not future.done()]

        def cancel_all() -> None:
            # The last come first, so that no worker starts one in place of one that was just cancelled.
            for future in reversed(unfinished):
                future.cancel()

        if unfinished and not self._is_process_pool:
            cancelling = threading.Thread(target=cancel_all, daemon=True)
            cancelling.start()
            cancelling.join(wait_seconds)

    def close(self) -> None:
        self.withdraw([self._probe], wait_seconds=0.2)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._last_call = time.monotonic()
        try:
            return self._executor.submit(function, *arguments)
        except BrokenExecutor:
            raise
        except Exception as error:
            raise BrokenExecutor(
                f"the executor takes no more work, as when its scheduler or cluster has ended: {error!r}; "
                "any checkpoint has the units that were finished"
            ) from error
