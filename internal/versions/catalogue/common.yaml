format: 1

sources:
  operator-pins:
    document: a Proxmox operator's list of pinned and newest versions, not rechecked
    read: 2026-09-24
    evidence: pin-list
  operator-candidates:
    document: the same operator's list of candidate providers, not rechecked
    read: 2026-09-26
    evidence: pin-list
  user-reports:
    document: statements and bug reports by users of the project, not rechecked
    read: unknown
    evidence: second-hand
