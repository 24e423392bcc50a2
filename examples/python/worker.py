"""A neverlost worker on Temporal's Python SDK.

    pip install -r examples/python/requirements.txt
    NEVERLOST_API_KEY=$(cat .neverlost/api.key) python examples/python/worker.py
"""

import asyncio
import os
import signal
import sys
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.client import Client
from temporalio.common import RawValue
from temporalio.exceptions import ApplicationError
from temporalio.worker import (
    ActivityInboundInterceptor,
    ExecuteActivityInput,
    Interceptor,
    PollerBehaviorSimpleMaximum,
    Worker,
)

GATEWAY = os.environ.get("NEVERLOST_GATEWAY", "127.0.0.1:7244")
QUEUE = os.environ.get("NEVERLOST_QUEUE", "default")
GRACE = timedelta(seconds=float(os.environ.get("GRACE_SECONDS", "20")))


@activity.defn(name="expireCart")
async def expire_cart(run: dict[str, Any]) -> dict[str, Any]:
    cart_id = run["payload"].get("cartId")
    if not cart_id:
        raise ApplicationError("payload.cartId is missing", non_retryable=True)
    # A run can be delivered twice. Store the key with the effect, and skip a key that is stored already.
    return {"expired": cart_id, "idempotencyKey": run["idempotencyKey"]}


@activity.defn
async def settle(run: dict[str, Any]) -> dict[str, Any]:
    print(f"Settling {run['scheduledAt']}", flush=True)
    # An await raises CancelledError on a cancel, and at the end of a shutdown's grace period. Let it out:
    # Temporal's SDK reports the first as a cancel and the second as WorkerShutdown.
    # Put blocking work in asyncio.to_thread, or it stops the heartbeats.
    await asyncio.sleep(run["payload"].get("seconds", 1))
    return {"settled": run["scheduledAt"]}


@activity.defn(dynamic=True)
async def missing_handler(_args: Sequence[RawValue]) -> None:
    name = activity.info().activity_type
    raise ApplicationError(f'No handler "{name}" on this worker. Add it to every worker of queue "{QUEUE}".')


class Heartbeating(ActivityInboundInterceptor):
    """A cancel arrives in the answer to a heartbeat, so these go on even with heartbeatTimeout "off"."""

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        info = activity.info()
        timeout = info.heartbeat_timeout or min(info.start_to_close_timeout, timedelta(minutes=1))

        async def beat() -> None:
            while True:
                await asyncio.sleep(timeout.total_seconds() / 3)
                activity.heartbeat()

        beating = asyncio.create_task(beat())
        try:
            return await super().execute_activity(input)
        finally:
            beating.cancel()


class Heartbeats(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return Heartbeating(next)


async def main() -> None:
    try:
        client = await Client.connect(
            GATEWAY.removeprefix("https://"),
            api_key=os.environ.get("NEVERLOST_API_KEY"),
            # Unless told otherwise, Temporal's SDKs turn TLS on when they are given a key.
            tls=GATEWAY.startswith("https://"),
        )
    except RuntimeError as error:
        sys.exit(f"Cannot use the gateway at {GATEWAY}. Check NEVERLOST_GATEWAY and NEVERLOST_API_KEY.\n{error}")

    stopping = asyncio.Event()
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop_signal, stopping.set)

    async with Worker(
        client,
        task_queue=QUEUE,
        activities=[expire_cart, settle, missing_handler],
        interceptors=[Heartbeats()],
        max_concurrent_activities=1000,
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(50),
        # Otherwise heartbeats are held back for 80% of the timeout.
        max_heartbeat_throttle_interval=timedelta(milliseconds=100),
        graceful_shutdown_timeout=GRACE,
    ):
        print(f'polling queue "{QUEUE}" at {GATEWAY}', flush=True)
        await stopping.wait()


if __name__ == "__main__":
    asyncio.run(main())
