name: Install planproof
description: Downloads a release of the planproof command, verifies its checksum, and puts it on the path.

inputs:
  version:
    description: The release, such as v1.2.3. By default, the version at the ref that the action is used at.
    required: false
  releases:
    description: The URL of a mirror, which has a folder for each tag. By default, the releases of the action's repository.
    required: false

outputs:
  path:
    description: The command's absolute path, as TF_ACC_TERRAFORM_PATH wants it.
    value: ${{ steps.install.outputs.path }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        MIRROR: ${{ inputs.releases }}
        # An action that is used by its path has no repository of its own.
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: |
        folder=$RUNNER_TEMP/planproof
        "$GITHUB_ACTION_PATH/release/install" "${MIRROR:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download}" "$folder" "$VERSION"
        echo "$folder" >>"$GITHUB_PATH"
        echo "path=$folder/planproof" >>"$GITHUB_OUTPUT"
