package sshtest

import "errors"

func unshareMounts() error { return errors.ErrUnsupported }
