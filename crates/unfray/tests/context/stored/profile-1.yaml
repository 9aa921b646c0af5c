# Every key of the format's version 1.
version: 1
noun: step
layout: {elements: steps, order: stepOrder, records: stepsById, meta: about, state: ui, gate: lastRun}
idPattern: "[a-z]+[0-9]*"
forwardReferences: false
builtIns:
  - {type: start, id: start}
attributes:
  name: {type: string, about: what the user calls it}
elements:
  start: {}
  note: {content: true, open: true}
  recipe:
    about: what goes in
    prefix: r
    lists:
      parts:
        open: true
        attributes:
          with: {type: reference, within: [parts], many: true}
        types:
          dry: {}
          wet:
            attributes:
              litres: {type: number, above: 0}
  mix:
    prefix: m
    attributes:
      recipe: {type: reference, to: [recipe], parts: [batch], required: true}
      first: {type: reference, to: [wet], within: [parts], of: recipe}
      minutes: {type: number, min: 1, max: 60, required: true, unless: {byHand: true}}
      byHand: {type: boolean}
      speed: {values: [1, 2, fast]}
      at: {type: vector}
      extra: {type: any}
errors:
  BURNT: it was too hot
prompt:
  system: You plan {{ noun }}s{% if has_text %} and notes{% endif %}.
  schema: "{{ schema }}"
  document: "{{ document }}{% if abridged %} {{ free_ids | join(' ') }}{% endif %}"
  selection: "{{ selection | join(' ') }}"
  build: "{% if failing %}{{ build | join(' ') }}{% endif %}"
  screenshot: "{% if screenshot %}See the image.{% endif %}"
  request: "Task: {{ request }}"
