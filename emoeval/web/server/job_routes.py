"""The routes of the form for asking models, and of the list of jobs that the form starts."""

import json
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Literal, get_args

from fastapi import Request
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.background import BackgroundTask
from starlette.routing import BaseRoute

from emoeval.analysis.explaining import USUAL_SAMPLE
from emoeval.asking.allowance import MOST_MODELS, Allowance
from emoeval.asking.batch import write_batch
from emoeval.asking.channels import CHANNELS
from emoeval.asking.faults import KeyRefused
from emoeval.asking.keys import has_key_for, key_for
from emoeval.asking.models import list_models
from emoeval.asking.options import CONCURRENCY, ExplainOptions, RunOptions
from emoeval.asking.services import PRESETS, Effort, Preset, own_url
from emoeval.asking.subsets import Wanted
from emoeval.errors import EmoevalError, for_page
from emoeval.formatting import counted
from emoeval.sources.catalogue import installed_packs
from emoeval.web.pages.render import render
from emoeval.web.server.access import (
    html_response,
    html_router,
    library_of,
    owners_library,
    refuse_visitors,
    visitors_key,
)
from emoeval.web.server.form import Form, shown_own_url
from emoeval.web.server.gate import LARGEST_UPLOAD
from emoeval.web.server.jobs import JobList
from emoeval.web.server.tasks import TASKS, USUAL_TRIAL, checked_order, probing


def _owners_providers() -> dict[str, Preset]:
    """The providers for the form. The first is the default: the owner's endpoint, if one is set."""
    own = {"own": Preset("My own endpoint", shown_own_url())}
    return own | PRESETS if own_url() else PRESETS | own


def _form_page(request: Request, allowance: Allowance) -> str:
    library = library_of(request)
    is_owner, may_write = library.audience.is_owner, library.audience.may_write
    return render(
        "job_form.html",
        audience=library.audience,
        tasks={name: task for name, task in TASKS.items() if may_write or not task.role},
        packs=installed_packs(library) if may_write else [],
        providers=_owners_providers() if is_owner else allowance.endpoints,
        has_key_for=has_key_for,
        options=ExplainOptions.model_fields | RunOptions.model_fields,
        channels=CHANNELS,
        efforts=get_args(Effort),
        usual={
            "concurrency": CONCURRENCY,
            "trial": USUAL_TRIAL,
            "tagged": USUAL_SAMPLE,
            "models": MOST_MODELS,
        },
        allowance=allowance,
        is_secure=request.state.is_secure,
        upload=LARGEST_UPLOAD,
    )


async def _list_for_a_visitor(url: str, key: str) -> list[str]:
    """List the models, hiding any error's text: it may name the owner's hosts or account."""
    key_for(url, key)  # raises, with what to do, if the provider needs a key and there is none
    try:
        return await list_models(url, key)
    except KeyRefused:
        raise EmoevalError("The provider did not accept that key.") from None
    except EmoevalError:
        raise EmoevalError(
            "The models could not be listed. Check your key, or type a name."
        ) from None


def job_routes(allowance: Allowance) -> list[BaseRoute]:
    router, jobs = html_router(), JobList()

    @router.get("/form")
    def form_page(request: Request) -> Response:
        return html_response(request, _form_page(request, allowance))

    @router.post("/form/models")
    async def offered_models(form: Form, request: Request) -> Response:
        audience = library_of(request).audience
        url = form.url_for(audience)
        if audience.is_owner:
            return JSONResponse(await list_models(url, form.typed_key))
        # Gradio keeps a visitor's sign-in to Hugging Face in the session.
        signed_in = request.scope.get("session", {}).get("oauth_info", {}).get("access_token", "")
        key = allowance.own_key(url, visitors_key(request, form.key), signed_in)
        return JSONResponse(await _list_for_a_visitor(url, key))

    @router.post("/form/batch")
    def batch_file(form: Form, request: Request) -> Response:
        """A run's requests as a file for a batch service, with a message in a header."""
        order = checked_order(owners_library(request), form)
        pack, settings, wanted = order.pack, order.settings, Wanted(subset=order.options.subset)
        folder = mkdtemp()
        path = Path(folder, f"{pack.name}-requests.jsonl")
        try:
            count, remarks = write_batch(order.library.workspace, pack, settings, path, wanted)
        except BaseException:
            rmtree(folder)
            raise
        written = (
            f"{counted(count, 'request')} to {settings.name} on {pack.shown_name}, "
            "answered here or not. Import the output later."
        )
        headers = {"Emoeval-Said": json.dumps(" ".join(map(for_page, (written, *remarks))))}
        return FileResponse(path, headers=headers, background=BackgroundTask(rmtree, folder))

    @router.post("/form/count")
    def count_requests(form: Form, request: Request) -> Response:
        """A sentence on how many requests a probe would send. Nothing is sent."""
        return JSONResponse(probing(checked_order(owners_library(request), form)).in_words())

    @router.get("/jobs")
    def list_jobs(request: Request) -> str:
        refuse_visitors(request)
        return jobs.as_html()

    @router.post("/jobs")
    def start_job(form: Form, request: Request, afresh: bool = False) -> Response:
        """Responds with the job's number."""
        return JSONResponse(jobs.start(owners_library(request), form, afresh))

    @router.post("/jobs/{number}/{action}")
    def change_job(
        number: int, action: Literal["cancel", "resume", "dismiss"], request: Request
    ) -> Response:
        """Responds with the new job's number, if one was started."""
        refuse_visitors(request)
        actions = {"cancel": jobs.cancel, "resume": jobs.resume, "dismiss": jobs.dismiss}
        return JSONResponse(actions[action](number))

    return router.routes
