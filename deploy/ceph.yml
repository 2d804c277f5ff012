# A prbot.yml for freestyle jobs that ghprb used to start, modelled on some of Ceph's. See docs/migrating.md.
names: [ceph-bot]

jenkins:
  url: https://jenkins.example.org

repos:
  ceph/ceph:
    ci:
      trusted: [ceph/*]  # Members' pushes are built at once. Anyone else's wait for `ok to test`.
      jobs:  # Each `status` keeps the name that branch protection already requires.
        make-check:
          job: ceph-pull-requests
          status: make check
          arguments: [DISTRO_BASE]
        make-check-arm64:
          job: ceph-pull-requests-arm64
          status: make check (arm64)
          branches: [main]
        signed:
          job: ceph-pr-commits
          status: Signed-off-by
        docs:
          job: ceph-pr-docs
          status: "Docs: build check"
        api:
          job: ceph-api
          status: ceph API tests
          branches: [main, umbrella, tentacle, "feature-*"]
        api-squid:
          job: ceph-api-squid
          status: ceph API tests
          branches: [squid]
        dashboard:
          job: ceph-dashboard-pull-requests
          status: ceph dashboard tests
          label: dashboard
          branches: ["!luminous"]
        classic-perf:
          job: ceph-perf-classic
          status: ceph classic perf regression
          start: command
      all: ["make-check*", signed, docs, "api*", dashboard]  # The performance test runs only when it is named.
      groups:
        api-tests: ["api*"]  # Whichever of the two is for the pull request's base branch.
      phrases:
        jenkins test *: run ci [*]  # "jenkins test make check" names make-check, since a space is like a hyphen.
        jenkins test api: run ci [api-tests]
        jenkins retest this please: run ci [all]
        ok to test: ok to test
