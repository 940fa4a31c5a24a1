name: synclint
description: Find what will make Argo CD's sync hang, fail, or show green while broken
branding:
  icon: git-merge
  color: orange

inputs:
  paths:
    description: Files, directories or globs to check, one to a line
    default: .
  since:
    description: Report only what is new since this Git revision
    default: ""
  args:
    description: More flags for `synclint check`, split at white space, such as `--cluster eks`
    default: ""
  sarif:
    description: Also write SARIF to this file
    default: ""
  html:
    description: Also write the audit report to this file
    default: ""
  install:
    description: Build synclint from this action's own source; `false` uses the one on the PATH
    default: "true"

runs:
  using: composite
  steps:
    - name: Hash the source
      id: source
      if: inputs.install == 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock build.rs src rules -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=synclint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$hash" >> "$GITHUB_OUTPUT"

    # Saved at once, and not when the job ends, because a job that fails on a finding saves no cache.
    - name: Restore the binary
      id: cache
      if: inputs.install == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/synclint
        key: ${{ steps.source.outputs.key }}

    - name: Build
      if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --profile dist --path . --root "$RUNNER_TEMP/synclint"

    - name: Save the binary
      if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/synclint
        key: ${{ steps.source.outputs.key }}

    - name: Check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_INSTALL: ${{ inputs.install }}
      run: |
        synclint=synclint
        if [ "$INPUT_INSTALL" = true ]; then synclint="$RUNNER_TEMP/synclint/bin/synclint"; fi
        summary="$RUNNER_TEMP/synclint-summary.md"
        : > "$summary"

        read -r -d '' -a arguments <<< "$INPUT_ARGS" || true
        arguments+=(--format=github "--format=markdown=$summary")
        if [ -n "$INPUT_SINCE" ]; then arguments+=("--since=$INPUT_SINCE"); fi
        if [ -n "$INPUT_SARIF" ]; then arguments+=("--format=sarif=$INPUT_SARIF"); fi
        if [ -n "$INPUT_HTML" ]; then arguments+=("--format=html=$INPUT_HTML"); fi
        arguments+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$INPUT_PATHS"

        status=0
        "$synclint" check "${arguments[@]}" || status=$?
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
