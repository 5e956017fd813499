package label

// All lists the labels in the order of the table.
var All []*Label

func row(treatment Treatment, label Label) *Label {
	label.Treatment = treatment
	All = append(All, &label)
	return &label
}

func pinned(name string) Label {
	return Label{Name: name, Meaning: "the catalogue pins the add-on for each Kubernetes minor"}
}

// The table. Only what is honoured has a name to be read by.
var (
	KubeTag = row(Honoured, Label{
		Name: "kube_tag", OfGroups: true,
		Meaning: "The Kubernetes version. Without it, the image's own is taken. One that the image contradicts is refused.",
	})
	Prefix   = row(Honoured, Label{Name: "container_infra_prefix", Meaning: "A mirror with the flat layout, for every image. `slipway mirror` fills it."})
	Healing  = row(Honoured, Label{Name: "auto_healing_enabled", Kind: Switch, Default: "true", Meaning: "Replaces machines that fail their health checks."})
	Scaling  = row(Honoured, Label{Name: "auto_scaling_enabled", Kind: Switch, Default: "false", Meaning: "Has an autoscaler size every worker group, starting from its `node_count`."})
	MinNodes = row(Honoured, Label{Name: "min_node_count", Kind: Number, Default: "0", Meaning: "The minimum of `default-worker`."})
	MaxNodes = row(Honoured, Label{
		Name: "max_node_count", Kind: Number, OfGroups: true,
		Meaning: "The autoscaler's maximum, where the group has none. Otherwise that is the minimum plus one, or the `node_count` if that is more.",
	})
	Zone              = row(Honoured, Label{Name: "availability_zone", OfGroups: true, Meaning: "The workers' zone."})
	ControlPlaneZones = row(Honoured, Label{Name: "control_plane_availability_zones", Kind: List, Meaning: "The zones that the control plane is spread over."})
	ServerGroup       = row(Honoured, Label{
		Name: "server_group_policies", OfGroups: true, Choices: []string{"affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity"},
		Meaning: "Gives each group a server group with this policy. Without the label, only a control plane behind a load balancer gets one, with `soft-anti-affinity`; with an empty value, none does.",
	})
	BootSize      = row(Honoured, Label{Name: "boot_volume_size", Kind: Number, Default: "0", OfGroups: true, Meaning: "Above 0, machines boot from a volume of so many GiB."})
	BootType      = row(Honoured, Label{Name: "boot_volume_type", OfGroups: true, Meaning: "That volume's type."})
	BootZone      = row(Honoured, Label{Name: "boot_volume_availability_zone", OfGroups: true, Meaning: "Its Cinder zone. Without it, Cinder chooses."})
	EtcdSize      = row(Honoured, Label{Name: "etcd_volume_size", Kind: Number, Default: "0", Meaning: "Above 0, etcd has a volume of so many GiB."})
	EtcdType      = row(Honoured, Label{Name: "etcd_volume_type", Meaning: "That volume's type."})
	ContainerType = row(Honoured, Label{Name: "docker_volume_type", OfGroups: true, Meaning: "The type of the volume that `docker_volume_size` asks for."})
	NodeRange     = row(Honoured, Label{Name: "fixed_subnet_cidr", Default: "10.0.0.0/24", Meaning: "The subnet of a cluster's own network."})
	ServiceRange  = row(Honoured, Label{Name: "service_cluster_ip_range", Default: "10.254.0.0/16", Meaning: "The range of Services."})
	Domain        = row(Honoured, Label{Name: "dns_cluster_domain", Default: "cluster.local", Meaning: "Their DNS suffix."})
	CalicoRange   = row(Honoured, Label{Name: "calico_ipv4pool", Default: "10.100.0.0/16", Meaning: "The range of pods, with Calico."})
	CiliumRange   = row(Honoured, Label{Name: "cilium_ipv4pool", Default: "10.100.0.0/16", Meaning: "The same, with Cilium."})
	Hubble        = row(Honoured, Label{Name: "cilium_hubble_ui_enabled", Kind: Switch, Default: "false", Meaning: "Adds Hubble's relay and page, with Cilium."})
	FloatingIP    = row(Honoured, Label{
		Name: "master_lb_floating_ip_enabled", Kind: Switch, Default: "true",
		Meaning: "Gives the API a floating IP. Without one, the manager needs a route or [the proxy](api-proxy.md).",
	})
	Octavia          = row(Honoured, Label{Name: "octavia_provider", Meaning: "Octavia's provider, for the API and for Services."})
	CertSANs         = row(Honoured, Label{Name: "api_server_cert_sans", Kind: List, Meaning: "More names for the API's certificate."})
	APICiphers       = row(Honoured, Label{Name: "api_server_tls_cipher_suites", Kind: List, Meaning: "The API server's ciphers."})
	KubeletCiphers   = row(Honoured, Label{Name: "kubelet_tls_cipher_suites", Kind: List, Meaning: "The kubelets'."})
	Admission        = row(Honoured, Label{Name: "admission_control_list", Kind: List, Meaning: "More admission plugins."})
	Audit            = row(Honoured, Label{Name: "audit_log_enabled", Kind: Switch, Default: "false", Meaning: "Keeps an audit log."})
	AuditAge         = row(Honoured, Label{Name: "audit_log_max_age", Kind: Number, Default: "30", Meaning: "Its days."})
	AuditBackups     = row(Honoured, Label{Name: "audit_log_max_backup", Kind: Number, Default: "10", Meaning: "Its files."})
	AuditSize        = row(Honoured, Label{Name: "audit_log_max_size", Kind: Number, Default: "100", Meaning: "The MiB in each."})
	OIDCIssuer       = row(Honoured, Label{Name: "oidc_issuer_url", Meaning: "Turns sign-in with OpenID Connect on."})
	OIDCClient       = row(Honoured, Label{Name: "oidc_client_id", Meaning: "Its audience."})
	OIDCUser         = row(Honoured, Label{Name: "oidc_username_claim", Default: "sub", Meaning: "The claim with the user's name."})
	OIDCUserPrefix   = row(Honoured, Label{Name: "oidc_username_prefix", Default: "-", Meaning: "What goes before that name."})
	OIDCGroups       = row(Honoured, Label{Name: "oidc_groups_claim", Meaning: "The claim with the groups. Without it, those in `groups` are taken, after `oidc:`."})
	OIDCGroupsPrefix = row(Honoured, Label{Name: "oidc_groups_prefix", Meaning: "What goes before each group."})
	Keystone         = row(Honoured, Label{Name: "keystone_auth_enabled", Kind: Switch, Default: "true", Meaning: "Lets the project's users [sign in with their tokens](magnum.md#signing-in-with-keystone)."})
	Cinder           = row(Honoured, Label{Name: "cinder_csi_enabled", Kind: Switch, Default: "true", Meaning: "Installs Cinder's driver, where the region has Cinder."})
	Manila           = row(Honoured, Label{Name: "manila_csi_enabled", Kind: Switch, Default: "true", Meaning: "Installs Manila's too, where the region has share types."})
	ShareNetwork     = row(Honoured, Label{Name: "manila_csi_share_network_id", Meaning: "The share network of its classes."})

	_ = row(Harmless, pinned("calico_tag"))
	_ = row(Harmless, pinned("cilium_tag"))
	_ = row(Harmless, pinned("cloud_provider_tag"))
	_ = row(Harmless, pinned("cinder_csi_plugin_tag"))
	_ = row(Harmless, pinned("manila_csi_plugin_tag"))
	_ = row(Harmless, pinned("csi_attacher_tag"))
	_ = row(Harmless, pinned("csi_provisioner_tag"))
	_ = row(Harmless, pinned("csi_resizer_tag"))
	_ = row(Harmless, pinned("csi_snapshotter_tag"))
	_ = row(Harmless, pinned("csi_liveness_probe_tag"))
	_ = row(Harmless, pinned("csi_node_driver_registrar_tag"))

	_ = row(Refused, Label{Name: "different_failure_domain", Kind: Switch, Default: "false", Meaning: "it is a hint to one vendor's scheduler, and `server_group_policies` keeps machines apart"})
	_ = row(Refused, Label{Name: "api_server_floating_ip", Meaning: "the provider allocates the API's address"})
	_ = row(Refused, Label{Name: "api_server_lb_flavor", Meaning: "the API's load balancer has Octavia's default flavor"})
	_ = row(Refused, Label{Name: "api_server_lb_availability_zone", Meaning: "Octavia chooses the zone of the API's load balancer"})
	_ = row(Refused, Label{Name: "octavia_lb_algorithm", Choices: []string{"ROUND_ROBIN", "SOURCE_IP_PORT"}, Meaning: "Services get `ROUND_ROBIN`, or with `ovn` `SOURCE_IP_PORT`"})
	_ = row(Refused, Label{Name: "octavia_lb_healthcheck", Kind: Switch, Default: "true", Meaning: "Services' load balancers always have health monitors"})
)
