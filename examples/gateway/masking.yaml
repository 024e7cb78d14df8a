# A demo that needs no key: docs/gateway-masking.md has the commands.
gateway:
  upstream: http://127.0.0.1:8766
  log: "-"
checks:
  - {type: no_personal_data, action: mask, allow: ["*@example.com"]}
