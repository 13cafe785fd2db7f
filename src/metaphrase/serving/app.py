"""The routes. /translate and /languages follow LibreTranslate; /explain feeds the page."""

import ipaddress
import socket
from dataclasses import asdict
from importlib.resources import files
from typing import Any, Literal

import uvicorn
from langcodes import Language, tag_is_valid
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from metaphrase.corpus.languages import base_language
from metaphrase.corpus.pairs import Pair, normalise
from metaphrase.serving.batching import Batcher
from metaphrase.translator import Translator

MOST_BYTES = 200_000
MOST_CHARACTERS = 10_000
MOST_EXPLAINED = 500
MOST_ALTERNATIVES = 10
LISTED_ON_PAGE = 5
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:"


class Query(BaseModel):
    q: str | list[str]
    source: str = "auto"
    target: str | None = None
    format: Literal["text"] = "text"
    alternatives: int = Field(0, ge=0, le=MOST_ALTERNATIVES)

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Service:
    def __init__(self, translator: Translator) -> None:
        self.translator, self.batcher = translator, Batcher(translator)
        self.source, self.target = translator.languages

    async def page(self, request: Request) -> Response:
        text = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
        return HTMLResponse(text, headers={"Content-Security-Policy": POLICY})

    async def languages(self, request: Request) -> Response:
        entries = {self.source: [self.target], self.target: []}.items()
        return JSONResponse([{"code": code, "name": _name(code), "targets": targets} for code, targets in entries])

    async def translate(self, request: Request) -> Response:
        query = await self._query(request, MOST_CHARACTERS)
        texts = [text.split("\n") for text in query.texts]
        lists = iter(await self.batcher.n_best([line for text in texts for line in text], query.alternatives + 1))
        versions = [_versions([[each.text for each in next(lists)] for _ in text]) for text in texts]
        answer: dict[str, list[Any]] = {"translatedText": [best for best, *_ in versions]}
        if query.alternatives:
            answer["alternatives"] = [others for _, *others in versions]
        if query.source == "auto":  # a model has one source language, which is assumed and not detected
            answer["detectedLanguage"] = [{"language": self.source, "confidence": 0} for _ in texts]
        return JSONResponse({key: each[0] for key, each in answer.items()} if isinstance(query.q, str) else answer)

    async def explain(self, request: Request) -> Response:
        sentence = normalise(" ".join((await self._query(request, MOST_EXPLAINED)).texts))
        [listed] = await self.batcher.n_best([sentence], LISTED_ON_PAGE)
        found = await self.batcher.in_turn(lambda: self.translator.align(Pair(sentence, listed[0].text)))
        attention = found and vars(found) | {"weights": found.weights.tolist()}
        return JSONResponse({"translations": list(map(asdict, listed)), "attention": attention})

    async def _query(self, request: Request, most_characters: int) -> Query:
        if not (length := request.headers.get("content-length")) or "transfer-encoding" in request.headers:
            raise HTTPException(411, "The request needs a Content-Length.")
        if int(length) > MOST_BYTES:
            raise HTTPException(413, f"The request is over the limit of {MOST_BYTES:,} bytes.")
        try:
            if "json" in request.headers.get("content-type", ""):
                query = Query.model_validate_json(await request.body())
            else:
                async with request.form() as form:
                    query = Query.model_validate({**request.query_params, **form})
        except ValidationError as error:
            problem = error.errors()[0]
            raise HTTPException(400, f"Invalid request: {(*problem['loc'], 'body')[0]}: {problem['msg']}") from None
        if sum(max(1, len(text)) for text in query.texts) > most_characters:
            raise HTTPException(413, f"The text is over the limit of {most_characters:,} characters.")
        asked = self.source if query.source == "auto" else query.source, query.target or self.target
        if list(map(base_language, asked)) != list(map(base_language, self.translator.languages)):
            raise HTTPException(400, f"This model translates from {self.source} to {self.target} only.")
        return query


def _versions(lines: list[list[str]]) -> list[str]:
    """The whole text at each rank. A line with fewer translations keeps its best."""
    ranks = range(max(map(len, lines)))
    return ["\n".join(line[rank if rank < len(line) else 0] for line in lines) for rank in ranks]


def _name(code: str) -> str:
    return Language.get(code).display_name() if tag_is_valid(code) else code


def _refusal(request: Request, error: Any) -> Response:
    return JSONResponse({"error": error.detail}, error.status_code)


def serve(translator: Translator, host: str, port: int) -> None:
    service = Service(translator)
    routes = [
        Route("/", service.page),
        Route("/languages", service.languages, methods=["GET", "POST"]),
        Route("/translate", service.translate, methods=["POST"]),
        Route("/explain", service.explain, methods=["POST"]),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _refusal})
    with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        address, port = listener.getsockname()[:2]
        is_loopback, address = ipaddress.ip_address(address).is_loopback, f"[{address}]" if ":" in host else address
        if is_loopback:
            # Or a web page could reach the model by pointing its own name at this machine.
            app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", host, address])
        print(f"http://{address}:{port}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
