package merge

import "os"

func keepOwner(*os.File, string) error { return nil }
