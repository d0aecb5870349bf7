# Building leaves out HTTP/2 and the man page converter of urfave/cli, which are unused and slow every start.
flags := "-trimpath -tags nethttpomithttp2,urfave_cli_no_docs"
platforms := "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"

# Build bin/skhost
build:
    CGO_ENABLED=0 go build {{ flags }} -o bin/skhost ./cmd/skhost

# Run the tests; those that need a missing program are skipped by name
test:
    go test ./...

# Run the tests under the race detector
test-race:
    go test -race ./...

# Run the tests with only the evidence that macOS gives; GOFLAGS also reaches the binaries that they build
test-closed:
    GOFLAGS=-tags=closed go test ./...

# Run term's tests on Debian's arm64 kernel under qemu-system-aarch64; takes flags such as -test.run=Settle
test-arm64 *args:
    bash scripts/arm64/run.sh {{ args }}

# Drive real VS Code; needs code-server and chromium on PATH
test-vscode:
    go test -tags vscode -count 1 -timeout 20m -run TestEditor ./cmd/skhost/internal/vscode

# Run go vet, golangci-lint and luacheck
lint:
    go vet -tags vscode ./...
    GOOS=darwin go vet ./...
    golangci-lint run --build-tags vscode
    luacheck --quiet .

# Time skhost beside the peers that are installed; takes -rounds N, -only REGEXP and -mb N
bench *args:
    go run ./scripts/bench {{ args }}

# Time a key and its settled screen, then count early screens and failed dialogues, idle and under load; needs .ci/install.sh to have run
bench-settle:
    go test ./term -run '^$' -bench KeyThenSettle -benchtime 200x
    go test -tags closed ./term -run '^$' -bench 'KeyThenSettle/^vim$' -benchtime 200x
    go test ./term -run '^$' -bench EditOverSSH -benchtime 20x
    go test ./term -run '^$' -bench Early -benchtime 100x -timeout 1h
    go test ./term -run '^$' -bench Steady -benchtime 200x -timeout 1h

# Time the emulator, Lua, spools, MCP, the shell library and the test runner
bench-parts:
    go test ./term/vt -run '^$' -bench 'Feed|Freeze' -benchtime 0.5s
    go test ./term/internal/stream -run '^$' -bench Scan -benchtime 0.5s
    go test ./luaapi/interp -run '^$' -bench AgainstPUC -benchtime 1x
    go test ./luaapi/interp -run '^$' -bench 'Growth|Large' -benchtime 0.2s
    go test ./spool/listen -run '^$' -bench PublishToPty -benchtime 1000x
    go test ./spool/listen -run '^$' -bench Backlog -benchtime 1x
    go test ./cmd/skhost -run '^$' -bench MCPKey -benchtime 500x
    go test ./scripts -run '^$' -bench ShellRun -benchtime 200x
    go test -tags closed ./scripts -run '^$' -bench ShellRun -benchtime 200x
    go test ./host/suite -run '^$' -bench Bash -benchtime 3x

# Do each feature's job at its usual size and at ten times that, then look for leaks in long sessions through each door
bench-growth:
    go test -p 1 ./host ./cmd/skhost -run '^$' -bench 'Growth|Leaks|Steps' -benchtime 1x -timeout 1h

# Render a cast of six minutes and one of an hour, and report the memory that they take
bench-video:
    go test ./term/video -run '^$' -bench LongCast -benchtime 1x

# Make the README's picture
demo: build
    bin/skhost docs/demo.lua

# Repeat the suites of the six frameworks, side by side and then with a busy loop on every core too; needs .ci/install.sh to have run
frameworks runs="50" apps="ink inquirer clack bubbletea textual prompt_toolkit": build
    bash scripts/frameworks/repeat.sh {{ runs }} {{ apps }}

# Repeat the table of dialogues on every link, with the evidence of Linux and of macOS; takes -loaded
links runs="100" *args:
    for tags in "" closed; do go test -tags "$tags" ./term -run TestDialoguesOnEveryLink -count 1 -timeout 2h -parallel 40 -links {{ runs }} {{ args }} || exit; done

# Replay each of four recordings 50 times
replays:
    go test ./cmd/skhost -run TestRecordingsReplay -count 1 -replays 50

# Check 1,000 terminals, 1,000 tasks, 1 GB of output and 10,000 spawns; the last line checks those for leaked goroutines
bench-scale: build
    for check in terminals tasks output spawns; do bin/skhost scripts/bench/drivers/scale.lua $check || exit; done
    go test ./term -run '^$' -bench Spawn -benchtime 10000x

# Fuzz each parser in turn
fuzz time="5m":
    #!/usr/bin/env bash
    set -euo pipefail
    for package in $(go list ./...); do
        for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
            go test "$package" -run '^$' -fuzz "^$target\$" -fuzztime {{ time }} -fuzzminimizetime 2s
        done
    done

# Write an archive for each platform into dist/
dist:
    #!/usr/bin/env bash
    set -euo pipefail
    rm -rf dist
    for platform in {{ platforms }}; do
        name=skhost-${platform/\//-}
        CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build {{ flags }} -ldflags '-s -w' -o "dist/$name/skhost" ./cmd/skhost
        cp -R README.md CHANGELOG.md LICENSE term/render/LICENSE-DejaVu docs "dist/$name"
        mkdir "dist/$name/scripts"
        cp -R scripts/examples "dist/$name/scripts"
        tar -C dist -czf "dist/$name.tar.gz" "$name"
        rm -r "dist/$name"
    done
