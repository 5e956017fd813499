package backup

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	s3Scheme = "s3://"

	// The fields of a Secret with a login.
	accessKeyField, secretKeyField, tokenField = "accessKeyID", "secretAccessKey", "sessionToken"
)

// S3 is a server and a login. Nothing is found by default, so no request goes anywhere that was not named.
type S3 struct {
	v1.S3Server
	// Login is the data of a Secret.
	Login map[string][]byte
}

// LoginFrom reads the variables that every S3 tool does.
func LoginFrom(getenv func(string) string) map[string][]byte {
	login := map[string][]byte{}
	for field, variable := range map[string]string{accessKeyField: "AWS_ACCESS_KEY_ID", secretKeyField: "AWS_SECRET_ACCESS_KEY", tokenField: "AWS_SESSION_TOKEN"} {
		if value := getenv(variable); value != "" {
			login[field] = []byte(value)
		}
	}
	return login
}

// IsS3 reports whether a location is in a bucket.
func IsS3(location string) bool { return strings.HasPrefix(location, s3Scheme) }

// bucket is a Store in S3.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

func (s S3) open(location string) (Store, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, refuse("%q is no bucket's name; write s3://BUCKET/FOLDER", name)
	}
	server, err := url.Parse(s.URL)
	if err != nil || server.Scheme != "https" && server.Scheme != "http" || server.Host == "" || server.User != nil || strings.Trim(server.Path, "/") != "" {
		return nil, refuse("the S3 server's address is missing or has more than a host; give it as https://HOST[:PORT], with --s3-url or in spec.s3.url")
	}
	field := func(name string) string { return strings.TrimSpace(string(s.Login[name])) }
	if field(accessKeyField) == "" || field(secretKeyField) == "" {
		return nil, refuse("there is no login for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in a schedule's Secret, %s and %s", accessKeyField, secretKeyField)
	}
	if s.CABundle != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(s.CABundle)) {
		return nil, refuse("the S3 server's authority is no certificate; give it in PEM form")
	}
	secure := server.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	if secure {
		transport.TLSClientConfig.RootCAs = site.Roots([]byte(s.CABundle))
	}
	client, err := minio.New(server.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(field(accessKeyField), field(secretKeyField), field(tokenField)),
		Secure: secure, Region: s.Region, Transport: transport, MaxRetries: 3,
	})
	if err != nil {
		return nil, refuse("the S3 server's address cannot be used: %v", err)
	}
	return bucket{client, name, strings.TrimPrefix(path.Clean("/"+prefix)+"/", "/")}, nil
}

func (b bucket) key(name string) string { return strings.TrimPrefix(b.prefix, "/") + name }

func (b bucket) Locate(name string) string { return s3Scheme + b.name + "/" + b.key(name) }

func (b bucket) Put(ctx context.Context, name string, content []byte) error {
	// A login that may only write cannot ask, and need not.
	if _, err := b.client.StatObject(ctx, b.name, b.key(name), minio.StatObjectOptions{}); err == nil {
		return refuse("it exists; choose another name, or give only the folder")
	}
	_, err := b.client.PutObject(ctx, b.name, b.key(name), bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{SendContentMd5: true, DisableMultipart: true})
	return explain(err)
}

func (b bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.key(name), minio.GetObjectOptions{})
	return content, explain(err)
}

func (b bucket) Sizes(ctx context.Context) (map[string]int64, error) {
	sizes := map[string]int64{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.key("")}) {
		if object.Err != nil {
			return nil, explain(object.Err)
		}
		sizes[strings.TrimPrefix(object.Key, b.key(""))] = object.Size
	}
	return sizes, ctx.Err()
}

func (b bucket) Delete(ctx context.Context, name string) error {
	return explain(b.client.RemoveObject(ctx, b.name, b.key(name), minio.RemoveObjectOptions{}))
}

func explain(err error) error {
	if answer, ok := errors.AsType[minio.ErrorResponse](err); ok {
		return fmt.Errorf("the server says %s; check the bucket, the login and its rights", site.Said(answer.Code+": "+answer.Message))
	} else if errors.As(err, new(x509.UnknownAuthorityError)) {
		return errors.New("the server's certificate is not trusted; give its authority with --s3-ca-file or in spec.s3.caBundle")
	} else if err != nil {
		return errors.New(site.Steady(err))
	}
	return nil
}
