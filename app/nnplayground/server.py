"""The application, and its life from start to stop."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from threading import Thread

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from sqlalchemy import Engine
from threadpoolctl import threadpool_limits

from nnengine.run import Run
from nnplayground.assets import static_files
from nnplayground.crowd import Crowd
from nnplayground.guard import Guard
from nnplayground.routes import routers
from nnplayground.routes.errors import handle_errors
from nnplayground.sessions.housekeeping import keep_house
from nnplayground.sessions.hub import Hub
from nnplayground.sessions.session import Services
from nnplayground.settings import Settings
from nnplayground.store.runs import Store
from nnplayground.workers import Workers


def create_app(settings: Settings, database: Engine) -> FastAPI:
    hub = Hub(Services(settings, Workers(), Store(database), Crowd(settings)))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        Thread(target=_prepare_engine, args=(loop, hub.ready), daemon=True).start()
        housekeeping = asyncio.create_task(keep_house(hub))
        yield
        housekeeping.cancel()
        with suppress(TimeoutError):  # a session can be stuck behind a long reading
            await asyncio.wait_for(hub.save_all(), 2.5)
        hub.services.workers.close()
        database.dispose()

    app = FastAPIOffline(
        title="nnplayground",
        version=version("nnplayground"),
        summary="Train a feedforward network, and change it while it learns.",
        redoc_url=None,
        lifespan=lifespan,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        separate_input_output_schemas=False,
    )
    app.state.hub = hub
    app.add_middleware(Guard, settings=settings)
    handle_errors(app)
    for router in routers():
        app.include_router(router)
    app.mount("/static", static_files())
    return app


def _prepare_engine(loop: asyncio.AbstractEventLoop, ready: asyncio.Event) -> None:
    """Compile the kernels, or load them from the cache."""
    Run().train(1)
    threadpool_limits(1)  # sessions share the cores; BLAS's own threads would only get in their way
    gc.freeze()  # or each full collection walks every module and kernel, and holds up the frames
    if not loop.is_closed():
        loop.call_soon_threadsafe(ready.set)
