"""A Textual app: pick a service, log in, and watch it deploy. The password is hunter2."""

import asyncio

from textual import on, work
from textual.app import App, ComposeResult
from textual.events import Resize
from textual.widgets import Footer, Input, Label, LoadingIndicator, OptionList

SERVICES = ["api", "billing", "gateway", "search", "worker"]


class Deploy(App[None]):
    BINDINGS = [("q", "quit", "Quit"), ("slash", "filter", "Filter")]
    CSS = """
    OptionList { width: 24; border: round $primary; }
    OptionList:focus { border: round $primary; }
    OptionList > .option-list--option-highlighted { background: #005f87; }
    OptionList:focus > .option-list--option-highlighted { background: #005f87; }
    Input, LoadingIndicator { display: none; }
    LoadingIndicator { height: 1; }
    .success { color: #00d75f; }
    .failure { color: #ff5f5f; }
    """
    service = ""

    def compose(self) -> ComposeResult:
        services = OptionList(*SERVICES)
        services.border_title = "Services"
        yield services
        yield Input(placeholder="Filter", id="filter")
        yield Input(placeholder="User", id="user")
        yield Input(placeholder="Password", password=True, id="password")
        yield LoadingIndicator()
        yield Label(id="status")
        yield Label(id="size")
        yield Footer()

    def on_mount(self) -> None:
        self.query_one(OptionList).focus()

    def on_resize(self, event: Resize) -> None:
        self.query_one("#size", Label).update(f"{event.size.width}x{event.size.height}")

    def ask(self, selector: str) -> None:
        field = self.query_one(selector, Input)
        field.display = True
        field.focus()

    def action_filter(self) -> None:
        self.ask("#filter")

    @on(Input.Changed, "#filter")
    def narrow(self, event: Input.Changed) -> None:
        services = self.query_one(OptionList).set_options(name for name in SERVICES if event.value in name)
        services.highlighted = 0

    @on(OptionList.OptionSelected)
    def pick(self, event: OptionList.OptionSelected) -> None:
        self.service = str(event.option.prompt)
        self.ask("#user")

    @on(Input.Submitted, "#user")
    def ask_password(self) -> None:
        self.ask("#password")

    @on(Input.Submitted, "#password")
    @work
    async def deploy(self, event: Input.Submitted) -> None:
        status, spinner = self.query_one("#status", Label), self.query_one(LoadingIndicator)
        self.query(Input).set(display=False)
        self.query_one(OptionList).focus()
        spinner.display = True
        status.update(f"Deploying {self.service}")
        await asyncio.sleep(0.5)
        spinner.display = False
        if event.value == "hunter2":
            status.set_classes("success").update(f"Deployed {self.service} as {self.query_one('#user', Input).value}")
        else:
            status.set_classes("failure").update("Access denied")


Deploy().run()
