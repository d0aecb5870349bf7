package term_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

// nearAndFar runs a test with a shell command on a terminal of ours, and again behind ssh.
func nearAndFar(t *testing.T, name, command string, test func(session)) {
	for _, l := range links() {
		if l.name == "direct" || l.name == "ssh" {
			t.Run(name+"/"+l.name, func(t *testing.T) {
				t.Parallel()
				if program := strings.Fields(name)[0]; program != "a" {
					termtest.Need(t, program)
				}
				test(l.prepare(t)(t, "cd '"+t.TempDir()+"' && export LANG=C.UTF-8 HISTFILE= && "+command))
			})
		}
	}
}

func (s session) secret(text string) {
	s.t.Helper()
	s.ok(s.Secret(s.t.Context(), text, term.SecretOptions{Timeout: 20 * time.Second}))
}

func (s session) refusesSecret() {
	s.t.Helper()
	fails(s.t, s.Secret(s.t.Context(), "must-not-go", term.SecretOptions{Timeout: 500 * time.Millisecond}), term.KindInput, "was not sent")
}

func TestSecretAtEachKindOfRequest(t *testing.T) {
	t.Parallel()
	const read = `; read p; stty echo; echo; echo "length=${#p}"`
	for _, c := range []struct {
		name, command string
		times         int
	}{
		{"dialog", `p=$(dialog --output-fd 1 --passwordbox 'Database password:' 9 40); echo "length=${#p}"`, 1},
		{"whiptail", `p=$(whiptail --title Setup --passwordbox 'Please enter your password' 9 40 3>&1 1>&2 2>&3); echo "length=${#p}"`, 1},
		{"python3", `python3 -c 'import getpass; print("length=%d" % len(getpass.getpass()))'`, 1},
		{"ssh-keygen", `ssh-keygen -q -a 1 -t ed25519 -f key && ssh-keygen -y -P not-real -f key >/dev/null && echo length=8`, 2},
		{"bash", `bash -c 'read -sp "API key: " p; echo "length=${#p}"'`, 1},
		{"tmux", `tmux -S socket -f /dev/null new 'bash -c "seq 50; read -sp Password: p; echo length=\${#p}; read"' \; set destroy-unattached on`, 1},
		{"a question in Chinese", `stty -echo; printf '[sudo] demo 的密码： '` + read, 1},
		{"a question in French", `stty -echo; printf 'Mot de passe : '` + read, 1},
		{"a log line after the question", `stty raw -echo; printf 'Password: \r\n%%LINK: up\r\n'; echo length=$(($(head -c 9 | wc -c) - 1))`, 1},
	} {
		nearAndFar(t, c.name, c.command+"; read _", func(s session) {
			for range c.times {
				s.secret("not-real")
			}
			s.wait("length=8", term.WaitOptions{Timeout: 20 * time.Second})
			equal(s.t, s.WantsSecret(), false)
		})
	}
}

func TestSecretForGPG(t *testing.T) {
	t.Parallel()
	termtest.Need(t, "gpg")
	termtest.Need(t, "pinentry-curses")
	s := bash(t, `export GNUPGHOME=$(mktemp -d /tmp/gpg.XXXXXX) GPG_TTY=$(tty)
		printf 'pinentry-program %s\ns2k-count 65536\n' $(which pinentry-curses) > $GNUPGHOME/gpg-agent.conf
		echo plain$((6 * 7)) | gpg -q --batch --passphrase not-real --no-symkey-cache -c > file
		gpg -qd file; gpgconf --kill all; rm -r $GNUPGHOME`, patient)
	s.secret("not-real")
	s.expect("plain42")
	s.exit()
}

func TestSecretForLoginSudoAndSu(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{Password: "not-real", RoundTrip: 40 * time.Millisecond})
	argv := server.Command("PS1='me$ ' HISTFILE= bash --norc")
	s := start(t, append([]string{argv[0], "-o", "PubkeyAuthentication=no"}, argv[1:]...), patient)
	s.secret("not-real")
	s.refusesSecret()
	for command, want := range map[string]string{"sudo -k id -un": "is root", "su tester -c 'id -un'": "is tester"} {
		s.line(`echo "is $(` + command + `)"`)
		s.secret("not-real")
		s.refusesSecret()
		s.wait(want)
	}
}

func TestSecretIsNeverTypedAtAShellOrIntoAFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, command, line, shown string }{
		{"bash in a folder of passwords", `PS1='me:~/passwords$ ' bash --norc`, "", "passwords$"},
		{"bash with the word for a prompt", `PS1='password> ' bash --norc`, "", "password>"},
		{"bash after the word", `PS1='$ ' bash --norc`, "echo Pass''word:", "Password:"},
		{"bash after the word on its row", `PS1='$ ' bash --norc`, "printf Pass''word:", "Password:$"},
		{"dash after a request that failed", `PS1='> ' dash`, "printf 'Pass''word: '", "Password: >"},
		{"zsh after the word", `PS1='~/token ❯ ' zsh -f`, "echo Pass''word:", "Password:"},
		{"python3 after the word", `python3 -q`, `print("Pass" "word: ", end="")`, "Password:"},
		// vim does not always draw the mode that it starts in.
		{"vim", `echo 'password: ' > f; vim --clean -c 'startinsert!' f`, "", "password:"},
		{"vim at the end of a long file", `(seq 50; echo 'password: ') > f; vim --clean -c '$' -c 'startinsert!' f`, "", "password:"},
		{"vim there in normal mode", `(seq 50; echo 'password: ') > f; vim --clean -c 'normal G$' f`, "", "password:"},
		{"nano", `echo 'password: ' > f; nano +1,11 f`, "", "password:"},
		{"less", `(seq 22; echo 'Password:'; seq 9) > f; less f`, "", "Password:"},
	} {
		nearAndFar(t, c.name, c.command, func(s session) {
			if c.line != "" {
				s.line(c.line)
			}
			s.wait(c.shown, term.WaitOptions{Timeout: 20 * time.Second})
			s.refusesSecret()
		})
	}
}

func TestSecretAtThePromptLibrariesOfJavaScript(t *testing.T) {
	t.Parallel()
	apps := os.Getenv("SKHOST_FRAMEWORKS")
	if apps == "" {
		termtest.Missing(t, "the apps of scripts/frameworks")
	}
	for _, library := range []string{"@inquirer/prompts", "@clack/prompts"} {
		nearAndFar(t, "node "+filepath.Dir(library), `cd '`+apps+`' && '`+termtest.Need(t, "node")+`' --input-type=module -e 'import { password } from "`+library+`"
			console.log("length=" + (await password({ message: "Enter your password" })).length)'; read _`, func(s session) {
			s.secret("not-real")
			s.wait("length=8")
			equal(s.t, s.WantsSecret(), false)
		})
	}
}
