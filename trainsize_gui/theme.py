"""The light and dark colours of the window and its plots."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from trainsize_engine.cards import chart
from trainsize_resources import resource


@dataclass(frozen=True)
class Theme:
    page: str
    surface: str
    stripe: str
    line: str
    edge: str
    faint: str
    muted: str
    ink: str
    tint: str
    link: str
    caution: str
    caution_edge: str
    alarm: str
    alarm_edge: str
    error: str
    accent: str = "#1f62d0"
    accent_hover: str = "#1a54b4"


LIGHT = Theme(
    page="#f3f5f9",
    surface="#ffffff",
    stripe="#f8f9fc",
    line="#e1e5ec",
    edge="#c9d0db",
    faint="#98a2b3",
    muted="#5f6b7e",
    ink="#1b2433",
    tint="#e9f0fc",
    link="#1f62d0",
    caution="#fff7e0",
    caution_edge="#ecd28a",
    alarm="#fdeeee",
    alarm_edge="#eeb4b4",
    error="#b42323",
)
DARK = Theme(
    page="#14181f",
    surface="#1e242e",
    stripe="#222934",
    line="#2f3744",
    edge="#454f60",
    faint="#6d788b",
    muted="#a3adbd",
    ink="#e8ecf3",
    tint="#27354d",
    link="#7fb0ff",
    caution="#39311a",
    caution_edge="#75642c",
    alarm="#402326",
    alarm_edge="#844349",
    error="#ff9d9d",
)


def current() -> Theme:
    is_dark = QApplication.palette().color(QPalette.ColorRole.Base) == QColor(DARK.surface)
    return DARK if is_dark else LIGHT


def colour(name: str, alpha: float = 1) -> QColor:
    """A chart's colour in the present theme."""
    theme = current()
    named = {chart.INK: theme.ink, chart.MUTED: theme.muted, chart.ACCENT: theme.link}
    result = QColor(named.get(name, name))
    if theme is DARK and name not in named and result.lightnessF() < 0.5:
        result.setHslF(result.hslHueF(), 0.8 * result.hslSaturationF(), 0.58)
    result.setAlphaF(alpha)
    return result


def prepare(app: QApplication) -> None:
    app.setStyle("Fusion")
    font = app.font()
    font.setPixelSize(12)
    app.setFont(font)


def apply(name: str) -> None:
    """`name` is light, dark or system."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() is Qt.ColorScheme.Dark
    theme = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    images = {image: resource(f"{image}.svg").as_posix() for image in ("down", "tick")}
    sheet = Template(resource("style.qss").read_text("utf-8")).substitute(asdict(theme) | images)
    if sheet == app.styleSheet():
        return
    palette, role = QPalette(QColor(theme.surface), QColor(theme.page)), QPalette.ColorRole
    for roles, value in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.ink),
        ((role.Base, role.Button, role.ToolTipBase), theme.surface),
        ((role.PlaceholderText,), theme.faint),
        ((role.Highlight, role.Accent), theme.accent),
        ((role.HighlightedText,), "white"),
        ((role.Link,), theme.link),
    ):
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    app.setPalette(palette)
    app.setStyleSheet(sheet)
