package main

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("davit run refuses a Service for webhooks that listen on loopback by default", func(ctx context.Context) {
	Expect(davit(ctx, "run", "--kubeconfig", "/absent", "--conversion-service", "hooks")).To(And(
		HaveField("Status", Not(BeZero())), HaveField("Stderr", ContainSubstring("add --conversion-listen :9681"))))
})
