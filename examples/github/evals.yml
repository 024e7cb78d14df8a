# Copy this to .github/workflows/. The key needs the scopes evals:read and ci:write.
name: evals
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      # Name the version that your server runs.
      - run: go install github.com/assay/assay/cmd/assay@latest
      - run: assay ci evals/*.yaml
        env:
          ASSAY_API_URL: ${{ vars.ASSAY_API_URL }}
          ASSAY_API_TOKEN: ${{ secrets.ASSAY_API_TOKEN }}
          ASSAY_AGENT_ID: support-bot
          ASSAY_GIT_SHA: ${{ github.sha }}
      # The receipt is safe to publish. The rest of results/ quotes replies.
      - uses: actions/upload-artifact@v5
        if: always()
        with:
          name: ci-session
          path: results/ci-session.json
