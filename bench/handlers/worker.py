"""A Temporal worker with nothing tuned, for both sides."""

import asyncio
import os
import time
from datetime import datetime

from temporalio import activity
from temporalio.client import Client
from temporalio.worker import Worker


@activity.defn
async def work(run: dict) -> None:
    received_at = round(time.time() * 1000)
    scheduled_at = round(datetime.fromisoformat(run["scheduledAt"].replace("Z", "+00:00")).timestamp() * 1000)
    print("got", run.get("scheduleId") or run["jobId"], scheduled_at, received_at, 1, flush=True)
    await asyncio.sleep(0.8)


async def main() -> None:
    client = await Client.connect(os.environ["NEVERLOST_GATEWAY"], api_key=os.environ["NEVERLOST_API_KEY"], tls=False)
    worker = Worker(client, task_queue="default", activities=[work])
    print("ready", flush=True)
    await worker.run()


asyncio.run(main())
