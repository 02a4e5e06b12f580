"""The one guard in front of every route, HTTP and WebSocket alike."""

import re
from ipaddress import ip_address
from secrets import token_hex
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nnplayground.settings import BODY, LARGE_BODY, MB, Settings

VISITOR_COOKIE = "nnplayground_visitor"
_VISITOR = re.compile(r"[0-9a-f]{32}")
_COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow
# Plotly needs inline styles and data: images.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'"
)
_DOCS_POLICY = POLICY + "; script-src 'self' 'unsafe-inline'"  # Swagger UI starts from an inline script


class Guard:
    """Refuses other sites and oversized bodies, and tells the routes who is asking."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        limit = LARGE_BODY if scope["path"].endswith(("/weights", "/import")) else BODY
        if refusal := self._refusal(request, limit):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)

        known = _VISITOR.fullmatch(request.cookies.get(VISITOR_COOKIE, ""))
        visitor = known[0] if known else token_hex(16)
        # A client that keeps no cookie is a new visitor each time, so all such clients share one quota.
        request.state.visitor, request.state.quota = visitor, visitor if known else ""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(MutableHeaders(scope=message), request, bool(known))
            await send(message)

        return await RequestBodyLimitMiddleware(self.app, limit)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection, limit: int) -> tuple[int, str] | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_ours(host):
            return 403, "The Host header names another site; open the address that the server printed."
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return 403, "The Origin header names another site, and only the playground's own page may call."
        if (length := request.headers.get("content-length", "")).isdigit() and int(length) > limit:
            return 413, f"The body is {int(length) / MB:,.1f} MB; the limit is {limit // MB} MB."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot be an address or localhost."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self.settings.host) or ip_address(name).is_loopback
        except ValueError:
            return False

    def _add_headers(self, headers: MutableHeaders, request: HTTPConnection, known: bool) -> None:
        policy = _DOCS_POLICY if request.scope["path"].endswith("/docs") else POLICY
        headers.setdefault("Content-Security-Policy", policy + "; frame-ancestors 'self'")
        headers.setdefault("Cache-Control", "no-store")
        headers["X-Content-Type-Options"], headers["Referrer-Policy"] = "nosniff", "same-origin"
        is_page = headers.get("content-type", "").startswith("text/html")
        if is_page or (not known and request.scope["method"] == "POST"):
            secure = "; Secure" if request.scope["scheme"] == "https" else ""
            cookie = f"{VISITOR_COOKIE}={request.state.visitor}; Max-Age={_COOKIE_SECONDS}; Path=/"
            headers.append("Set-Cookie", f"{cookie}; HttpOnly; SameSite=Lax{secure}")
