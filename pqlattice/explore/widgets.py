"""A report that follows its sliders."""

import html
from typing import Any

from ..analysis import analyze
from ..errors import Error
from ..problems import LWE, format_value
from ..registry import subject_named
from .grids import Design, Grid, Maker
from .spaces import space_of

_MAX_POSITIONS = 10**5
_STYLE = "<style>.pqlattice {line-height: 1.4} .pqlattice td {padding: 0 0.5em}</style>"


def sliders(subject: str | Design, **fields: Any) -> Any:
    """A slider for each field, over the values given or else over the family's search space.

    The report leaves out the slower attack estimates. This needs the extra `notebooks`.
    """
    import ipywidgets

    design = subject_named(subject)[1]
    maker = Maker(design)
    if not fields and isinstance(design, LWE):
        fields = {
            "n": range(32, 2 * design.n + 32, 32),
            "q": [design.q << i >> 4 for i in range(9)],
        }
    controls = {}
    for name, given in (fields or space_of(type(design))).items():
        [(name, values)] = Grid(maker, {name: given}, _MAX_POSITIONS).axes.items()
        start, options = maker.base.get(name, values[0]), list(values)
        if start not in options:
            numbers = all(isinstance(x, int | float) for x in (start, *options))
            options = sorted([start, *options]) if numbers else [start, *options]
        controls[name] = ipywidgets.SelectionSlider(
            options=[(format_value(x), x) for x in options],
            value=start,
            description=name,
            style={"description_width": "7em"},
            layout={"width": "24em"},
        )
    report = ipywidgets.HTML()

    def update(_: object = None) -> None:
        try:
            changed = maker({name: slider.value for name, slider in controls.items()})
            body = analyze(changed, attacks=())._repr_html_()
        except Error as error:
            body = f"<p>{html.escape(str(error))}</p>"
        report.value = f'{_STYLE}<div class="pqlattice">{body}</div>'

    for slider in controls.values():
        slider.observe(update, "value")
    update()
    panel = ipywidgets.VBox(list(controls.values()), layout={"flex": "0 0 auto"})
    return ipywidgets.HBox([panel, report])
