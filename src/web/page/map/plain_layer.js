// Dots and hairlines as the graphics card's own points and lines. deck.gl's layers draw an instance
// for each, which takes a browser without such a card minutes for a million.

const VERTEX_SHADER = `#version 300 es
in vec3 positions;
in vec3 positions64Low;
in vec4 colours;
in float diameters;
out vec4 colour;
out float diameter;

void main() {
  geometry.worldPosition = positions;
  geometry.pickingColor = picking_getPickingColorFromIndex(float(gl_VertexID / VERTICES));
  gl_Position = project_position_to_clipspace(positions, positions64Low, vec3(0), geometry.position);
  DECKGL_FILTER_GL_POSITION(gl_Position, geometry);
  if (diameters == 0.0) gl_Position = vec4(2, 2, 2, 1);
  diameter = diameters * project.devicePixelRatio + 1.0;
  gl_PointSize = diameter;
  colour = vec4(colours.rgb, colours.a * layer.opacity);
  DECKGL_FILTER_COLOR(colour, geometry);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec4 colour;
in float diameter;
out vec4 fragColor;

void main() {
  fragColor = colour;
#if VERTICES == 1
  float inside = diameter * (0.5 - length(gl_PointCoord - 0.5));
  if (inside <= 0.0) discard;
  fragColor.a *= min(inside, 1.0);
#endif
  DECKGL_FILTER_COLOR(fragColor, geometry);
}`;

/** Its data are vertices, of which `vertices`, 1 or 2, make an item. A diameter of 0 hides one. */
export class PlainLayer extends deck.Layer {
  static layerName = "PlainLayer";

  initializeState() {
    const { vertices, id } = this.props;
    const attributes = this.getAttributeManager();
    attributes.add({
      positions: { size: 3, type: "float64", fp64: true, accessor: "getPosition" },
      colours: { size: 4, type: "unorm8", accessor: "getColor", defaultValue: [0, 0, 0, 255] },
      diameters: { size: 1, accessor: "getDiameter" },
    });
    const shaders = this.getShaders({
      vs: VERTEX_SHADER,
      fs: FRAGMENT_SHADER,
      defines: { VERTICES: vertices },
      modules: [deck.project32, deck.picking],
    });
    const model = new luma.Model(this.context.device, {
      ...shaders,
      id,
      bufferLayout: attributes.getBufferLayouts(),
      topology: vertices === 1 ? "point-list" : "line-list",
      isInstanced: false,
    });
    this.setState({ model });
  }

  draw() {
    this.state.model.setVertexCount(this.props.data.length);
    this.state.model.draw(this.context.renderPass);
  }
}
