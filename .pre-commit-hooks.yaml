- id: gitverdict
  name: gitverdict
  description: Refuse a commit whose message lacks the review trailers for its change
  entry: git-agent-verdict hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
