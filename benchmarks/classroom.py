"""A class on one server: real training on the default network, with the clients on the same machine.

Each viewer plays, acknowledges every frame, and changes its learning rate every 5 seconds.
"""

import asyncio
import json
import random
import sys
import tempfile
import time
from dataclasses import dataclass, field
from secrets import token_hex
from statistics import median, quantiles

import psutil
import uvloop
from websockets.asyncio.client import connect

from tests.server import Server, Session

WARM, MEASURED = 5, 15  # seconds
HUGE = {"data": {"samples": 20_000}, "layers": [{"units": 512}] * 4}


@dataclass
class Seen:
    frames: int = 0
    bytes: int = 0
    effects: list[float] = field(default_factory=list)  # until the new state is shown
    replies: list[float] = field(default_factory=list)  # until it is also saved


async def view(server: Server, id: str, headers: dict[str, str], start: float, pace: object) -> Seen:
    seen, asked, address = Seen(), {}, f"ws://127.0.0.1:{server.port}/api/sessions/{id}/stream"
    await asyncio.sleep(random.random())
    async with connect(
        address, additional_headers=headers, compression=None, max_size=None, proxy=None
    ) as socket:

        async def change_things() -> None:
            await asyncio.sleep(5 * random.random())
            for n in range(1, 10):
                asked[f"c{n}"] = time.monotonic()
                await socket.send(
                    json.dumps(
                        {"type": "patch", "id": f"c{n}", "config": {"training": {"learning_rate": n / 200}}}
                    )
                )
                await asyncio.sleep(5)

        await socket.send(json.dumps({"type": "pace", "pace": pace}))
        await socket.send('{"type":"play"}')
        changing = asyncio.create_task(change_things())
        async for message in socket:
            if (now := time.monotonic()) > start + MEASURED:
                break
            seen.bytes += len(message) * (now > start)
            if isinstance(message, bytes):
                seen.frames += now > start
                await socket.send('{"type":"ack"}')
            elif now > start and message.startswith('{"type":"state"'):
                n = round(200 * json.loads(message)["config"]["training"]["learning_rate"])
                seen.effects += [now - asked[f"c{n}"]] if f"c{n}" in asked else []
            elif now > start and message.startswith('{"type":"done"'):
                seen.replies.append(now - asked[json.loads(message)["id"]])
        changing.cancel()
    return seen


async def lecture(server: Server, viewers: int, hogs: int) -> str:
    """`hogs` is the number of huge networks that one more student trains flat out."""
    seats, hog = [], token_hex(16)
    with server.client() as client:
        for n in range(viewers + hogs):
            headers = {"Authorization": f"Bearer {server.secret}.{token_hex(16) if n < viewers else hog}"}
            client.headers.update(headers)
            seats.append(
                (
                    Session(client, {} if n < viewers else HUGE).id,
                    headers,
                    {} if n < viewers else {"rate": None},
                )
            )
    start, process = time.monotonic() + WARM, psutil.Process(server.process.pid)
    watching = asyncio.gather(*(view(server, id, headers, start, pace) for id, headers, pace in seats))
    await asyncio.sleep(WARM)
    process.cpu_percent()
    await asyncio.sleep(MEASURED)
    cpu, memory = process.cpu_percent(), process.memory_info().rss
    seen = (await asyncio.wait_for(watching, 60))[:viewers]
    rates = [each.frames / MEASURED for each in seen]
    p95 = quantiles([reply for each in seen for reply in each.replies], n=20)[-1]
    shown = quantiles([effect for each in seen for effect in each.effects], n=20)[-1]
    megabits = sum(each.bytes for each in seen) * 8 / 1e6 / MEASURED
    who = f"{viewers}, and one with {hogs} huge networks" if hogs else viewers
    delays = f"{1000 * shown:.0f} ms | {1000 * p95:.0f} ms"
    seen_by_viewers = f"{median(rates):.1f} ({min(rates):.1f}) | {delays} | {megabits:.1f}"
    return f"| {who} | {seen_by_viewers} | {memory / 1e6:.0f} MB | {cpu:.0f}% |"


if __name__ == "__main__":
    print(
        "| Viewers | Frames a second (lowest) | Shown, p95 | Saved, p95 | Mbit/s | Memory | Server CPU |\n"
        + "|---" * 7
        + "|"
    )
    for viewers, hogs in [(int(n), 0) for n in sys.argv[1:]] or [(30, 0), (200, 0), (30, 3)]:
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(folder, "--class", "--host", "127.0.0.1") as server,
        ):
            print(uvloop.run(lecture(server, viewers, hogs)), flush=True)
