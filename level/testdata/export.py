"""Exports the samples in blender/ with Blender 3.4. "npm run make" runs it."""

import math
from pathlib import Path
from typing import Optional

import bpy  # type: ignore

Triple = tuple[float, float, float]
FOLDER = Path(__file__).resolve().parent / "blender"

CUBE_CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, 2)]
CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def cube() -> bpy.types.Mesh:
    """Returns a two-metre cube that stands on its origin."""
    mesh = bpy.data.meshes.new("cube")
    mesh.from_pydata(CUBE_CORNERS, [], CUBE_FACES)
    return mesh


def add(
    name: str,
    data: Optional[bpy.types.ID],
    at: Triple,
    scale: Triple = (1, 1, 1),
    degrees: Triple = (0, 0, 0),
    parent: Optional[bpy.types.Object] = None,
) -> bpy.types.Object:
    added = bpy.data.objects.new(name, data)
    added.location, added.scale, added.parent = at, scale, parent
    added.rotation_euler = [math.radians(angle) for angle in degrees]
    bpy.context.scene.collection.objects.link(added)
    return added


def export(name: str, container: str) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(FOLDER / name),
        export_format=container,
        export_extras=True,
        export_cameras=True,
        export_lights=True,
        export_normals=False,
        use_mesh_edges=True,
    )


def yard() -> None:
    """One mesh in many nodes, nested and mirrored, with each kind of marker."""
    box = cube()
    add("floor", box, (2, 0, -1), scale=(10, 8, 0.5))
    tower = add("tower", box, (9, 5, 0), scale=(1, 1, 2), degrees=(0, 0, 30))
    add("beam", box, (3, 0, 2), scale=(3, 0.25, 0.1), degrees=(0, 20, 0), parent=tower)
    mirrored = add("mirrored", box, (-7, -6, 0), scale=(-1, 2, 1), degrees=(0, 0, 45))
    add("mirrored twice", box, (2, 0, 2), scale=(1, -0.5, 1), parent=mirrored)

    add("spawn", None, (1, 2, 3), degrees=(0, 0, 90))["team"] = "red"
    add("spawn", None, (0, 0, 0))
    add("lookout", None, (0, 0, 2), parent=tower)
    goal = add("goal", None, (-4, 0, 1), scale=(2, 3, 1))
    goal["points"], goal["label"] = 5, "Tor für Blau"
    water = add("water", box, (5, -5, 0), scale=(3, 2, 0.5))
    water["collision"] = False
    add("reeds", box, (0, 0, 50), parent=water)

    add("camera", bpy.data.cameras.new("camera"), (0, -20, 5))
    add("sun", bpy.data.lights.new("sun", "SUN"), (0, 0, 30))
    wire = bpy.data.meshes.new("wire")
    wire.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    add("wire", wire, (0, 0, 1))

    export("yard.glb", "GLB")
    export("yard embedded.gltf", "GLTF_EMBEDDED")
    export("yard apart.gltf", "GLTF_SEPARATE")


def statue() -> None:
    """A skinned cube with a shape key, on an armature away from the origin."""
    rig = add("rig", bpy.data.armatures.new("rig"), (5, 0, 0))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("spine").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    body = add("body", cube(), (0, 0, 1), parent=rig)
    body.vertex_groups.new(name="spine").add(range(len(CUBE_CORNERS)), 1, "REPLACE")
    body.modifiers.new("skin", "ARMATURE").object = rig
    body.shape_key_add(name="rest")
    body.shape_key_add(name="stretched").data[1].co.z = 9
    export("statue.glb", "GLB")


FOLDER.mkdir(exist_ok=True)
for build in (yard, statue):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build()
