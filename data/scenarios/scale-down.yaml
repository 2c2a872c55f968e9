version: 1
title: The silent scale-down
fleet:
  replicas: 3
steps:
  - caption: "Shards (2): three controllers, and every cluster has exactly one."
    hold: 15s
  - caption: kubectl scale --replicas=2. The pods still divide by 3, so shard 2 is orphaned.
    scale: 2
    hold: 25s
  - caption: "Apps (4), 10 minutes later: its apps read Synced and Healthy, but are frozen."
    skip: 10m
    hold: 25s
  - caption: "Doctor (7): one cause, whom it affects, and the command that mends it."
    hold: 20s
  - caption: "Shards (2): with ARGOCD_CONTROLLER_REPLICAS=2 the pods restart and take over."
    replicas: 2
    hold: 45s
  - caption: Every app has a controller again, and the backlog in Queues (3) has drained.
