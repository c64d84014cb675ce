"""Builds keep.glb with Blender 3.4: blender -b -P keep.py

Lengths are metres, on Blender's axes, where Z is up. Every mesh is solid. Every empty is a marker,
which the game finds by its name, and whose custom properties are its extras.
"""

from pathlib import Path
from typing import Union

import bpy  # type: ignore

Span = tuple[float, float]
Triple = tuple[float, float, float]

UPSTAIRS = 4.0
STOREY = (0, UPSTAIRS - 0.3)
SLAB = (UPSTAIRS - 0.3, UPSTAIRS)
PARAPET = (UPSTAIRS, UPSTAIRS + 0.9)  # A player can jump it, and a monster cannot.
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def block(name: str, xs: Span, ys: Span, zs: Span, slope: float = 0) -> None:
    """Adds a box. With a slope, its top is that much higher at the lesser Y."""
    corners = [(x, y, z + slope * (y == ys[0] and z == zs[1])) for x in xs for y in ys for z in zs]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], BOX_FACES)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))


def blocks(name: str, xs: list[Span], ys: list[Span], zs: Span) -> None:
    for x in xs:
        for y in ys:
            block(name, x, y, zs)


def marker(name: str, at: Triple, half_size: Triple = (1, 1, 1), **extras: Union[float, str]) -> None:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.location, empty.scale = "CUBE", at, half_size
    for key, value in extras.items():
        empty[key] = value
    bpy.context.scene.collection.objects.link(empty)


def field() -> None:
    block("ground", (-26, 26), (-26, 26), (-1, 0))
    blocks("cliff", [(-26, -25), (25, 26)], [(-25, 25)], (0, 3))
    blocks("cliff", [(-26, 26)], [(-26, -25), (25, 26)], (0, 3))
    marker("lair", (-18, 22, 0), (6, 2, 1), speed=3.0)
    marker("lair", (18, 22, 0), (6, 2, 1), speed=3.5)
    marker("lair", (-22, 4, 0), (2, 6, 1), speed=2.5)
    marker("lair", (22, 4, 0), (2, 6, 1), speed=4.0)


def yard() -> None:
    """A curtain wall, with a gate in front and a breach behind."""
    height = (0, 7)
    blocks("curtain", [(-18, -17), (17, 18)], [(-17, 17)], height)
    blocks("curtain", [(-18, -2), (2, 18)], [(17, 18)], height)
    blocks("curtain", [(-18, -15), (-12, 18)], [(-18, -17)], height)
    marker("gate", (0, 17.5, 2), (2, 0.25, 2))
    blocks("crate", [(-10, -9), (-7, -6)], [(9, 11)], (0, 0.8))


def ground_floor() -> None:
    """A hall with a front and a back door, and two rooms beside it."""
    blocks("wall", [(-10, -9.5), (9.5, 10)], [(-11.5, 1.5)], STOREY)
    blocks("wall", [(-10, -4), (-1, 10)], [(-12, -11.5), (1.5, 2)], STOREY)
    blocks("partition", [(2, 2.5)], [(-11.5, -9.5), (-7.5, -2.5), (-0.5, 1.5)], STOREY)
    blocks("partition", [(2.5, 6.5), (8.5, 9.5)], [(-5.25, -4.75)], STOREY)
    marker("well", (5, -8.5, 1), (1.5, 1.5, 1), heal=25)


def ways_up() -> None:
    for step in range(16):
        block("stair", (-9.5, -6.5), (-1.5 - step / 2, -1 - step / 2), (0, (step + 1) * UPSTAIRS / 16))
    block("ramp", (10, 13), (-8, 4), (-1, 0), slope=UPSTAIRS)
    block("ramp wall", (13, 13.5), (-8, 4), (-1, 0.9), slope=UPSTAIRS)
    block("landing", (10, 13.5), (-12, -8), (0, UPSTAIRS))
    # The lift is a pillar that sinks into the ground, so that nobody can be caught under it.
    marker("lift", (5.5, 3.5, -1.9), (1.5, 1.5, 2), rise=3.9, seconds=10)


def upper_floor() -> None:
    """A floor round the stairwell, and parapets with gaps for the ramp and the lift."""
    block("floor", (-6.5, 10), (-12, 2), SLAB)
    blocks("floor", [(-9.5, -6.5)], [(-12, -9), (-1, 2)], SLAB)
    block("floor", (-10, -9.5), (-12, 2), SLAB)
    block("parapet", (-10, 13.5), (-12, -11.5), PARAPET)
    blocks("parapet", [(-10, 4), (7, 10)], [(1.5, 2)], PARAPET)
    block("parapet", (-10, -9.5), (-11.5, 1.5), PARAPET)
    block("parapet", (9.5, 10), (-8, 1.5), PARAPET)
    block("parapet", (13, 13.5), (-11.5, -8), PARAPET)
    block("banister", (-6.5, -6.2), (-8, -1), PARAPET)
    for x, y in [(-2, -8), (5, -8), (-2, -3), (5, -3)]:
        marker("spawn", (x, y, UPSTAIRS))


def tour() -> None:
    """The round that the runner bot makes. "by" says how it gets to a stop."""
    stops: list[tuple[Triple, str]] = [
        ((-8, -10, UPSTAIRS), "path"),  # up the stairs, after the first round
        ((-8, 0.3, 0), "path"),  # down the stairs
        ((5, -8.5, 0), "path"),
        ((6, -1.5, 0), "path"),
        ((5.5, 6.5, 0), "path"),
        ((5.5, 3.5, 0), "lift"),
        ((5.5, -1, UPSTAIRS), "lift"),
        ((0, -1, UPSTAIRS), "path"),
        ((0, 8, 0), "leap"),  # over the parapet
        ((-13, 10, 0), "leap"),  # over the crates
        ((11.5, 6, 0), "path"),
        ((11.5, -10, UPSTAIRS), "path"),  # up the ramp
        ((-8, 0.5, UPSTAIRS), "path"),
        ((-8, -4.75, 2), "leap"),  # down the stairwell
        ((-8, 0.3, 0), "path"),
    ]
    for number, (at, by) in enumerate(stops):
        marker(f"tour.{number:03}", at, by=by)


bpy.ops.wm.read_factory_settings(use_empty=True)
for build in (field, yard, ground_floor, ways_up, upper_floor, tour):
    build()
bpy.ops.export_scene.gltf(
    filepath=str(Path(__file__).resolve().with_suffix(".glb")), export_extras=True, export_normals=False
)
