# Scrapes an embedded plane that was started with --metrics 9443. Put copies of
# pki/api-ca.crt and pki/metrics-token, from the plane's folder, beside this file.
global:
  scrape_interval: 30s
  evaluation_interval: 30s
rule_files: [slipway.rules.yaml]
scrape_configs:
  - job_name: slipway
    scheme: https
    tls_config: {ca_file: api-ca.crt}
    authorization: {credentials_file: metrics-token}
    static_configs:
      - targets: ["127.0.0.1:9443"]
