version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      # Closing what was only read cannot lose anything.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - fmt.Fprintf(*text/tabwriter.Writer) # Flush tells.
    forbidigo:
      forbid:
        - {pattern: '^(time\.(Now|Since|Until|Sleep|After)|metav1\.Now)$', msg: pure packages have no clock}
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        servers:
          files: ["$all", "!**/internal/plane/builtin/**"]
          deny:
            - {pkg: k8s.io/kubernetes/, desc: only plane/builtin may link the servers}
            - {pkg: go.etcd.io/etcd/server/, desc: only plane/builtin may link the servers}
            - {pkg: sigs.k8s.io/cluster-api/core/, desc: only plane/builtin may link Cluster API's reconcilers}
            - {pkg: sigs.k8s.io/cluster-api/bootstrap/, desc: only plane/builtin may link Cluster API's reconcilers}
            - {pkg: sigs.k8s.io/cluster-api/controlplane/, desc: only plane/builtin may link Cluster API's reconcilers}
        builtin:
          files: ["$all", "!**/cmd/slipway/**", "!**/internal/plane/builtin/**"]
          deny:
            - {pkg: github.com/slipway-k8s/slipway/internal/plane/builtin, desc: "only main links it, so that tests stay quick"}
        helm:
          files: ["$all", "!**/internal/installer/helm/**"]
          deny:
            - {pkg: helm.sh/helm/, desc: a chart runs only in the installer's process}
        retry:
          files: ["$all", "!**/internal/again/**"]
          deny:
            - {pkg: k8s.io/client-go/util/retry, desc: "it takes a cancelled write for done; use internal/again"}
        windows:
          files: ["$all", "!**/internal/atomicfile/**"]
          deny:
            - {pkg: github.com/google/renameio, desc: it does not compile for Windows; use internal/atomicfile}
        api:
          files: ["**/api/v1/**", "**/api/local/**", "**/api/simulator/**"]
          deny:
            - {pkg: github.com/slipway-k8s/slipway/internal, desc: imports point toward api}
        pure:
          list-mode: strict
          files:
            - "**/internal/addon/**"
            - "**/internal/autoscaler/**"
            - "**/internal/egress/**"
            - "**/internal/explain/**"
            - "**/internal/finding/**"
            - "**/internal/ledger/**"
            - "**/internal/magnum/label/**"
            - "**/internal/names/**"
            - "**/internal/plan/**"
            - "**/internal/render/**"
            - "**/internal/review/**"
            - "**/internal/spec/**"
            - "**/internal/stack/**"
            - "**/internal/versions/**"
            - "!$test"
          allow:
            - $gostd
            - github.com/slipway-k8s/slipway/api/v1
            - github.com/evanphx/json-patch/v5
            - github.com/slipway-k8s/slipway/internal/addon
            - github.com/slipway-k8s/slipway/internal/autoscaler
            - github.com/slipway-k8s/slipway/internal/egress
            - github.com/slipway-k8s/slipway/internal/explain
            - github.com/slipway-k8s/slipway/internal/finding
            - github.com/slipway-k8s/slipway/internal/ledger
            - github.com/slipway-k8s/slipway/internal/magnum/label
            - github.com/slipway-k8s/slipway/internal/names
            - github.com/slipway-k8s/slipway/internal/plan$
            - github.com/slipway-k8s/slipway/internal/render
            - github.com/slipway-k8s/slipway/internal/site$
            - github.com/slipway-k8s/slipway/internal/spec
            - github.com/slipway-k8s/slipway/internal/stack
            - github.com/slipway-k8s/slipway/internal/versions
            - go.yaml.in/yaml/v3
            - go4.org/netipx
            - golang.org/x/text
            - k8s.io/api/
            - k8s.io/apimachinery
            - k8s.io/apiserver/pkg/apis/audit
            - k8s.io/utils/ptr
            - sigs.k8s.io/cluster-api/api
            - sigs.k8s.io/yaml
          deny:
            - {pkg: net$, desc: pure packages have no network}
            - {pkg: net/http, desc: pure packages have no network}
            - {pkg: os, desc: pure packages have no files}
            - {pkg: math/rand, desc: pure packages have no chance}
        sites:
          files: ["**/internal/**", "!**/internal/site/**", "!**/internal/magnum/**", "!$test"]
          deny:
            - {pkg: github.com/slipway-k8s/slipway/internal/site/local, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/proxmox, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/openstack, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/vsphere, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/libvirt, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/kubevirt, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/metal3, desc: reach a site through site.Provider}
            - {pkg: github.com/slipway-k8s/slipway/internal/site/sidero, desc: reach a site through site.Provider}
  exclusions:
    generated: strict
    rules:
      # Cluster API's webhooks cannot be set up without its old API versions.
      - {linters: [staticcheck], path: builtin/controllers/clusterapi.go, text: 'SA1019: "sigs.k8s.io/cluster-api/api/'}
      - {linters: [forbidigo], path-except: 'internal/(addon|explain|finding|ledger|names|plan|render|review|spec|stack|versions)/'}
      - {linters: [errcheck], source: '^\s*defer .*\.Close\(\)$'}

issues:
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/slipway-k8s/slipway]
