package install

import "io/fs"

// CRDs returns the folder of the CRDs that are installed.
func CRDs() fs.FS {
	// Only an illegal name can fail.
	folder, _ := fs.Sub(crdFiles, "crds")
	return folder
}
