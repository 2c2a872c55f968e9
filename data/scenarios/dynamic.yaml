version: 1
title: Dynamic distribution
fleet:
  replicas: 2
  algorithm: round-robin
  dynamic: true
steps:
  - caption: "Shards (2): the pods of a Deployment claim their shards in a ConfigMap."
    pane: shards
    hold: 15s
  - caption: "Scaled to 3: the old pods still divide by 2, so clusters get two owners."
    pane: shards
    scale: 3
    hold: 30s
  - caption: A pod reads the count once, at its start. Restarting them all mends it.
    pane: shards
    restart: true
    hold: 35s
  - caption: "Scaled back to 2: the pods still divide by 3, so clusters get no owner."
    pane: shards
    scale: 2
    hold: 30s
  - caption: Another restart. Dynamic distribution needs one after every scale.
    pane: shards
    restart: true
    hold: 35s
