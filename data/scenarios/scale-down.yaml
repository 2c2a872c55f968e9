version: 1
title: The silent scale-down
fleet:
  replicas: 3
steps:
  - caption: "Shards (2): three controllers, and every cluster has exactly one."
    pane: shards
    hold: 15s
  - caption: "kubectl scale --replicas=2. The pods still divide by 3: shard 2 is lost."
    pane: shards
    scale: 2
    hold: 25s
  - caption: "Apps (4), 10 minutes later: its apps read Synced and Healthy, frozen."
    pane: apps
    skip: 10m
    hold: 25s
  - caption: "Doctor (7): one cause. Enter shows the command that mends it."
    pane: doctor
    hold: 20s
  - caption: "Shards (2): with ARGOCD_CONTROLLER_REPLICAS=2, the two pods take over."
    pane: shards
    replicas: 2
    hold: 45s
  - caption: Every app has a controller again, and Queues (3) have drained.
    pane: overview
