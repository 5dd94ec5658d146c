"""Running an operator's work in short steps, with progress in the status bar and Esc to cancel."""

import time
from collections.abc import Generator
from typing import ClassVar, TypeAlias

import bpy
from bpy.types import Context, Event, Header, Operator, UILayout

from ...errors import UnshadeError
from ..client.job import Job
from .tool import Tool

TICK = 0.005

Steps: TypeAlias = Generator[None, None, str]
"""Yields whenever the interface should have its turn, and returns what was done: nothing if it is empty."""


class SteppingOperator(Operator):
    """A base for operators. Invoked, it works while Blender stays live; executed, it finishes before it returns."""

    bl_options: ClassVar[set[str]] = {"UNDO"}  # no REGISTER: the redo panel would run the network at each tweak
    running: ClassVar["SteppingOperator | None"] = None
    activity = "De-lighting"
    """Stands on the progress bar."""
    tool: Tool | None = None
    """While there is one, it has the mouse and the keys."""

    @classmethod
    def poll(cls: type[Operator], context: Context) -> bool:
        try:
            if SteppingOperator.running:
                raise UnshadeError("Unshade is at work; wait, or press Esc")
            cls.require(context)
        except UnshadeError as reason:
            cls.poll_message_set(str(reason))
            return False
        return True

    @classmethod
    def require(cls, context: Context) -> None:
        """Raises UnshadeError with the reason why the operator cannot run here."""

    def steps(self, job: Job) -> Steps:
        raise NotImplementedError

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return self.start(context)

    def execute(self, _context: Context) -> set[str]:
        self._steps = self._run(Job())
        try:
            while not (status := self._advance()):
                time.sleep(TICK)
            return status
        finally:
            self._steps.close()

    def start(self, context: Context) -> set[str]:
        self._steps = self._run(Job(is_watched=True))
        if status := self._advance():
            return status
        self._timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        SteppingOperator.running = self
        self._shown = 0.0
        _redraw()
        return {"RUNNING_MODAL"}

    def start_another(self, **arguments: object) -> None:
        """An operator that has opened the file browser ends with it. A second one does the work, and owns the undo."""
        try:
            getattr(bpy.ops.unshade, self.bl_idname.removeprefix("UNSHADE_OT_"))("INVOKE_DEFAULT", True, **arguments)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())

    def modal(self, context: Context, event: Event) -> set[str]:
        is_used = bool(self.tool and event.type != "TIMER" and self.tool.handle(context, event))
        if (event.type == "ESC" and event.value == "PRESS") or (self.tool and self.tool.is_cancelled):
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if is_used else "PASS_THROUGH"}
        status = {"CANCELLED"}
        try:
            status = self._advance()
        finally:
            if status:
                self.cancel(context)
        if not status and self.job.progress != self._shown:
            self._shown = self.job.progress
            _redraw()
        return status or {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        """Blender calls this too, when it closes the window or opens another file."""
        if SteppingOperator.running is self:
            SteppingOperator.running = None
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            _redraw()

    def use(self, tool: Tool) -> Generator[None, None, None]:
        """Yields until the user is done with `tool`."""
        with tool.shown():
            self.tool = tool
            try:
                _redraw()
                while not tool.is_done:
                    yield
            finally:
                self.tool = None
        _redraw()

    def _run(self, job: Job) -> Steps:
        with job as self.job:
            return (yield from self.steps(self.job))

    def _advance(self) -> set[str]:
        """Take one step. Returns the operator's status, which is empty while there is more to do."""
        try:
            next(self._steps)
        except StopIteration as end:
            return self._conclude(end.value, "; ".join(self.job.failures))
        except (UnshadeError, OSError) as error:
            return self._conclude("", str(error))
        return set()

    def _conclude(self, summary: str, failures: str) -> set[str]:
        if not summary:
            self.report({"ERROR" if failures else "WARNING"}, failures or "The photo's material or image is gone")
            return {"CANCELLED"}
        summary += f", but not {failures}" if failures else ""
        summary = "; ".join([summary, *dict.fromkeys(self.job.notes)])
        self.report({"WARNING" if failures or self.job.notes else "INFO"}, summary)
        return {"FINISHED"}


def draw_progress(layout: UILayout) -> None:
    if (operator := SteppingOperator.running) and operator.tool:
        layout.label(text=operator.tool.title)
    elif operator:
        layout.progress(factor=operator.job.progress, text=f"{operator.activity} {operator.job.progress:.0%}")


def _draw_status(header: Header, _context: Context) -> None:
    if (operator := SteppingOperator.running) and operator.tool:
        header.layout.label(text=operator.tool.keys)
    else:
        row = header.layout.row()
        row.ui_units_x = 10
        draw_progress(row)
    header.layout.label(text="Esc cancels")
    header.layout.separator_spacer()
    header.layout.template_reports_banner()
    header.layout.template_running_jobs()


def _redraw() -> None:
    for window in bpy.context.window_manager.windows:
        window.workspace.status_text_set(_draw_status if SteppingOperator.running else None)
        for area in window.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()
