# A parametric CAD model: a list of features, each built on the ones before it.
version: 1
noun: feature
idPattern: "[A-Za-z0-9_-]+"

# The XML layout knows a datum by its id, and the map layout by its role.
builtIns:
  - {type: origin}
  - {type: plane, id: xy}
  - {type: plane, id: xz}
  - {type: plane, id: yz}
  - {type: plane, role: xy}
  - {type: plane, role: xz}
  - {type: plane, role: yz}

attributes:
  name: {}
  suppressed: {type: boolean}
  visible: {type: boolean}

elements:
  origin: {}
  plane:
    prefix: pl
    attributes:
      normal: {type: vector, required: true}
      origin: {type: vector}
      xDir: {type: vector}
  sketch:
    prefix: s
    attributes:
      plane: {type: reference, to: [plane], parts: [face], required: true}
    lists:
      points:
        attributes:
          x: {type: number, required: true}
          y: {type: number, required: true}
          fixed: {type: boolean}
          attachedTo: {}
      entities:
        attributes:
          start: {type: reference, within: [points], required: true}
          end: {type: reference, within: [points], required: true}
        types:
          line: {}
          arc:
            attributes:
              center: {type: reference, within: [points], required: true}
              ccw: {type: boolean}
      constraints:
        open: true
        attributes:
          points: {type: reference, within: [points], many: true}
          entities: {type: reference, within: [entities], many: true}
          value: {type: number}
        types:
          horizontal: {}
          vertical: {}
          coincident: {}
          fixed: {}
          distance: {}
          angle: {}
          parallel: {}
          perpendicular: {}
          tangent: {}
          equalLength: {}
          equalRadius: {}
          symmetric: {}
  extrude:
    prefix: e
    attributes:
      sketch: {type: reference, to: [sketch], required: true}
      distance: {type: number, required: true, unless: {extent: throughAll}}
      op: {values: [add, cut]}
      direction: {values: [normal, reverse]}
      extent: {values: [blind, throughAll]}
  revolve:
    prefix: r
    attributes:
      sketch: {type: reference, to: [sketch], required: true}
      axis: {type: reference, to: [line], within: [entities], of: sketch, required: true}
      angle: {type: number, min: -360, max: 360, required: true}
      op: {values: [add, cut]}
  fillet:
    prefix: f
    attributes:
      edges: {type: reference, parts: [edge], many: true, required: true}
      radius: {type: number, above: 0, required: true}
  chamfer:
    prefix: ch
    attributes:
      edges: {type: reference, parts: [edge], many: true, required: true}
      distance1: {type: number, above: 0, required: true}
      distance2: {type: number, above: 0}
  boolean:
    prefix: b
    attributes:
      operation: {values: [union, subtract, intersect], required: true}
      target: {type: reference, required: true}
      tool: {type: reference, required: true}

errors:
  NO_CLOSED_PROFILE: the sketch has no closed loop
  SELF_INTERSECTING: the sketch's outline crosses itself
  INVALID_REFERENCE: something that the feature refers to is gone
  AXIS_INTERSECTS_PROFILE: the axis passes through the outline
  BUILD_ERROR: the solid could not be built

prompt:
  system: |
    You edit a parametric CAD model for its user. The model is a list of features, built in order.
    Make the smallest edit that meets the request. Angles are in degrees.
    Point at geometry with a persistent reference, such as face:e1:top or edge:e1:side:0, and prefer those in the selection.
