#!/usr/bin/env bash
# Boots Debian's arm64 kernel under qemu-system-aarch64, with no network device, and runs term's tests on it.
# The arguments go to the test binary. It needs a Debian host with cpio, and installs nothing there.
set -euo pipefail
cd "$(dirname "$0")/../.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/skhost/arm64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

# An apt with a state of its own, in which nothing is installed, fetches the packages with all that they need.
mkdir -p "$cache"/{lists,archives}/partial
cat >"$work/apt.conf" <<EOF
#clear APT::Architectures;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT { Architecture "arm64"; Architectures { "arm64"; }; Install-Recommends "false"; Sandbox::User "$(id -un)"; };
Dir { State "$cache"; State::status "/dev/null"; Cache "$cache"; Etc::SourceList "$work/sources.list"; Etc::SourceParts "-"; };
EOF
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $(. /etc/os-release && echo "$VERSION_CODENAME") main" >"$work/sources.list"
apt-get -c "$work/apt.conf" -qq update
apt-get -c "$work/apt.conf" -qq autoclean
apt-get -c "$work/apt.conf" -qq install --download-only base-passwd bash busybox coreutils dash grep less libc-bin \
  ncurses-base ncurses-bin openssh-client openssh-server procps python3 sed sudo tmux util-linux vim zsh
kernel=$(apt-cache -c "$work/apt.conf" depends linux-image-cloud-arm64 | sed -n 's/ *Depends: \(linux-image.*\)/\1/p')
(cd "$cache/archives" && apt-get -c "$work/apt.conf" -qq download "$kernel")

mkdir -p "$root"/{usr/{bin,sbin,lib},dev,proc,sys,tmp,root,run/sshd,term}
ln -s usr/bin usr/sbin usr/lib "$root"
for package in "$cache"/archives/*.deb; do
  case ${package##*/} in
  "$kernel"_*)
    dpkg-deb --fsys-tarfile "$package" | tar -xO --wildcards './boot/vmlinuz-*' >"$work/kernel"
    dpkg-deb --fsys-tarfile "$package" | tar -xO --wildcards '*/unix_diag.ko' >"$root/unix_diag.ko"
    ;;
  linux-image-*) rm "$package" ;;
  *) dpkg-deb --fsys-tarfile "$package" | tar -xC "$root" --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} ;;
  esac
done

CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go test -c -vet=off -o "$root/term/term.test" ./term
cp -R term/testdata "$root/term"
printf '%s\n' -test.v -test.timeout=1h "$@" >"$root/term/arguments"
install scripts/arm64/init "$root"
(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initrd"

qemu-system-aarch64 -machine virt -cpu cortex-a72 -smp 2 -m 3G -nic none -display none -monitor none -serial stdio -no-reboot \
  -kernel "$work/kernel" -initrd "$work/initrd" -append 'console=ttyAMA0 quiet panic=-1' </dev/null | tee "$work/log"

for result in PASS SKIP FAIL; do
  echo "$result: $(grep -ac "^--- $result" "$work/log") tests, $(grep -acE "^ +--- $result" "$work/log") subtests"
done
grep -aq '^the tests ended with status 0' "$work/log"
