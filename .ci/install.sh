# Sourced by .ci/run. Installs what is missing, outside the checkout in $tools, and puts it on PATH.

[[ $(node --version) =~ ^v(2[6-9]|[3-9][0-9])\. ]] || { echo "the tests need Node.js 26 or later" >&2; exit 1; }

missing=()
for package in vim less nano tmux neovim fzf dialog htop zsh fish dash python3 procps lua5.1 lua-check \
  openssh-server openssh-client sudo busybox socat inetutils-telnetd \
  whiptail gpg gpg-agent pinentry-curses screen picocom \
  chromium ffmpeg fonts-noto-cjk gcc gdb libc6-dev; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if ((${#missing[@]})); then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
fi

[ -x "$tools/tools/bin/just" ] || micromamba create -qy -p "$tools/tools" -c conda-forge just
[ -x "$tools/tools/bin/zellij" ] || micromamba install -qy -p "$tools/tools" -c conda-forge zellij
# conda-forge's is built with an older Go, and refuses this module.
"$tools/tools/bin/golangci-lint" version 2>/dev/null | grep -q 'version 2\.16\.' ||
  GOBIN=$tools/tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
[ -x "$tools/code-server/bin/code-server" ] ||
  micromamba create -qy -p "$tools/code-server" -c conda-forge code-server=4.114
[ -d "$tools/npm/node_modules/@modelcontextprotocol/sdk" ] ||
  npm install --silent --prefix "$tools/npm" @modelcontextprotocol/sdk@1.32

# The apps of scripts/frameworks, ready to run.
apps=$tools/frameworks
cmp -s {scripts/frameworks,"$apps"}/package.json || rm -rf "$apps/node_modules"
mkdir -p "$apps" && cp -R scripts/frameworks/. "$apps"
[ -d "$apps/node_modules" ] || npm install --silent --no-package-lock --prefix "$apps"
[ -x "$apps/python/bin/python3" ] || micromamba create -qy -p "$apps/python" -c conda-forge python textual prompt_toolkit
go -C "$apps/bubbletea" build

export PATH=$tools/tools/bin:$PATH:$tools/code-server/bin
export SKHOST_NPM_DIR=$tools/npm
export SKHOST_FRAMEWORKS=$apps
