version: 1
title: Three algorithms
fleet:
  replicas: 3
  algorithm: legacy
steps:
  - caption: "Shards (2): legacy hashes each cluster's ID, however many apps it has."
    pane: shards
    hold: 15s
  - caption: "Legacy, 3 to 4 replicas: the pods restart, and 26 of 36 clusters move."
    pane: shards
    replicas: 4
    hold: 35s
  - caption: Round-robin deals the clusters out evenly, but not their apps.
    pane: shards
    algorithm: round-robin
    hold: 35s
  - caption: "Round-robin, one new cluster: the 23 that follow it by ID all move."
    pane: shards
    add-cluster: 40
    hold: 25s
  - caption: Consistent hashing weighs the apps, and passes over full shards.
    pane: shards
    algorithm: consistent-hashing
    hold: 35s
  - caption: "Consistent hashing, 4 to 5 replicas: only 8 of 37 clusters move."
    pane: shards
    replicas: 5
    hold: 40s
  - caption: "Consistent hashing, a small cluster leaves: the others stay put."
    pane: shards
    remove-cluster: edge-ap-2
    hold: 25s
  - caption: "Your turn, in Shards (2): + and - simulate, a compares, A applies."
    pane: shards
