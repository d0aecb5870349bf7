"""A full-screen prompt_toolkit app: pick a service, log in, and watch it deploy. The password is hunter2."""

import asyncio
from collections.abc import Callable

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.mouse_events import MouseEvent
from prompt_toolkit.widgets import Frame, Label, TextArea

SERVICES = ["api", "billing", "gateway", "search", "worker"]
index = 0


def shown() -> list[str]:
    return [name for name in SERVICES if search.text in name]


def select(new: int) -> None:
    global index
    index = max(min(new, len(shown()) - 1), 0)


def rows() -> StyleAndTextTuples:
    def click(i: int) -> Callable[[MouseEvent], None]:
        return lambda _: select(i)

    return [
        ("ansicyan", f"> {name}\n", click(i)) if i == index else ("", f"  {name}\n", click(i))
        for i, name in enumerate(shown())
    ]


def ask_password(_: Buffer) -> bool:
    app.layout.focus(password)
    return True


def submit(buffer: Buffer) -> bool:
    app.layout.focus(menu)
    app.create_background_task(deploy(shown()[index], buffer.text))
    return False


async def deploy(service: str, secret: str) -> None:
    for frame in "⠋⠙⠹⠸⠼":
        status.text = f"{frame} Deploying {service}"
        app.invalidate()
        await asyncio.sleep(0.1)
    if secret == "hunter2":
        status.text = [("ansigreen", f"Deployed {service} as {user.text}")]
    else:
        status.text = [("ansired", "Access denied")]
    app.invalidate()


def footer() -> str:
    size = app.output.get_size()
    return f"{size.columns}x{size.rows}, q quits"


menu = Window(FormattedTextControl(rows, focusable=True, show_cursor=False), height=len(SERVICES))
search = TextArea(prompt="Filter: ", multiline=False)
search.buffer.on_text_changed += lambda _: select(0)
user = TextArea(prompt="User: ", multiline=False, accept_handler=ask_password)
password = TextArea(prompt="Password: ", multiline=False, password=True, accept_handler=submit)
status = Label("")

keys = KeyBindings()
in_menu = has_focus(menu)
choosing = (in_menu | has_focus(search)) & Condition(lambda: bool(shown()))


@keys.add("down", filter=choosing)
@keys.add("up", filter=choosing)
def move(event: KeyPressEvent) -> None:
    select(index + (1 if event.key_sequence[0].key == "down" else -1))


keys.add("enter", filter=choosing)(lambda event: event.app.layout.focus(user))
keys.add("/", filter=in_menu)(lambda event: event.app.layout.focus(search))
keys.add("q", filter=in_menu)(lambda event: event.app.exit())

fields = [ConditionalContainer(field, has_focus(field)) for field in (search, user, password)]
root = HSplit([Frame(menu, title="Services", width=24), *fields, status, Label(footer)])
app: Application[None] = Application(Layout(root, menu), key_bindings=keys, full_screen=True, mouse_support=True)
app.run()
