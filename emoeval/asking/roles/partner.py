"""A model plays the person whom another model is talking to. Neither sees the other's prompt."""

from emoeval.asking.faults import Failed
from emoeval.asking.request import Request
from emoeval.asking.roles.role import Access, Role
from emoeval.asking.settings import Settings
from emoeval.errors import EmoevalError, advice_in, framed
from emoeval.records import Answer


class Partner(Role):
    def __init__(self, measured: Settings) -> None:
        """`measured` are the settings of the model that is measured, which name its partner."""
        super().__init__(measured.for_partner)
        # The partner gets the user's key if both share an endpoint, or only the partner has one.
        self._shares_key = measured.in_process or measured.partner_url == measured.base_url

    def connect(self, access: Access) -> None:
        key = access.partner_key
        if key is None and self._shares_key:
            key = access.key
        super().connect(Access(key, before_send=access.before_send))

    async def ask(self, request: Request) -> Answer:
        """A partner's failure is raised, so that it never lowers the measured model's score."""
        try:
            response = await super().ask(request)
        except EmoevalError as error:
            message = advice_in(error) or str(error)
            raise EmoevalError(framed("The partner failed. ", message)) from error
        if response.error:
            raise Failed(f"The partner failed. {response.error}")
        return response


def partner_for(measured: Settings) -> Partner | None:
    return Partner(measured) if measured.partner else None
