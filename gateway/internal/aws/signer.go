package aws

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// service is the only one that the gateway signs for, whatever else its keys could do.
const service = "bedrock"

// A Signer signs requests to Bedrock. It is safe for concurrent use.
type Signer struct {
	signer *v4.Signer
	keys   sdk.Credentials
	region string
}

// regionInHost finds the region of a public endpoint, a FIPS one or a VPC's.
var regionInHost = regexp.MustCompile(`(?:^|\.)bedrock[a-z-]*\.([a-z]+(?:-[a-z]+)+-\d+)\.`)

// NewSigner takes its keys from the environment alone. It reads no profile, and asks no metadata service.
func NewSigner(host string) (*Signer, error) {
	s := &Signer{
		signer: v4.NewSigner(),
		keys: sdk.Credentials{
			AccessKeyID:     os.Getenv("AWS_ACCESS_KEY_ID"),
			SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
			SessionToken:    os.Getenv("AWS_SESSION_TOKEN"),
		},
		region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	}
	if match := regionInHost.FindStringSubmatch(host); match != nil {
		s.region = match[1]
	}
	if !s.keys.HasKeys() {
		return nil, errors.New("an upstream has sign: aws, and the gateway has no keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if s.region == "" {
		return nil, errors.New("an upstream has sign: aws, and its URL names no region; set AWS_REGION")
	}
	return s, nil
}

// Sign adds the headers of a signature to the request, whose own body it does not read.
func (s *Signer) Sign(request *http.Request, body []byte) error {
	hash := sha256.Sum256(body)
	return s.signer.SignHTTP(context.Background(), s.keys, request, hex.EncodeToString(hash[:]), service, s.region, time.Now())
}

// ErrorTypeHeader names the exception that AWS's SDKs raise.
const ErrorTypeHeader = "X-Amzn-Errortype"

var exceptionName = regexp.MustCompile(`^[A-Za-z]{1,64}`)

// WhyKeysFailed takes the status and the error type of a reply to a signed request. It returns "" unless
// AWS did not accept the keys or the signature. A permission that good keys lack is no such failure.
func WhyKeysFailed(status int, errorType string) string {
	exception := exceptionName.FindString(errorType)
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	if denied && exception != "AccessDeniedException" || strings.Contains(exception, "Signature") {
		return cmp.Or(exception, "status "+strconv.Itoa(status))
	}
	return ""
}
