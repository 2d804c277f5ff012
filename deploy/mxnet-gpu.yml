# As mxnet.yml, but the GPU machines run an outsider's commit only after `ok to test`. See docs/migrating.md.
names: [mxnet-bot, mxnet-label-bot]

jenkins:
  url: https://jenkins.example.org

repos:
  apache/mxnet:
    committers: [apache/mxnet-committers]
    ci:
      folder: mxnet-validation
      jobs:
        # The bot cannot hold Jenkins back, so turn on "Suppress automatic SCM triggering" in these projects.
        "*-gpu": {allow: approved, start: push}
      groups:
        gpu: ["*-gpu"]
    labels:
      allow: anyone
    status_labels: true
