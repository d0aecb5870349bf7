package term

func (t *Terminal) ReadsLines() bool { return true }
