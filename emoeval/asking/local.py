"""Load an open model from the Hub or a folder, and run it here. Needs the `local` extra."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from threading import Event, Lock
from time import perf_counter
from typing import Any

import torch
import transformers
from PIL import Image

from emoeval.asking.faults import Failed
from emoeval.asking.guided import Tokens, choose_lines
from emoeval.asking.request import Model, Request
from emoeval.asking.zero_gpu import answer_on_the_gpu, is_zero_gpu
from emoeval.errors import EmoevalError
from emoeval.proxies import prepare_proxies
from emoeval.records import Answer

_loading_lock = Lock()
ShouldStop = Callable[[str], bool]  # takes the reply so far, and returns whether to stop
Generated = tuple[str, str, int]  # the reply, its finish reason and its number of tokens


@dataclass(frozen=True)
class Weights:
    """A loaded model, with what turns a request into its inputs."""

    model: Any
    tokenizer: Any
    processor: Any  # None for a model that cannot see
    lock: Lock = field(default_factory=Lock)  # held while the model generates

    @property
    def window(self) -> int:
        """The model's context window, in tokens."""
        text = self.model.config.get_text_config()
        return int(getattr(text, "max_position_embeddings", None) or sys.maxsize)

    def inputs(self, request: Request) -> Any:
        chat = {"add_generation_prompt": True, "return_tensors": "pt"}
        if is_zero_gpu():  # thinking would use up the GPU's time before the answer came
            chat["enable_thinking"] = False
        messages = request.messages(request.prompt)
        if self.processor:
            typed = [m | {"content": [{"type": "text", "text": m["content"]}]} for m in messages]
            frames = [{"type": "image", "image": Image.open(BytesIO(f))} for f in request.frames]
            prompt = next(message for message in typed if message["role"] == "user")
            prompt["content"] = frames + prompt["content"]
            inputs = self.processor.apply_chat_template(
                typed, tokenize=True, return_dict=True, **chat
            )
        elif self.tokenizer.chat_template:
            inputs = self.tokenizer.apply_chat_template(messages, **chat)
        else:
            text = "\n\n".join(message["content"] for message in messages)
            inputs = self.tokenizer(text, return_tensors="pt")
        return inputs.to(self.model.device)


