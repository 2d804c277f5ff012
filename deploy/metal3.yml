# A prbot.yml for jobs that take Prow's parameters and serve several repositories, modelled on some of Metal3's.
# See docs/migrating.md.
names: [metal3-bot]

jenkins:
  url: https://jenkins.example.org

repos:
  metal3-io/baremetal-operator: &shared
    ci:
      start: command
      trusted: [metal3-io/*]
      approval: pull-request  # As in Prow, /ok-to-test also covers later pushes.
      cancel_on_push: true
      jobs:
        metal3-centos-e2e-integration-test-main:
          job: metal3-centos-e2e-integration-test-main
          status: metal3-centos-e2e-integration-test-main
        metal3-ubuntu-e2e-integration-test-main:
          job: metal3-ubuntu-e2e-integration-test-main
          status: metal3-ubuntu-e2e-integration-test-main
        metal3-ubuntu-e2e-integration-test-release-1-8:
          job: metal3-ubuntu-e2e-integration-test-release-1-8
          status: metal3-ubuntu-e2e-integration-test-release-1-8
        "*-main": {branches: [main]}
        "*-release-1-8": {branches: [release-1.8]}
      phrases:
        /test *: run ci [*]
        /retest: run ci [failed]
        /ok-to-test: ok to test
  metal3-io/cluster-api-provider-metal3: *shared
  metal3-io/ip-address-manager: *shared
