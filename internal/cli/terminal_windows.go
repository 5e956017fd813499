package cli

func ignoreBackgroundReads() {}
