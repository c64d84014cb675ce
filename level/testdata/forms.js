// Writes the samples in forms/ with glTF-Transform: one for each form that Blender does not export.
import { Buffer } from "node:buffer";
import { mkdir, writeFile } from "node:fs/promises";
import { URL } from "node:url";
import { Document, NodeIO, VertexLayout } from "@gltf-transform/core";
import { ALL_EXTENSIONS, EXTMeshGPUInstancing, KHRMeshQuantization } from "@gltf-transform/extensions";

/** @import { GLTF, Primitive, TypedArray } from "@gltf-transform/core" */

// A tetrahedron with its faces outwards. It has no symmetry, so a wrong axis changes its bounds.
const corners = [1, 1, 1, 4, 1, 1, 1, 3, 1, 1, 1, 6];
const faces = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
const [POINTS, LINES, STRIP, FAN] = /** @type {const} */ ([0, 1, 5, 6]);

class Sample {
  document = new Document();
  buffer = this.document.createBuffer();
  scene = this.document.createScene();

  /** @param {GLTF.AccessorType} type @param {TypedArray} array */
  accessor(type, array) {
    return this.document.createAccessor().setType(type).setArray(array).setBuffer(this.buffer);
  }

  /** @param {TypedArray} positions @param {TypedArray | null} indices */
  primitive(positions = new Float32Array(corners), indices = new Uint16Array(faces)) {
    const primitive = this.document.createPrimitive().setAttribute("POSITION", this.accessor("VEC3", positions));
    return primitive.setIndices(indices && this.accessor("SCALAR", indices));
  }

  /** Adds a node whose mesh has these primitives. @param {Primitive[]} primitives */
  add(...primitives) {
    const mesh = this.document.createMesh();
    primitives.forEach((primitive) => mesh.addPrimitive(primitive));
    const node = this.document.createNode().setMesh(mesh);
    this.scene.addChild(node);
    return node;
  }
}

/** @type {Record<string, (s: Sample) => unknown>} */
const forms = {
  indices8: (s) => s.add(s.primitive(undefined, new Uint8Array(faces))),
  indices16: (s) => s.add(s.primitive()),
  indices32: (s) => s.add(s.primitive(undefined, new Uint32Array(faces))),
  unindexed: (s) => s.add(s.primitive(new Float32Array(faces.flatMap((i) => corners.slice(3 * i, 3 * i + 3))), null)),
  strip: (s) => s.add(s.primitive(undefined, new Uint16Array([0, 2, 1, 3, 0, 2])).setMode(STRIP)),
  fan: (s) =>
    s.add(
      s.primitive(undefined, new Uint16Array([0, 2, 1, 3, 2])).setMode(FAN),
      s.primitive(new Float32Array(corners.slice(3)), null).setMode(FAN),
    ),
  lines: (s) => s.add(s.primitive().setMode(POINTS), s.primitive(), s.primitive().setMode(LINES)),
  strided(s) {
    const colours = s.accessor("VEC4", new Float32Array(16).fill(0.5));
    const positions = s.accessor("VEC3", new Float32Array(corners));
    s.add(s.primitive().setAttribute("POSITION", null).setAttribute("COLOR_0", colours).setAttribute("POSITION", positions));
  },
  sparse(s) {
    const primitive = s.primitive(new Float32Array([0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0, 5]));
    primitive.getAttribute("POSITION")?.setSparse(true);
    s.add(primitive).setTranslation([1, 1, 1]);
  },
  matrices(s) {
    const parent = s.add(s.primitive()).setTranslation([3, -2, 1]).setRotation([0.5, 0.1, 0.7, 0.5]).setScale([1, 2, 3]);
    parent.addChild(s.add(s.primitive()).setTranslation([0, 4, 0]).setRotation([0, 0.6, 0, 0.8]).setScale([1, 1, -1]));
  },
  quantized(s) {
    s.document.createExtension(KHRMeshQuantization).setRequired(true);
    const arrays = [
      new Int8Array(corners.map((c) => 20 * c - 70)),
      new Uint8Array(corners.map((c) => 40 * c)),
      new Int16Array(corners.map((c) => 9000 * c - 30000)),
      new Uint16Array(corners.map((c) => 10000 * c)),
    ];
    arrays.forEach((array, i) => {
      const primitive = s.primitive(array);
      primitive.getAttribute("POSITION")?.setNormalized(true);
      s.add(primitive).setTranslation([10 * i, 0, 0]).setScale([5, 5, 5]);
    });
    s.add(s.primitive(new Int16Array(corners.map((c) => c - 9))));
  },
  instanced(s) {
    const instances = s.document.createExtension(EXTMeshGPUInstancing).setRequired(true).createInstancedMesh();
    instances.setAttribute("TRANSLATION", s.accessor("VEC3", new Float32Array([0, 0, 0, 9, 0, 0, 0, -7, 2])));
    instances.setAttribute("ROTATION", s.accessor("VEC4", new Float32Array([0, 0, 0, 1, 0, 0.6, 0, 0.8, 0.8, 0, 0, 0.6])));
    instances.setAttribute("SCALE", s.accessor("VEC3", new Float32Array([1, 1, 1, 2, 1, 1, 1, -1, 1])));
    s.add(s.primitive()).setRotation([0, 0, 0.6, 0.8]).setExtension("EXT_mesh_gpu_instancing", instances);
  },
  escaped: (s) => s.add(s.primitive()),
  scenes(s) {
    s.add(s.primitive());
    s.scene = s.document.createScene();
    s.add(s.primitive(), s.primitive()).setTranslation([20, 0, 0]);
    s.document.getRoot().setDefaultScene(s.scene);
  },
};

const folder = new URL("forms/", import.meta.url);
await mkdir(folder, { recursive: true });
for (const [name, build] of Object.entries(forms)) {
  const sample = new Sample();
  build(sample);
  const unused = sample.document.getRoot().listAccessors().filter((accessor) => accessor.listParents().length === 1);
  unused.forEach((accessor) => accessor.dispose());
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
  io.setVertexLayout(name === "strided" ? VertexLayout.INTERLEAVED : VertexLayout.SEPARATE);
  const { json, resources } = await io.writeJSON(sample.document);
  for (const buffer of json.buffers ?? []) {
    const bytes = Buffer.from(resources[buffer.uri ?? ""]);
    buffer.uri = `data:application/octet-stream;base64,${bytes.toString("base64")}`;
    if (name === "escaped") {
      buffer.uri = encodeURIComponent("escaped #1.bin");
      await writeFile(new URL(buffer.uri, folder), bytes);
    }
  }
  if (name === "matrices") {
    // The library writes only translation, rotation and scale.
    const matrices = sample.document.getRoot().listNodes().map((node) => node.getMatrix());
    json.nodes = json.nodes?.map(({ mesh, children }, i) => ({ mesh, children, matrix: matrices[i] }));
  }
  await writeFile(new URL(`${name}.gltf`, folder), `${JSON.stringify(json)}\n`);
}
