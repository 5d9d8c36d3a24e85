# Gates each pull request against its base. Copy it to .github/workflows/; the runner needs a GPU, nvcc and kduel.
name: kernels
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: self-hosted
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the base revision must be on the machine
          submodules: recursive
      - name: Gate
        # The checkout is the pull request merged into its base, so the first parent differs by just this change.
        run: kduel gate bench/sweep.json --old HEAD^1 -o result.json --format md >> "$GITHUB_STEP_SUMMARY"
      - name: Make the page
        if: ${{ !cancelled() && hashFiles('result.json') != '' }}
        run: kduel report result.json --format html -o result.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: kduel
          path: result.*
