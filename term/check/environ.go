package check

import (
	"slices"
	"strings"
)

// Environ returns a list of NAME=value pairs without the variables that make a program
// draw differently on a CI runner, or for one person. The result is never nil.
func Environ(pairs []string) []string {
	return slices.DeleteFunc(append([]string{}, pairs...), func(pair string) bool {
		switch name, _, _ := strings.Cut(pair, "="); name {
		case "CI", "CONTINUOUS_INTEGRATION", "CI_NAME", "CI_SERVER", "BUILD_ID", "BUILD_NUMBER", "RUN_ID",
			"GITHUB_ACTIONS", "GITEA_ACTIONS", "FORGEJO_ACTIONS", "GITLAB_CI", "TRAVIS", "CIRCLECI", "BUILDKITE", "DRONE", "APPVEYOR",
			"TF_BUILD", "TEAMCITY_VERSION", "JENKINS_URL", "CODEBUILD_BUILD_ARN", "BITBUCKET_COMMIT", "SEMAPHORE", "CIRRUS_CI",
			"NO_COLOR", "FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "NODE_DISABLE_COLORS", "PY_COLORS", "PYTHON_COLORS",
			"CARGO_TERM_COLOR", "PROMPT_TOOLKIT_COLOR_DEPTH", "TEXTUAL_COLOR_SYSTEM", "TTY_COMPATIBLE", "TTY_INTERACTIVE",
			"DEBIAN_FRONTEND", "ACCESSIBLE", "INK_SCREEN_READER":
			return true
		}
		return false
	})
}
