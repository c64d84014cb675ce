// Writes expected.json: what glTF-Transform finds in each sample, in glTF's axes.
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { getBounds, NodeIO, Primitive } from "@gltf-transform/core";
import { ALL_EXTENSIONS, InstancedMesh } from "@gltf-transform/extensions";

/** @import { Document, Node, vec3, vec4 } from "@gltf-transform/core" */

/** Leaves only plain, solid meshes, which getBounds can measure. @param {Document} document @param {Node} node */
function simplify(document, node) {
  if (node.getExtras().collision === 0) {
    node.traverse((below) => below.setMesh(null));
  }
  if (node.getSkin()) {
    // glTF ignores the transform of a skinned mesh's node.
    node.getParentNode()?.removeChild(node);
    document.getRoot().listScenes()[0].addChild(node.setMatrix(document.createNode().getMatrix()));
  }
  const instances = node.getExtension("EXT_mesh_gpu_instancing");
  if (instances instanceof InstancedMesh) {
    for (let i = 0; i < instances.listAttributes()[0].getCount(); i++) {
      const read = (/** @type {string} */ name) => instances.getAttribute(name)?.getElement(i, /** @type {number[]} */ ([]));
      const copy = document.createNode().setMesh(node.getMesh());
      copy.setTranslation(/** @type {vec3} */ (read("TRANSLATION")));
      copy.setRotation(/** @type {vec4} */ (read("ROTATION")));
      node.addChild(copy.setScale(/** @type {vec3} */ (read("SCALE"))));
    }
    node.setMesh(null);
  }
}

/** Returns the corners of each triangle. @param {Primitive} primitive */
function triangles(primitive) {
  const positions = primitive.getAttribute("POSITION");
  const order = primitive.getIndices()?.getArray() ?? Array(positions?.getCount()).keys();
  const v = [...order].map((i) => positions?.getElement(i, [0, 0, 0]) ?? []);
  switch (primitive.getMode()) {
    case Primitive.Mode.TRIANGLES:
      return v.flatMap((_, i) => (i % 3 ? [] : [v.slice(i, i + 3)]));
    case Primitive.Mode.TRIANGLE_STRIP:
      return v.slice(2).map((last, i) => (i % 2 ? [v[i + 1], v[i], last] : [v[i], v[i + 1], last]));
    case Primitive.Mode.TRIANGLE_FAN:
      return v.slice(2).map((last, i) => [v[0], v[i + 1], last]);
  }
  return [];
}

/** @param {number[][]} columns */
function determinant([a, b, c]) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/** The signed volume shows whether each triangle is in its place and faces the right way. @param {Document} document */
function measure(document) {
  const root = document.getRoot();
  root.listNodes().forEach((node) => simplify(document, node));
  const scene = root.getDefaultScene() ?? root.listScenes()[0];
  let [count, volume] = [0, 0];
  scene.traverse((node) => {
    const m = node.getWorldMatrix();
    const front = Math.sign(determinant([m.slice(0, 3), m.slice(4, 7), m.slice(8, 11)]));
    for (const corners of node.getMesh()?.listPrimitives().flatMap(triangles) ?? []) {
      const placed = corners.map(([x, y, z]) => [0, 1, 2].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i]));
      count++;
      volume += (front * determinant(placed)) / 6;
    }
  });
  const round = (/** @type {number} */ n) => Number(n.toFixed(5));
  const { min, max } = getBounds(scene);
  return { triangles: count, min: min.map(round), max: max.map(round), volume: round(volume) };
}

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
const lines = [];
for (const folder of ["blender", "forms"]) {
  const names = await readdir(join(import.meta.dirname, folder));
  for (const name of names.filter((name) => /\.gl(b|tf)$/.test(name)).sort()) {
    const document = await io.read(join(import.meta.dirname, folder, name));
    lines.push(`  "${folder}/${name}": ${JSON.stringify(measure(document))}`);
  }
}
await writeFile(join(import.meta.dirname, "expected.json"), `{\n${lines.join(",\n")}\n}\n`);
