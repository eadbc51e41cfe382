name: Release

on:
  push:
    tags: ['v[0-9]*']

permissions: {}

# Two runs for one tag would both find that the version is not pushed yet.
concurrency: release-${{ github.ref }}

jobs:
  ci:
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yaml

  push:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
      # cosign signs with the identity of this job.
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm run tools
      - name: Log in to the registry
        env:
          TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
      - name: Build, push and sign
        # The path of an image must be in lower case.
        run: >-
          npm run release --
          --registry "ghcr.io/${GITHUB_REPOSITORY,,}"
          --platform linux/amd64,linux/arm64
          --tag "$GITHUB_REF_NAME"
          --source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --keyless
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release/
          if-no-files-found: error

  # This job runs none of the project's code, because it may write to the repository.
  announce:
    needs: push
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Create the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          version=${GITHUB_REF_NAME#v}
          flags=(--verify-tag --title "gpu-gate $version" --notes-file "$version.md")
          if [[ $version == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "$version"/*
