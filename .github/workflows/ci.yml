name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: actions/cache@v4
        with:
          path: ~/.cache/operator-toolkit
          key: control-plane-${{ runner.os }}-${{ hashFiles('toolkit-testkit/src/main/**') }}
      - run: .ci/run
