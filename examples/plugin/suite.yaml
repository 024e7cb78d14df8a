# Build the two modules first: each source file gives its command.
data: cases.jsonl
checks:
  - {type: plugin, name: short, module: sentences.wasm, config: {enders: ".!?。"}, pass_if: {max: 2}}
  - {type: plugin, name: calm, module: shouting.wasm}
