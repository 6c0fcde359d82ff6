# Copy to .github/workflows/stack.yml, and set the repository variable STACK_GIT_URL to Stack's git URL.
name: Stack
on: [push, pull_request]
permissions:
  # Private repositories need this one too.
  actions: read
  contents: read
  security-events: write
jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Install Stack
        env:
          STACK_GIT_URL: ${{ vars.STACK_GIT_URL }}
        run: |
          git clone --depth 1 "$STACK_GIT_URL" "$RUNNER_TEMP/stack"
          "$RUNNER_TEMP/stack/x" install --prefix "$RUNNER_TEMP/prefix"
          echo "$RUNNER_TEMP/prefix/bin" >>"$GITHUB_PATH"
      # Build first if any source or header is generated.
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      # Status 1 means findings, which code scanning reports. Anything worse fails the job.
      - run: stack-scan -p build --format sarif -o stack.sarif || test $? -eq 1
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: stack.sarif
