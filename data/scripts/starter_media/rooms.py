"""Backgrounds, tone on tone. A character keeps one room, whatever they feel."""

from .pen import Pen, box, curve, mix, oval

_LIGHT = "#fffaf0"


def _wall(pen: Pen, colour: str) -> None:
    pen.fill(box(-300, -220, 300, 260), colour)
    pen.fill(oval(0, 36, 186), _LIGHT, 0.3)


def _plant(pen: Pen, x: float, y: float, colour: str, size: float) -> None:
    leaf = curve("0,-34! -15,-62 -12,-96 0,-122! 14,-94 15,-62 0,-34")
    for turn, length in ((-38, 0.8), (34, 0.85), (-16, 1.1), (12, 1.25), (-60, 0.55), (58, 0.6)):
        with pen.at(x, y, turn):
            pen.fill(leaf * size * length, mix(colour, _LIGHT, abs(turn) / 220))
            pen.rule(curve("0,0 0,-40") * size * length, colour, 2)
            pen.brush(curve("0,-38 1,-70 0,-108") * size * length, _LIGHT, 1.6, 0.4)


def _pot(pen: Pen, x: float, y: float, colour: str) -> None:
    with pen.at(x, y):
        pen.fill(curve("-19,-30! 19,-30! 14,0! -14,0! -19,-30"), colour)


def conservatory(pen: Pen) -> None:
    _wall(pen, "#bdd6c8")
    _plant(pen, -212, 236, "#76a590", 1.5)
    _plant(pen, 226, 244, "#8ab4a0", 1.1)


def study(pen: Pen) -> None:
    _wall(pen, "#c3d0dd")
    spines = ("#8fa5bd", "#e8e0d0", "#a3b5c8", "#c79f8e", "#7f97b1")
    for left, shelf in ((172, -50), (186, 60), (-272, 10)):
        for number in range(6):
            x, height = left + 16 * number, 46 + (number * 7 + shelf) % 20
            pen.fill(box(x, shelf - height, x + 14, shelf), spines[(number + shelf // 10) % 5])
            pen.fill(box(x + 3, shelf - height + 8, x + 11, shelf - height + 11), _LIGHT, 0.5)
        pen.rule(curve(f"{left - 8},{shelf + 3} {left + 102},{shelf + 3}"), "#8298b0", 6)


def _hills(pen: Pen) -> None:
    pen.fill(oval(9, 32, 10), "#e9b072")
    pen.fill(oval(-21, 88, 38), "#dda08c")
    pen.fill(oval(25, 96, 34), "#a9b5ae")


def _arches(pen: Pen) -> None:
    for half, colour in ((21, "#a9b5ae"), (12, "#e9b072"), (3, "#dda08c")):
        pen.rule(oval(0, 85, half, 36 + half), colour, 6)


def gallery(pen: Pen) -> None:
    _wall(pen, "#edc3b4")
    for x, top, picture in ((-209, -104, _hills), (209, -20, _arches)):
        with pen.at(x, top):
            pen.fill(box(-37, 0, 37, 96), "#cf9783")
            pen.fill(box(-33, 4, 33, 92), "#f8e8dc")
            with pen.inside(box(-26, 11, 26, 85)):
                picture(pen)


def cafe(pen: Pen) -> None:
    _wall(pen, "#ecd5a4")
    pen.fill(box(-300, 150, 300, 260), "#dcbc84")
    for x, y in ((-196, -62), (202, -98)):
        pen.rule(curve(f"{x},-220 {x},{y - 30}"), "#b98f5c", 2)
        pen.fill(oval(x, y + 1, 10), _LIGHT)
        with pen.at(x, y):
            pen.fill(curve("-35,0! -24,-24 0,-34 24,-24 35,0! -35,0"), "#c98a5c")


def kitchen(pen: Pen) -> None:
    _wall(pen, "#b4d2d3")
    for left, shelf in ((-270, 30), (160, -30)):
        pen.rule(curve(f"{left},{shelf + 3} {left + 110},{shelf + 3}"), "#7fa9ad", 6)
    _plant(pen, -206, 4, "#6f9f95", 0.5)
    _pot(pen, -206, 30, "#d6a58a")
    for x, height in ((176, 46), (214, 32)):
        pen.fill(box(x, -30 - height, x + 28, -30), "#ece9db")
        pen.fill(box(x, -30 - height / 2, x + 28, -30), "#dfc08c")
        pen.rule(curve(f"{x + 2},{-32 - height} {x + 26},{-32 - height}"), "#7fa9ad", 6)


def window(pen: Pen) -> None:
    _wall(pen, "#cfc8e0")
    pen.fill(box(-280, -130, -168, 64), "#f3eff5")
    for top in (-123, -29):
        pen.fill(box(-280, top, -175, top + 87), "#c4d7ea")
    with pen.at(-222, -70):
        pen.fill(curve("-26,0! -22,-10 -12,-12! 0,-24 15,-13! 25,-9 28,0! -26,0"), _LIGHT, 0.9)
    pen.rule(curve("-280,66 -162,66"), "#aaa0c6", 6)
    _plant(pen, 222, 240, "#9d94bd", 1.2)
