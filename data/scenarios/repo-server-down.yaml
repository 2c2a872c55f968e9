version: 1
title: No repo-server
steps:
  - caption: "Queues (3): every refresh asks a repo-server for the app's manifests."
    pane: queues
    hold: 15s
  - caption: The repo-servers crash. Queues stay short, yet Apps (4) turn Unknown.
    pane: apps
    fail: repo-server
    hold: 45s
  - caption: They are back, but an app stays Unknown until its next refresh.
    pane: apps
    mend: repo-server
    hold: 20s
  - caption: Refreshing every app clears the errors.
    pane: apps
    refresh: "*"
    hold: 40s
