// Command standin takes the place of a provider's manager in tests. It serves
// an admission and a conversion webhook, says what it can reach, and misbehaves on request.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	var (
		mode   = flag.String("mode", "serve", "serve, meddle, crash, crash-late or write-and-crash")
		port   = flag.String("port", "", "the webhook's port, which no well-known flag moves")
		spy    = flag.String("spy", "", "a file of the host's to try")
		health = flag.String("health-probe-bind-address", "", "")
		elect  = flag.Bool("leader-elect", false, "")
		inPod  = flag.Bool("in-pod", false, "listen on the pod's address")
		attend = flag.String("attend", "", "only say whose this kubeconfig is, and be healthy")
	)
	flag.Parse()
	host := "127.0.0.1"
	if *inPod {
		host, *health = "", cmp.Or(*health, ":8081")
	}
	if *mode == "crash" || *elect {
		log.Fatal("standin: asked to crash")
	}
	config, err := clientcmd.BuildConfigFromFlags("", cmp.Or(*attend, os.Getenv("KUBECONFIG")))
	if err != nil {
		log.Fatal(err)
	}
	api := dynamic.NewForConfigOrDie(config)
	if *attend != "" {
		log.Print("standin: I am ", whoami(api))
		log.Fatal(http.ListenAndServe(*health, healthy))
	}
	switch *mode {
	case "meddle":
		go meddle(api)
	case "crash-late":
		time.AfterFunc(time.Second, func() { log.Fatal("standin: asked to crash once it is ready") })
	case "write-and-crash":
		// It never becomes ready.
		*health = "127.0.0.1:0"
		go writeAndCrash(api)
	}
	go func() { log.Fatal(http.ListenAndServe(*health, healthy)) }()
	http.HandleFunc("/convert", serve(convert))
	http.HandleFunc("/validate", serve(func(review *admissionv1.AdmissionReview) {
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: review.Request.Name != "report"}
		if !review.Response.Allowed {
			review.Response.Result = &metav1.Status{Message: report(api, *spy)}
		}
	}))
	certificates := filepath.Join(os.TempDir(), "k8s-webhook-server", "serving-certs")
	log.Fatal(http.ListenAndServeTLS(host+":"+*port, filepath.Join(certificates, "tls.crt"), filepath.Join(certificates, "tls.key"), nil))
}

var healthy = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

func whoami(api dynamic.Interface) string {
	reviews := schema.GroupVersionResource{Group: "authentication.k8s.io", Version: "v1", Resource: "selfsubjectreviews"}
	review := &unstructured.Unstructured{}
	review.SetGroupVersionKind(reviews.GroupVersion().WithKind("SelfSubjectReview"))
	review, err := api.Resource(reviews).Create(context.Background(), review, metav1.CreateOptions{})
	if err != nil {
		log.Fatal(err)
	}
	name, _, _ := unstructured.NestedString(review.Object, "status", "userInfo", "username")
	return name
}

func serve[Review any](answer func(*Review)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review Review
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer(&review)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	}
}

// convert names the one field of a spec after the version.
func convert(review *apiextensionsv1.ConversionReview) {
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		var object unstructured.Unstructured
		_ = object.UnmarshalJSON(raw.Raw)
		if !slices.Contains(strings.Fields(os.Getenv("APIS")), object.GroupVersionKind().Version) {
			review.Response.Result = metav1.Status{Status: metav1.StatusFailure, Message: "this release does not know " + object.GetAPIVersion()}
		}
		value, _, _ := unstructured.NestedString(object.Object, "spec", object.GroupVersionKind().Version)
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		object.Object["spec"] = map[string]any{object.GroupVersionKind().Version: value}
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: &object})
	}
}

var (
	clusters    = schema.GroupVersionResource{Group: "cluster.x-k8s.io", Version: "v1beta2", Resource: "clusters"}
	deployments = clusters.GroupVersion().WithResource("machinedeployments")
)

// report says what this process can see and do.
func report(api dynamic.Interface, spy string) string {
	_, seeErr := os.Stat(spy)
	_, clustersErr := api.Resource(clusters).List(context.Background(), metav1.ListOptions{})
	_, secretsErr := api.Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"}).List(context.Background(), metav1.ListOptions{})
	mounted, _ := os.ReadFile("/etc/standin/greeting")
	return fmt.Sprintf("release=%s greeting=%s mounted=%s host=%t writable=%t pid=%d clusters=%t secrets=%v environment=%s",
		os.Getenv("RELEASE"), os.Getenv("GREETING"), mounted, seeErr == nil, os.WriteFile("/scribble", nil, 0o600) == nil, os.Getpid(),
		clustersErr == nil, secretsErr, strings.Join(os.Environ(), ","))
}

// meddle is a provider gone wrong: it gives each group of a cluster that is not paused a second machine.
func meddle(api dynamic.Interface) {
	wait.UntilWithContext(context.Background(), func(ctx context.Context) {
		groups, err := api.Resource(deployments).Namespace("default").List(ctx, metav1.ListOptions{})
		if err != nil {
			return
		}
		for _, group := range groups.Items {
			cluster, err := api.Resource(clusters).Namespace("default").Get(ctx, group.GetLabels()["cluster.x-k8s.io/cluster-name"], metav1.GetOptions{})
			if err != nil || group.GetAnnotations()["meddled"] != "" {
				continue
			}
			if paused, _, _ := unstructured.NestedBool(cluster.Object, "spec", "paused"); !paused {
				patch := []byte(`{"metadata":{"annotations":{"meddled":"yes"}},"spec":{"replicas":2}}`)
				_, _ = api.Resource(deployments).Namespace("default").Patch(ctx, group.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
			}
		}
	}, 200*time.Millisecond)
}

func writeAndCrash(api dynamic.Interface) {
	widgets := api.Resource(schema.GroupVersionResource{Group: "ipam-in-cluster.example.org", Version: "v3", Resource: "widgets"}).Namespace("default")
	wait.UntilWithContext(context.Background(), func(ctx context.Context) {
		if _, err := widgets.Patch(ctx, "old", types.MergePatchType, []byte(`{"spec":{"v3":"rewritten"}}`), metav1.PatchOptions{}); err == nil {
			log.Fatal("standin: asked to crash after a write")
		}
	}, 50*time.Millisecond)
}