def load(name: str) -> Weights:
    with loading(name):
        return _load(name)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Load one model at a time, and report any fault in one line."""
    prepare_proxies()
    with _loading_lock:
        try:
            yield
        except (OSError, ValueError, ImportError, RuntimeError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise EmoevalError(f"Cannot load the model {name}: {reason}") from error


@lru_cache(maxsize=None if is_zero_gpu() else 2)  # on ZeroGPU, lent models must stay loaded
def _load(name: str) -> Weights:
    # Without this option, transformers asks at the terminal whether to run a repository's code.
    safely: dict[str, Any] = {"trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(name, **safely)
    processor = None
    loader: Any = transformers.AutoModelForCausalLM
    if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        loader = transformers.AutoModelForImageTextToText
        if config.model_type == "smolvlm":
            # SmolVLM's processor needs torchvision, so use Idefics3's, which has the same prompt.
            processor = transformers.Idefics3Processor.from_pretrained(name, **safely)
            processor.image_processor.do_image_splitting = False  # or a frame becomes 17 tiles
        else:
            processor = transformers.AutoProcessor.from_pretrained(name, **safely)
    elif config.is_encoder_decoder:
        loader = transformers.AutoModelForSeq2SeqLM
    # ZeroGPU shows no GPU at launch, but takes "cuda" and moves the weights when a GPU is lent.
    device = (
        "cuda" if is_zero_gpu() else torch.accelerator.current_accelerator(check_available=True)
    )
    # Half precision is slow on most CPUs.
    model = loader.from_pretrained(name, dtype="auto" if device else torch.float32, **safely)
    if not model.can_generate():
        raise ValueError("it does not write text")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
    return Weights(model.to(device or "cpu"), tokenizer, processor)


class LocalModel(Model):
    def __init__(self, name: str) -> None:
        self._weights = load(name)

    async def ask(self, request: Request, stream: bool) -> AsyncGenerator[Answer]:
        self._refuse_channels(request)
        if is_zero_gpu():
            yield await asyncio.to_thread(answer_on_the_gpu, request)
            return
        loop = asyncio.get_running_loop()
        drafts: asyncio.Queue[str | None] = asyncio.Queue()
        abandoned = Event()

        def should_stop(draft: str) -> bool:
            if stream and not abandoned.is_set():
                loop.call_soon_threadsafe(drafts.put_nowait, draft)
            return abandoned.is_set()

        def write() -> Answer:
            with self._weights.lock:
                return self.answer(request, should_stop)

        writing = loop.run_in_executor(None, write)
        writing.add_done_callback(lambda _: drafts.put_nowait(None))
        try:
            while (draft := await drafts.get()) is not None:
                yield request.answer(draft)
            yield await writing
        finally:
            abandoned.set()
            writing.cancel()

    def _refuse_channels(self, request: Request) -> None:
        takes = ("face", "words") if self._weights.processor else ("words",)
        if refused := [channel for channel in request.channels if channel not in takes]:
            raise EmoevalError(
                f"{request.settings.name} cannot take the {' or '.join(refused)} channel here, "
                f"only {' and '.join(takes)}. Choose the channels that it is given."
            )

    def answer(self, request: Request, should_stop: ShouldStop) -> Answer:
        started = perf_counter()
        write = self._guided_reply if request.valid_lines else self._free_reply
        try:
            inputs = self._weights.inputs(request)
            input_tokens = inputs["input_ids"].shape[1]
            if input_tokens >= self._weights.window:
                raise Failed(f"The prompt has {input_tokens} tokens, more than the model can take.")
            reply, finish_reason, length = write(request, inputs, should_stop)
        except (RuntimeError, ValueError, IndexError) as error:  # out of memory, most often
            reason = str(error).partition("\n")[0]
            raise Failed(f"The model failed: {reason}") from error
        cap = request.settings.max_tokens
        return request.answer(
            reply,
            finish_reason=finish_reason,
            # A reply that ended because the model's context was full was not cut by the cap.
            cut_at=cap if finish_reason == "length" and length == cap else None,
            seconds=round(perf_counter() - started, 3),
            input_tokens=input_tokens,
            output_tokens=length,
        )

    def _guided_reply(self, request: Request, inputs: Any, should_stop: ShouldStop) -> Generated:
        def encode(text: str) -> Tokens:
            return tuple(self._weights.tokenizer.encode(text, add_special_tokens=False))

        likelihood = ReplyLikelihood(self._weights.model, inputs)
        temperature = request.settings.temperature
        lines, length = [], 0
        for line, tokens in choose_lines(request.valid_lines, encode, likelihood, temperature):
            lines.append(line)
            length = len(tokens)
            if should_stop("\n".join(lines)):
                break
        return "\n".join(lines), "stop", length

    def _free_reply(self, request: Request, inputs: Any, should_stop: ShouldStop) -> Generated:
        model, tokenizer = self._weights.model, self._weights.tokenizer
        # An encoder-decoder's output opens with one start token, not with the prompt.
        start = 1 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        end = model.generation_config.eos_token_id or tokenizer.eos_token_id
        ends = end if isinstance(end, list) else [end]
        temperature, room = request.settings.temperature, self._weights.window - start

        def text(rows: torch.Tensor) -> str:
            return str(tokenizer.decode(rows[0, start:], skip_special_tokens=True))

        def stop(rows: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([should_stop(text(rows))], device=rows.device)

        rows = model.generate(
            **inputs,
            **({"temperature": temperature} if temperature else {}),
            do_sample=temperature > 0,
            num_beams=1,
            max_new_tokens=min(request.settings.max_tokens or room, room),
            eos_token_id=ends,
            pad_token_id=ends[0],
            stopping_criteria=[stop],
        )
        finish_reason = "stop" if rows[0, -1].item() in ends else "length"
        return text(rows), finish_reason, rows.shape[1] - start


class ReplyLikelihood:
    """The log probability of replies to one prompt, which the model reads only once."""

    def __init__(self, model: Any, inputs: Any) -> None:
        self._model = model
        # For each beginning of a reply, the log probability of every next token.
        self._next: dict[Tokens, torch.Tensor] = {}
        with torch.inference_mode():
            if model.config.is_encoder_decoder:
                self._prompt = model.get_encoder()(**inputs)
            else:
                read = model(**inputs, use_cache=True, logits_to_keep=1)
                self._prompt = read.cache
                self._next[()] = read.logits[0, -1].float().log_softmax(-1)

    def __call__(self, tokens: Tokens) -> float:
        if tokens and tokens[:-1] not in self._next:
            with torch.inference_mode():
                self._read(tokens[:-1])
        return sum(self._next[tokens[:n]][token].item() for n, token in enumerate(tokens))

    def _read(self, tokens: Tokens) -> None:
        """Run the model over these tokens, and note what it expects after each of them."""
        model = self._model
        if model.config.is_encoder_decoder:
            start = model.generation_config.decoder_start_token_id
            row = torch.tensor([(start, *tokens)], device=model.device)
            logits = model(encoder_outputs=self._prompt, decoder_input_ids=row).logits[0]
        else:
            row = torch.tensor([tokens], device=model.device)
            # The prompt's cache is copied, because the model adds to the cache that it is given.
            logits = model(input_ids=row, cache=deepcopy(self._prompt)).logits[0]
        # Each row predicts the token after a prefix. The last row's prefix is all of `tokens`.
        for back, scores in enumerate(logits.float().log_softmax(-1).flip(0)):
            self._next.setdefault(tokens[: len(tokens) - back], scores)
