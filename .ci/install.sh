# Sourced by .ci/run. Installs what is missing, outside the checkout in $tools, and puts it on PATH.

missing=()
for package in vim less nano tmux neovim fzf dialog htop zsh fish dash python3 procps lua5.1 lua-check \
  chromium fonts-noto-cjk gcc libc6-dev; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if ((${#missing[@]})); then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
fi

[ -x "$tools/tools/bin/golangci-lint" ] && [ -x "$tools/tools/bin/just" ] ||
  micromamba create -qy -p "$tools/tools" -c conda-forge just golangci-lint=2.12
[ -x "$tools/code-server/bin/code-server" ] ||
  micromamba create -qy -p "$tools/code-server" -c conda-forge code-server=4.114
[ -d "$tools/npm/node_modules/@modelcontextprotocol/sdk" ] ||
  npm install --silent --prefix "$tools/npm" @modelcontextprotocol/sdk@1.32

export PATH=$tools/tools/bin:$PATH:$tools/code-server/bin
export SKHOST_NPM_DIR=$tools/npm
